#include "Symbolize/Module.h"

#include "Index/IndexedFrames.h"
#include "Index/Preference.h"
#include "Index/SymbolPages.h"
#include "Object/GoTable.h"
#include "Object/Plt.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Path.h"

namespace llperf {

static dwarf::Companions companionsOf(ObjectFiles &Files,
                                      const ElfImage &DebugFile,
                                      std::shared_ptr<const GoTable> Go) {
  dwarf::Companions Others{.Go = std::move(Go)};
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

dwarf::RangeMap sectionRanges(const ElfImage &Image,
                              bool (*IsWanted)(const ElfSection &)) {
  std::vector<dwarf::RangeMap::Range> Ranges;
  for (const ElfSection &Section : Image.sections())
    if (auto [Start, End] = Section.range(); Start < End && IsWanted(Section))
      Ranges.push_back({Start.Value, End.Value, Section.Index});
  return dwarf::RangeMap(std::move(Ranges));
}

Module::Module(std::shared_ptr<ObjectFiles> Files,
               std::shared_ptr<SymbolSource> List, const FileProblem &OfList)
    : Files(std::move(Files)), IsListed(true), Symbols(std::move(List)),
      Provenance{OfList.Path} {
  if (!OfList.Message.empty())
    Problems.push_back(OfList);
}

std::optional<LinkAddress> Module::linkAddress(FileOffset Offset) {
  if (!Layout) {
    const ImagePtr Exact = files().layout();
    Layout = Exact ? Exact : files().primary();
  }
  return *Layout ? (*Layout)->linkAddress(Offset) : std::nullopt;
}

SymbolSource &Module::symbolSource() {
  if (Symbols)
    return *Symbols;
  if (const auto Index = index::forSymbols(files())) {
    Symbols =
        std::make_shared<index::IndexedSymbols>(Index, IndexTable::Symbols);
    Provenance = {Index->outline()->path(), Index->summary().IsStripped,
                  Index->summary().HasDamagedSymbols};
  } else {
    const MergedSymbols Read = readSymbols(files());
    Symbols = std::make_shared<TabledSymbols>(Read.Table);
    Provenance = static_cast<const SymbolProvenance &>(Read);
  }
  if (ImagePtr Image = files().primary(); Image && !Image->isRelocatable())
    PltRanges = sectionRanges(*Image, isPltSection);
  return *Symbols;
}

const SymbolProvenance &Module::provenance() {
  symbolSource();
  return Provenance;
}

std::unique_ptr<SymbolSource> Module::indexedWithCode(IndexTable Which) {
  const std::shared_ptr<const IndexFile> Index = files().index();
  if (!Index || !Index->summary().Sources.HasCode)
    return nullptr;
  return std::make_unique<index::IndexedSymbols>(Index, Which);
}

const SymbolEntry *Module::pltStubAt(LinkAddress Where) {
  if (!PltRanges.find(Where.Value))
    return nullptr;
  // Richer symbols than the index's may name more of the stubs' targets.
  if (!Plt && !files().code(ObjectFiles::Reach::Local))
    Plt = indexedWithCode(IndexTable::PltStubs);
  if (!Plt) {
    const ImagePtr Code = files().code();
    Plt = std::make_unique<TabledSymbols>(std::make_shared<SymbolTable>(
        Code ? readPltStubs(*Code, symbols()) : SymbolTable()));
  }
  return Plt->find(Where);
}

const SymbolEntry *Module::symbolAt(LinkAddress Where) {
  SymbolSource &Source = symbolSource();
  if (const SymbolEntry *Stub = pltStubAt(Where))
    return Stub;
  const SymbolEntry *Found = Source.find(Where);
  // Tested only here, since most names are never read.
  if (Found && *Found->Name == '\0') {
    if (!std::exchange(Provenance.IsDamaged, true))
      Problems.push_back(
          {Provenance.Source,
           "some of its symbols have empty names, so it may be damaged"});
    return nullptr;
  }
  // An unsized symbol must not swallow the stripped functions that follow it.
  if (Found && !Found->HasOwnSize && Provenance.IsStripped)
    if (std::optional<LinkRange> Function = unnamedFunctionAt(Where);
        Function && Function->Start > Found->Start)
      return nullptr;
  return Found;
}

std::string_view Module::sourceFileOf(const SymbolEntry &Symbol) {
  return IsListed ? "" : symbolSource().origin(Symbol);
}

std::optional<LinkRange> Module::unnamedFunctionAt(LinkAddress Where) {
  if (IsListed)
    return std::nullopt;
  if (!CallFrames && !IndexedFunctions)
    IndexedFunctions = indexedWithCode(IndexTable::UnnamedFunctions);
  if (IndexedFunctions) {
    const SymbolEntry *Found = IndexedFunctions->find(Where);
    if (!Found)
      return std::nullopt;
    return LinkRange{Found->Start, Found->Start + Found->Size};
  }
  if (!CallFrames) {
    ImagePtr Code = files().code();
    if (!Code)
      return std::nullopt;
    CallFrames.emplace(std::move(Code));
  }
  std::optional<FrameDescription> Entry = CallFrames->find(Where);
  return Entry ? std::optional(Entry->Range) : std::nullopt;
}

NameIndex &Module::byName() {
  if (!ByName)
    ByName.emplace(symbols());
  return *ByName;
}

ImagePtr Module::debugFile() {
  if (DwarfFile)
    return *DwarfFile;
  FramesIndex = index::forFrames(files());
  if (FramesIndex)
    return DwarfFile.emplace(FramesIndex->outline());
  if (const ImagePtr Binary = IsListed ? nullptr : files().primary();
      Binary && Binary->hasCode())
    Go = GoTable::find(Binary);
  const ImagePtr Image = files().dwarf();
  return DwarfFile.emplace(Image || !Go ? Image : Go->image());
}

/// A kallsyms lies at some distance from the vmlinux of the same kernel.
std::optional<uint64_t> Module::slideTo(const ImagePtr &Image) {
  if (!IsListed)
    return 0;
  std::optional<index::IndexedSymbols> Indexed;
  if (FramesIndex && Image == FramesIndex->outline())
    Indexed.emplace(FramesIndex, IndexTable::Symbols);
  const ElfSection *Table = Image->sectionOfType(llvm::ELF::SHT_SYMTAB);
  for (const std::string_view Name : {"_text", "_stext"}) {
    const SymbolEntry *Listed = symbols().scanFor(Name);
    if (const SymbolEntry *Own =
            Listed && Indexed ? Indexed->table().scanFor(Name) : nullptr)
      return Own->Start - Listed->Start;
    for (size_t I = 0; Listed && Table && I < Image->symbolCount(*Table); ++I)
      if (const ElfSymbol Own = Image->symbol(*Table, I); Name == Own.Name)
        return Own.Address - Listed->Start;
  }
  return std::nullopt;
}

dwarf::FrameSource *Module::debugInfo() {
  if (std::exchange(SoughtDwarf, true))
    return Dwarf.get();
  const ImagePtr Image = debugFile();
  const std::optional<uint64_t> Slide = Image ? slideTo(Image) : std::nullopt;
  if (!Slide)
    return nullptr;
  DwarfSlide = *Slide;
  if (FramesIndex)
    Dwarf = index::readFrames(FramesIndex);
  else if (files().options().Reader == DwarfReader::Llvm)
    Dwarf =
        dwarf::LlvmDebugInfo::create(Image, companionsOf(files(), *Image, Go));
  else
    Dwarf = std::make_unique<dwarf::DebugInfo>(
        Image, companionsOf(files(), *Image, Go));
  return Dwarf.get();
}

std::vector<dwarf::Local> Module::localsAt(LinkAddress Where) {
  if (!std::exchange(SoughtLocals, true) && debugInfo()) {
    if (const ImagePtr Image = files().dwarf())
      Locals = dwarf::LlvmDebugInfo::create(
          Image, companionsOf(files(), *Image, nullptr));
    else if (FramesIndex)
      Problems.push_back({FramesIndex->outline()->path(),
                          "an index holds no local variables, and no debug "
                          "file was found"});
  }
  return Locals ? Locals->localsAt(Where + DwarfSlide)
                : std::vector<dwarf::Local>();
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
  bool IsLarge =
      (!Symbols && !files().index()) || Addresses.size() >= WorthAThread;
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
  if (Dwarf)
    for (const std::string &Problem : Dwarf->takeProblems())
      Problems.push_back({debugFile()->path(), Problem});
  if (Locals)
    for (const std::string &Problem : Locals->takeProblems())
      Problems.push_back({files().dwarf()->path(), Problem});
  return Problems;
}

std::vector<std::string> Module::takeWarnings() {
  std::vector<std::string> Warnings;
  bool LacksDebugFile = DwarfFile ? !*DwarfFile : Provenance.IsStripped;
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
