// The header of a line table, with its source files.
#include "Dwarf/LineTable.h"

#include "llvm/ADT/SmallVector.h"

namespace llperf::dwarf {

LineTable::LineTable(DwarfFile &File, Bytes Data, const char *CompilationFolder)
    : File(File), CompilationFolder(CompilationFolder) {
  if (!File.mayRead(SectionKind::Line))
    return;
  ByteCursor From(Data, File.isLittleEndian());
  if (Data.size() > UINT32_MAX) {
    File.reportLimit(SectionKind::Line, 4, "GiB for a table");
  } else if (!readHeader(From)) {
    Program.Code = {};
    File.reportDamage(SectionKind::Line);
  }
}

bool LineTable::readHeader(ByteCursor &Table) {
  readInitialLength(Table, Params.Format);
  Params.Version = Table.word(2);
  Params.AddrSize = File.image()->addressSize();
  if (Params.Version < 2 || Params.Version > 5)
    return false;
  if (Params.Version >= 5)
    Table.skip(2); // The sizes of addresses and segment selectors.
  ByteCursor From(Table.take(Table.word(Params.getDwarfOffsetByteSize())),
                  File.isLittleEndian());
  File.bytesRead(SectionKind::Line) += From.remaining();
  Program.Code = Table.take(Table.remaining());

  Program.InstructionLength = From.u8();
  // Operations for each instruction, and whether rows start as statements.
  From.skip(Params.Version >= 4 ? 2 : 1);
  Program.LineBase = llvm::SignExtend32<8>(From.u8());
  Program.LineRange = From.u8();
  Program.OpcodeBase = From.u8();
  if (!Table || Program.LineRange == 0 || Program.OpcodeBase == 0)
    return false;
  Program.OperandCounts = From.take(Program.OpcodeBase - 1);

  std::vector<PathEntry> Names;
  if (Params.Version >= 5) {
    for (const PathEntry &Folder : readPaths(From))
      Folders.push_back(Folder.Name);
    Names = readPaths(From);
    if (!*CompilationFolder && !Folders.empty())
      CompilationFolder = Folders.front();
  } else {
    Names = readOldPaths(From);
  }
  if (!From)
    return false;
  Files = File.context().arena().make<FileEntry>(Names.size());
  for (size_t I = 0; I < Names.size(); ++I)
    static_cast<PathEntry &>(Files[I]) = Names[I];
  return true;
}

std::vector<LineTable::PathEntry> LineTable::readOldPaths(ByteCursor &From) {
  // Both lists count from one.
  Folders.push_back(CompilationFolder);
  std::vector<PathEntry> Names(1);
  for (Bytes Folder; !(Folder = From.cString()).empty();)
    Folders.push_back(Folder.data());
  for (Bytes Name; !(Name = From.cString()).empty();) {
    Names.push_back({Name.data(), From.uleb()});
    From.uleb(); // Time.
    From.uleb(); // Size.
  }
  return Names;
}

std::vector<LineTable::PathEntry> LineTable::readPaths(ByteCursor &From) {
  llvm::SmallVector<std::pair<uint64_t, dw::Form>, 4> Columns(From.u8());
  for (auto &[Content, Form] : Columns) {
    Content = From.uleb();
    Form = dw::Form(uint16_t(From.uleb()));
  }
  uint64_t Count = From.uleb();
  if (Count > From.remaining())
    Count = From.fail();
  std::vector<PathEntry> Entries(Count);
  for (PathEntry &Entry : Entries) {
    for (auto [Content, Form] : Columns) {
      Value Stored = readValue(From, Form, Params);
      if (Content == dw::DW_LNCT_path)
        Entry.Name = File.string(Stored);
      else if (Content == dw::DW_LNCT_directory_index)
        Entry.Folder = Stored.Number;
      else if (Content == dw::DW_LNCT_MD5 && Form == dw::DW_FORM_data16)
        Entry.Checksum = Stored.Data;
    }
  }
  return Entries;
}

const SourceFile *LineTable::file(uint64_t Index) {
  if (Index >= Files.size())
    return nullptr;
  FileEntry &Entry = Files[Index];
  const SourceFile *Joined = Entry.Joined.load(std::memory_order_acquire);
  if (Joined || !*Entry.Name)
    return Joined;
  // Folder zero is the compilation folder.
  bool Known = Entry.Folder < Folders.size();
  Joined = File.context().sourceFile(
      Known && Entry.Folder == 0 ? Folders.front() : CompilationFolder,
      Known && Entry.Folder != 0 ? Folders[Entry.Folder] : "", Entry.Name,
      Entry.Checksum);
  Entry.Joined.store(Joined, std::memory_order_release);
  return Joined;
}

} // namespace llperf::dwarf
