#include "Dwarf/LineTable.h"

#include "llvm/ADT/SmallVector.h"

#include <algorithm>

namespace llperf::dwarf {

LineTable::LineTable(DwarfFile &File, Bytes Data, const char *CompilationFolder)
    : File(File), CompilationFolder(CompilationFolder) {
  Cursor From(Data, 0, File.isLittleEndian());
  if (Data.size() > UINT32_MAX || !readHeader(From)) {
    Program = {};
    File.reportDamage(SectionKind::Line);
  }
}

bool LineTable::readHeader(Cursor &Table) {
  Table.initialLength(Params.Format);
  Params.Version = Table.fixed(2);
  Params.AddrSize = File.image()->addressSize();
  if (Params.Version < 2 || Params.Version > 5)
    return false;
  if (Params.Version >= 5)
    Table.skip(2); // The sizes of addresses and segment selectors.
  Cursor From(Table.take(Table.fixed(Params.getDwarfOffsetByteSize())), 0,
              File.isLittleEndian());
  Program = Table.take(Table.remaining());

  InstructionLength = From.byte();
  // Operations for each instruction, and whether rows start as statements.
  From.skip(Params.Version >= 4 ? 2 : 1);
  LineBase = llvm::SignExtend32<8>(From.byte());
  LineRange = From.byte();
  OpcodeBase = From.byte();
  if (Table.failed() || LineRange == 0 || OpcodeBase == 0)
    return false;
  OperandCounts = From.take(OpcodeBase - 1);

  std::vector<PathEntry> Names;
  if (Params.Version >= 5) {
    for (const PathEntry &Folder : readPaths(From))
      Folders.push_back(Folder.Name);
    Names = readPaths(From);
    if (!*CompilationFolder && !Folders.empty())
      CompilationFolder = Folders.front();
  } else {
    readOldPaths(From, Names);
  }
  if (From.failed())
    return false;
  Files = File.context().arena().make<FileEntry>(Names.size());
  for (size_t I = 0; I < Names.size(); ++I) {
    Files[I].Name = Names[I].Name;
    Files[I].Folder = Names[I].Folder;
    Files[I].Checksum = Names[I].Checksum;
  }
  return true;
}

void LineTable::readOldPaths(Cursor &From, std::vector<PathEntry> &Names) {
  // Both lists count from one.
  Folders.push_back(CompilationFolder);
  Names.push_back({"", 0});
  for (const char *Folder = From.string(); *Folder; Folder = From.string())
    Folders.push_back(Folder);
  for (const char *Name = From.string(); *Name; Name = From.string()) {
    Names.push_back({Name, From.uleb()});
    From.uleb(); // Time.
    From.uleb(); // Size.
  }
}

std::vector<LineTable::PathEntry> LineTable::readPaths(Cursor &From) {
  llvm::SmallVector<std::pair<uint64_t, dw::Form>, 4> Columns(From.byte());
  for (auto &[Content, Form] : Columns) {
    Content = From.uleb();
    Form = dw::Form(uint16_t(From.uleb()));
  }
  uint64_t Count = From.uleb();
  if (Count > From.remaining())
    Count = From.fail();
  std::vector<PathEntry> Entries(Count, {"", 0});
  for (PathEntry &Entry : Entries) {
    for (auto [Content, Form] : Columns) {
      Value Stored = readValue(From, Form, Params);
      if (Content == dw::DW_LNCT_path)
        Entry.Name = File.string(Stored);
      else if (Content == dw::DW_LNCT_directory_index)
        Entry.Folder = Stored.Number;
      else if (Content == dw::DW_LNCT_MD5 && Form == dw::DW_FORM_data16)
        Entry.Checksum = reinterpret_cast<const char *>(Stored.Data);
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

/// Runs the program from just after a row, until a callback returns false.
/// Returns whether all that it read was well formed.
template <typename RowFn, typename EndFn>
bool LineTable::run(Row State, RowFn OnRow, EndFn OnEnd) const {
  Cursor From(Program, State.Resume, File.isLittleEndian());
  const uint32_t Base = OpcodeBase, Range = LineRange, FirstLine = LineBase;
  const uint64_t Stride = InstructionLength;
  // Exact for bytes, and much faster than dividing.
  const uint32_t Reciprocal = 0x10000 / Range + 1;
  auto Instructions = [&](uint32_t Opcode) {
    return (Opcode - Base) * Reciprocal >> 16;
  };

  State.Discriminator = 0;
  while (!From.atEnd()) {
    uint32_t Opcode = From.byte();
    if (Opcode >= Base) {
      uint32_t Count = Instructions(Opcode);
      State.Address += Count * Stride;
      State.Line += FirstLine + (Opcode - Base - Count * Range);
    } else if (Opcode != dw::DW_LNS_copy) {
      switch (Opcode) {
      case dw::DW_LNS_set_column:
        State.Column = From.uleb();
        break;
      case dw::DW_LNS_negate_stmt:
        break;
      case dw::DW_LNS_advance_line:
        State.Line += From.sleb();
        break;
      case dw::DW_LNS_set_file:
        State.File = From.uleb();
        break;
      case dw::DW_LNS_advance_pc:
        State.Address += From.uleb() * Stride;
        break;
      case dw::DW_LNS_const_add_pc:
        State.Address += Instructions(255) * Stride;
        break;
      case dw::DW_LNS_fixed_advance_pc:
        State.Address += From.fixed(2);
        break;
      case dw::DW_LNS_extended_op: {
        Cursor Operands(From.take(From.uleb()), 0, File.isLittleEndian());
        uint8_t Extended = Operands.byte();
        if (Extended == dw::DW_LNE_set_discriminator) {
          State.Discriminator = Operands.uleb();
        } else if (Extended == dw::DW_LNE_set_address) {
          if (Operands.atEnd() || Operands.remaining() > 8)
            return false;
          State.Address = Operands.fixed(Operands.remaining());
        } else if (Extended == dw::DW_LNE_end_sequence) {
          if (!OnEnd(State.Address))
            return true;
          State = Row();
        }
        break;
      }
      default:
        for (unsigned I = 0; I < OperandCounts[Opcode - 1]; ++I)
          From.uleb();
      }
      continue;
    }
    State.Resume = From.position() - Program.data();
    if (!OnRow(State))
      return true;
    State.Discriminator = 0;
  }
  return !From.failed();
}

void LineTable::index() {
  constexpr unsigned RowsPerCheckpoint = 8;

  if (std::exchange(Indexed, true) || Program.empty())
    return;
  std::vector<Row> Kept;
  Kept.reserve(Program.size() / (3 * RowsPerCheckpoint));
  std::vector<RangeMap::Range> Ranges;
  uint32_t First = 0, Rows = 0;
  bool Intact = run(
      Row(),
      [&](Row Current) {
        if (Rows++ % RowsPerCheckpoint == 0)
          Kept.push_back(Current);
        return true;
      },
      [&](uint64_t End) {
        if (Rows && File.context().isLive(Kept[First].Address, End)) {
          // Of functions folded into one, linkers keep the first.
          Ranges.push_back({Kept[First].Address, End, Sequences.size()});
          Sequences.push_back({End, First, uint32_t(Kept.size() - First)});
          First = Kept.size();
        }
        Kept.resize(First);
        Rows = 0;
        return true;
      });
  if (!Intact || Rows)
    File.reportDamage(SectionKind::Line);
  Checkpoints = File.context().arena().copy<Row>(Kept);
  SequenceByAddress = RangeMap(std::move(Ranges));
}

void LineTable::forEachRange(
    llvm::function_ref<void(uint64_t, uint64_t)> Visit) {
  index();
  for (const Sequence &Each : Sequences)
    Visit(Checkpoints[Each.FirstCheckpoint].Address, Each.End);
}

const LineTable::Row *LineTable::checkpointBefore(uint64_t Address) {
  // In a sorted batch it is nearly always close after the last one.
  constexpr ptrdiff_t Near = 4;

  if (!LastRange || Address < LastAddress || Address >= LastRange->High) {
    index();
    LastRange = SequenceByAddress.find(Address);
    if (!LastRange)
      return nullptr;
    LastCheckpoint = &Checkpoints[Sequences[LastRange->Value].FirstCheckpoint];
  }
  LastAddress = Address;
  const Sequence &Holder = Sequences[LastRange->Value];
  const Row *Next = LastCheckpoint + 1;
  const Row *End =
      &Checkpoints[Holder.FirstCheckpoint] + Holder.CheckpointCount;
  auto IsBefore = [&](const Row &R) { return R.Address <= Address; };
  if (End - Next > Near && !IsBefore(Next[Near]))
    Next += std::count_if(Next, Next + Near, IsBefore);
  else
    Next = std::partition_point(Next, End, IsBefore);
  return LastCheckpoint = Next - 1;
}

bool LineTable::appendRows(uint64_t Low, uint64_t High,
                           std::vector<uint64_t> &Result) {
  const Row *Start = checkpointBefore(Low);
  if (!Start)
    return false;
  auto Add = [&](uint64_t Address) {
    if (Address > Low && Address < High)
      Result.push_back(Address);
    return Address < High;
  };
  run(
      *Start, [&](Row Next) { return Add(Next.Address); },
      [&](uint64_t End) {
        Add(End);
        return false;
      });
  return true;
}

bool LineTable::find(uint64_t Address, Frame &Result) {
  const Row *Checkpoint = checkpointBefore(Address);
  if (!Checkpoint)
    return false;
  Row Best = *Checkpoint;
  run(
      Best,
      [&](Row Next) {
        if (Next.Address > Address)
          return false;
        Best = Next;
        return true;
      },
      [](uint64_t) { return false; });
  Result.File = file(Best.File);
  Result.Line = Best.Line;
  Result.Column = Best.Column;
  Result.Discriminator = Best.Discriminator;
  return true;
}

} // namespace llperf::dwarf
