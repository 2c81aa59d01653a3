#include "Symbolize/Module.h"

#include "Object/GoTable.h"
#include "Object/Plt.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Path.h"

namespace llperf {
namespace {

/// A vmlinux's addresses less those of a kallsyms of the same kernel.
std::optional<uint64_t> slideBetween(const ElfImage &Vmlinux,
                                     const SymbolTable &List) {
  const ElfSection *Table = Vmlinux.sectionOfType(llvm::ELF::SHT_SYMTAB);
  for (std::string_view Name : {"_text", "_stext"}) {
    const SymbolEntry *Listed = Table ? List.scanFor(Name) : nullptr;
    for (size_t I = 0; Listed && I < Vmlinux.symbolCount(*Table); ++I)
      if (ElfSymbol Symbol = Vmlinux.symbol(*Table, I); Name == Symbol.Name)
        return Symbol.Address - Listed->Start;
  }
  return std::nullopt;
}

dwarf::Companions companionsOf(ObjectFiles &Files, const ElfImage &DebugFile) {
  dwarf::Companions Others;
  Others.OpenSupplement = [&Files](const std::string &Path, const BuildId &Id) {
    return Files.supplement(Path, Id);
  };
  Others.OpenSplit = [&Files](const std::string &Path) {
    return Files.splitDwarf(Path);
  };
  if (!Files.options().Dwp.empty())
    Others.PackagePaths.push_back(Files.options().Dwp);
  for (const std::string &Path :
       {Files.primary()->path(), Files.wanted().Path, DebugFile.path()}) {
    if (Path.empty() || llvm::is_contained(Others.PackagePaths, Path + ".dwp"))
      continue;
    Others.PackagePaths.push_back(Path + ".dwp");
    llvm::StringRef Folder = llvm::sys::path::parent_path(Path);
    Others.SplitFolders.emplace_back(Folder.empty() ? "." : Folder);
  }
  return Others;
}

} // namespace

dwarf::RangeMap sectionRanges(const ElfImage &Image,
                              bool (*IsWanted)(const ElfSection &)) {
  std::vector<dwarf::RangeMap::Range> Ranges;
  for (const ElfSection &Section : Image.sections())
    if (auto [Start, End] = Section.range(); Start < End && IsWanted(Section))
      Ranges.push_back({Start.Value, End.Value, Section.Index});
  return dwarf::RangeMap(std::move(Ranges));
}

const SymbolEntry *Module::pltStubAt(LinkAddress Where) {
  if (!PltRanges.find(Where.Value))
    return nullptr;
  if (!Plt) {
    ImagePtr Code = Files->code();
    Plt = Code ? readPltStubs(*Code, *Symbols.Table) : SymbolTable();
  }
  return Plt->find(Where);
}

Module::Module(std::shared_ptr<ObjectFiles> Files, const SymbolList &List)
    : Files(std::move(Files)), IsListed(true), Symbols{List.Table, List.Path} {
  if (!List.Damage.empty())
    Problems.push_back({List.Path, List.Damage});
}

std::optional<LinkAddress> Module::linkAddress(FileOffset Offset) {
  if (!Layout) {
    ImagePtr Code = files().code();
    Layout = Code ? Code : files().primary();
  }
  return *Layout ? (*Layout)->linkAddress(Offset) : std::nullopt;
}

const MergedSymbols &Module::symbols() {
  if (Symbols.Table)
    return Symbols;
  Symbols = readSymbols(files());
  if (ImagePtr Image = files().primary(); Image && !Image->isRelocatable())
    PltRanges = sectionRanges(*Image, isPltSection);
  return Symbols;
}

const SymbolEntry *Module::symbolAt(LinkAddress Where) {
  const SymbolTable &Table = *symbols().Table;
  if (const SymbolEntry *Stub = pltStubAt(Where))
    return Stub;
  const SymbolEntry *Found = Table.find(Where);
  // Tested only here, since most names are never read.
  if (Found && *Found->Name == '\0') {
    if (!std::exchange(Symbols.IsDamaged, true))
      Problems.push_back(
          {Symbols.Source,
           "some of its symbols have empty names, so it may be damaged"});
    return nullptr;
  }
  // An unsized symbol must not swallow the stripped functions that follow it.
  if (Found && !Found->HasOwnSize && Symbols.IsStripped)
    if (std::optional<LinkRange> Function = unnamedFunctionAt(Where);
        Function && Function->Start > Found->Start)
      return nullptr;
  return Found;
}

std::string_view Module::sourceFileOf(const SymbolEntry &Symbol) {
  return IsListed ? "" : symbols().Table->origin(Symbol);
}

std::optional<LinkRange> Module::unnamedFunctionAt(LinkAddress Where) {
  if (!CallFrames) {
    ImagePtr Code = IsListed ? nullptr : files().code();
    if (!Code)
      return std::nullopt;
    CallFrames.emplace(std::move(Code));
  }
  std::optional<FrameDescription> Entry = CallFrames->find(Where);
  return Entry ? std::optional(Entry->Range) : std::nullopt;
}

NameIndex &Module::index() {
  if (!ByName)
    ByName.emplace(*symbols().Table);
  return *ByName;
}

ImagePtr Module::debugFile() {
  if (!DwarfFile) {
    if (const ImagePtr Binary = IsListed ? nullptr : files().primary();
        Binary && Binary->hasCode())
      Go = GoTable::find(Binary);
    const ImagePtr Image = files().dwarf();
    DwarfFile = Image || !Go ? Image : Go->image();
  }
  return *DwarfFile;
}

dwarf::DebugInfo *Module::debugInfo() {
  if (!std::exchange(SoughtDwarf, true))
    if (const ImagePtr Image = debugFile())
      if (const std::optional<uint64_t> Slide =
              IsListed ? slideBetween(*Image, *Symbols.Table) : 0) {
        DwarfSlide = *Slide;
        dwarf::Companions Others = companionsOf(files(), *Image);
        Others.Go = Go;
        Dwarf.emplace(Image, std::move(Others));
      }
  return Dwarf ? &*Dwarf : nullptr;
}

dwarf::FrameTable Module::frames(std::span<const LinkAddress> Addresses,
                                 dwarf::Depth Wanted, Workers Threads) {
  if (!debugInfo())
    return {};
  if (DwarfSlide == 0)
    return Dwarf->lookup(Addresses, Wanted, Threads);
  std::vector<LinkAddress> Slid;
  Slid.reserve(Addresses.size());
  for (LinkAddress Where : Addresses)
    Slid.push_back(Where + DwarfSlide);
  return Dwarf->lookup(Slid, Wanted, Threads);
}

std::vector<LinkAddress> Module::changesIn(LinkAddress Start, uint64_t Size) {
  if (!debugInfo())
    return {};
  std::vector<LinkAddress> Changes = Dwarf->changesIn(Start + DwarfSlide, Size);
  for (LinkAddress &Where : Changes)
    Where = Where - DwarfSlide;
  return Changes;
}

std::string_view Module::codeAt(LinkAddress Where) {
  // Only the file with the DWARF tells how far a kallsyms is from a vmlinux.
  if (IsListed && !debugInfo())
    return {};
  ImagePtr Code = files().code();
  return Code ? Code->bytesAt(Where + DwarfSlide) : std::string_view();
}

Module::Answers Module::lookup(std::span<const LinkAddress> Addresses,
                               dwarf::Depth Wanted, Workers Threads) {
  constexpr size_t WorthAThread = 2000;
  bool IsLarge = !Symbols.Table || Addresses.size() >= WorthAThread;
  Answers Result;
  parallelFor(IsLarge ? Threads : Workers(), 2, [&](size_t Task, unsigned) {
    if (Task == 0) {
      Result.Frames = frames(Addresses, Wanted, Threads);
      return;
    }
    Result.Symbols.reserve(Addresses.size());
    for (LinkAddress Where : Addresses)
      Result.Symbols.push_back(symbolAt(Where));
  });
  return Result;
}

const dwarf::Declaration *Module::declarationOf(const SymbolEntry &Symbol) {
  if (!debugInfo())
    return nullptr;
  LinkAddress Where = Symbol.Start + DwarfSlide;
  return Symbol.IsCode ? Dwarf->functionAt(Where) : Dwarf->variableAt(Where);
}

std::span<const FileProblem> Module::problems() {
  llvm::append_range(Problems, files().takeProblems());
  if (Dwarf && DwarfFile)
    for (const std::string &Problem : Dwarf->takeProblems())
      Problems.push_back({(*DwarfFile)->path(), Problem});
  return Problems;
}

std::vector<std::string> Module::takeWarnings() {
  std::vector<std::string> Warnings;
  bool LacksDebugFile = DwarfFile ? !*DwarfFile : Symbols.IsStripped;
  std::vector<Refusal> Refused = files().refusals();
  for (const Refusal &File : llvm::drop_begin(Refused, RefusalsReported))
    if (File.IsNotable || (File.IsDebugFile && LacksDebugFile))
      Warnings.push_back(File.message());
  RefusalsReported = Refused.size();
  for (const auto &[Path, Message] : problems().subspan(ProblemsReported))
    Warnings.push_back((Path + ": ").append(Message));
  ProblemsReported = Problems.size();
  return Warnings;
}

} // namespace llperf
