#include "Symbolize/Module.h"

#include "Object/EhFrame.h"
#include "Object/Plt.h"
#include "Support/Parallel.h"
#include "Symbolize/SectionRanges.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Path.h"

#include <utility>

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

/// Names and DWARF are loaded on different threads, and share only Files.
struct Module::State {
  std::shared_ptr<ObjectFiles> Files;
  /// Whether the names come from a SymbolList.
  bool IsListed = false;

  std::optional<ImagePtr> Layout;
  MergedSymbols Symbols;
  dwarf::RangeMap PltRanges;
  std::optional<SymbolTable> Plt;
  std::optional<EhFrame> CallFrames;
  std::optional<NameIndex> ByName;

  /// Null if there is none; absent until it is looked for.
  std::optional<ImagePtr> DwarfFile;
  std::optional<dwarf::DebugInfo> Dwarf;
  /// What to add to an address to have the DWARF's.
  uint64_t DwarfSlide = 0;
  std::vector<FileProblem> Problems;
  size_t RefusalsReported = 0, ProblemsReported = 0;

  const SymbolEntry *pltStubAt(LinkAddress Where) {
    if (!PltRanges.find(Where.Value))
      return nullptr;
    if (!Plt) {
      ImagePtr Code = Files->code();
      Plt = Code ? readPltStubs(*Code, *Symbols.Table) : SymbolTable();
    }
    return Plt->find(Where);
  }
};

Module::Module(std::shared_ptr<ObjectFiles> Files)
    : Self(std::make_unique<State>()) {
  Self->Files = std::move(Files);
}

Module::Module(std::shared_ptr<ObjectFiles> Files, const SymbolList &List)
    : Module(std::move(Files)) {
  Self->IsListed = true;
  Self->Symbols = {List.Table, List.Path};
  if (!List.Damage.empty())
    Self->Problems.push_back({List.Path, List.Damage});
}

Module::~Module() = default;

ObjectFiles &Module::files() { return *Self->Files; }

std::optional<LinkAddress> Module::linkAddress(FileOffset Offset) {
  if (!Self->Layout) {
    ImagePtr Code = files().code();
    Self->Layout = Code ? Code : files().primary();
  }
  const ImagePtr &Image = *Self->Layout;
  return Image ? Image->linkAddress(Offset) : std::nullopt;
}

const MergedSymbols &Module::symbols() {
  if (Self->Symbols.Table)
    return Self->Symbols;
  Self->Symbols = readSymbols(files());
  if (ImagePtr Image = files().primary(); Image && !Image->isRelocatable())
    Self->PltRanges = sectionRanges(*Image, isPltSection);
  return Self->Symbols;
}

const SymbolEntry *Module::symbolAt(LinkAddress Where) {
  const SymbolTable &Table = *symbols().Table;
  if (const SymbolEntry *Stub = Self->pltStubAt(Where))
    return Stub;
  const SymbolEntry *Found = Table.find(Where);
  // Tested only here, since most names are never read.
  if (Found && *Found->Name == '\0') {
    if (!std::exchange(Self->Symbols.IsDamaged, true))
      Self->Problems.push_back(
          {Self->Symbols.Source,
           "some of its symbols have empty names, so it may be damaged"});
    return nullptr;
  }
  // An unsized symbol must not swallow the stripped functions that follow it.
  if (Found && !Found->HasOwnSize && Self->Symbols.IsStripped)
    if (std::optional<LinkRange> Function = unnamedFunctionAt(Where);
        Function && Function->Start > Found->Start)
      return nullptr;
  return Found;
}

std::string_view Module::sourceFileOf(const SymbolEntry &Symbol) {
  return Self->IsListed ? "" : symbols().Table->origin(Symbol);
}

std::optional<LinkRange> Module::unnamedFunctionAt(LinkAddress Where) {
  if (!Self->CallFrames) {
    ImagePtr Code = Self->IsListed ? nullptr : files().code();
    if (!Code)
      return std::nullopt;
    Self->CallFrames.emplace(std::move(Code));
  }
  std::optional<FrameDescription> Entry = Self->CallFrames->find(Where);
  return Entry ? std::optional(Entry->Range) : std::nullopt;
}

NameIndex &Module::index() {
  if (!Self->ByName)
    Self->ByName.emplace(*symbols().Table);
  return *Self->ByName;
}

dwarf::DebugInfo *Module::debugInfo() {
  if (!Self->DwarfFile) {
    ImagePtr Image = Self->DwarfFile.emplace(files().dwarf());
    std::optional<uint64_t> Slide = 0;
    if (Image && Self->IsListed)
      Slide = slideBetween(*Image, *Self->Symbols.Table);
    if (Image && Slide) {
      Self->DwarfSlide = *Slide;
      Self->Dwarf.emplace(Image, companionsOf(files(), *Image));
    }
  }
  return Self->Dwarf ? &*Self->Dwarf : nullptr;
}

dwarf::FrameTable Module::frames(std::span<const LinkAddress> Addresses,
                                 dwarf::Depth Wanted, Workers Threads) {
  dwarf::DebugInfo *Dwarf = debugInfo();
  if (!Dwarf)
    return {};
  if (Self->DwarfSlide == 0)
    return Dwarf->lookup(Addresses, Wanted, Threads);
  std::vector<LinkAddress> Slid;
  Slid.reserve(Addresses.size());
  for (LinkAddress Where : Addresses)
    Slid.push_back(Where + Self->DwarfSlide);
  return Dwarf->lookup(Slid, Wanted, Threads);
}

std::vector<LinkAddress> Module::changesIn(LinkAddress Start, uint64_t Size) {
  dwarf::DebugInfo *Dwarf = debugInfo();
  if (!Dwarf)
    return {};
  std::vector<LinkAddress> Changes =
      Dwarf->changesIn(Start + Self->DwarfSlide, Size);
  for (LinkAddress &Where : Changes)
    Where = Where - Self->DwarfSlide;
  return Changes;
}

std::string_view Module::codeAt(LinkAddress Where) {
  // Only the file with the DWARF tells how far a kallsyms is from a vmlinux.
  if (Self->IsListed && !debugInfo())
    return {};
  ImagePtr Code = files().code();
  return Code ? Code->bytesAt(Where + Self->DwarfSlide) : std::string_view();
}

Module::Answers Module::lookup(std::span<const LinkAddress> Addresses,
                               dwarf::Depth Wanted, Workers Threads) {
  constexpr size_t WorthAThread = 2000;
  bool IsLarge = !Self->Symbols.Table || Addresses.size() >= WorthAThread;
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
  dwarf::DebugInfo *Dwarf = debugInfo();
  if (!Dwarf)
    return nullptr;
  LinkAddress Where = Symbol.Start + Self->DwarfSlide;
  return Symbol.IsCode ? Dwarf->functionAt(Where) : Dwarf->variableAt(Where);
}

std::span<const FileProblem> Module::problems() {
  llvm::append_range(Self->Problems, files().takeProblems());
  if (Self->Dwarf && Self->DwarfFile)
    for (const std::string &Problem : Self->Dwarf->takeProblems())
      Self->Problems.push_back({(*Self->DwarfFile)->path(), Problem});
  return Self->Problems;
}

std::vector<std::string> Module::takeWarnings() {
  std::vector<std::string> Warnings;
  bool LacksDebugFile =
      Self->DwarfFile ? !*Self->DwarfFile : Self->Symbols.IsStripped;
  std::vector<Refusal> Refused = files().refusals();
  for (const Refusal &File : llvm::drop_begin(Refused, Self->RefusalsReported))
    if (File.IsNotable || (File.IsDebugFile && LacksDebugFile))
      Warnings.push_back(File.message());
  Self->RefusalsReported = Refused.size();
  for (const auto &[Path, Message] : problems().subspan(Self->ProblemsReported))
    Warnings.push_back((Path + ": ").append(Message));
  Self->ProblemsReported = Self->Problems.size();
  return Warnings;
}

} // namespace llperf
