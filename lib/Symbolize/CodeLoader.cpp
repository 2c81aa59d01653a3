#include "Symbolize/CodeLoader.h"

#include "Symbolize/Advice.h"
#include "Symbolize/CodeTargets.h"
#include "Symbolize/ProfileStrings.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <set>

namespace llperf {
namespace {

/// A symbol with no size of its own can claim most of a file.
constexpr uint64_t LargestPart = uint64_t(4) << 20;

InstructionSet instructionSet(uint32_t Machine, bool Is64Bit, bool IsThumb) {
  switch (Machine) {
  case llvm::ELF::EM_386:
    return InstructionSet::X86;
  case llvm::ELF::EM_X86_64:
    return InstructionSet::X86_64;
  case llvm::ELF::EM_AARCH64:
    return InstructionSet::AArch64;
  case llvm::ELF::EM_ARM:
    return IsThumb ? InstructionSet::Thumb : InstructionSet::Arm;
  case llvm::ELF::EM_RISCV:
    return Is64Bit ? InstructionSet::RiscV64 : InstructionSet::RiscV32;
  default:
    return InstructionSet::Unknown;
  }
}

/// `f` for `f.cold` and `f.cold.2`; empty for any other name.
std::string_view hotName(std::string_view Name) {
  constexpr std::string_view Suffix = ".cold";
  size_t End = Name.find_last_not_of(".0123456789") + 1;
  return Name.substr(0, End).ends_with(Suffix)
             ? Name.substr(0, End - Suffix.size())
             : "";
}

/// Which `.cold` symbols were split from which function.
class ColdParts {
public:
  explicit ColdParts(const SymbolTable &Table) {
    llvm::StringMap<std::vector<const SymbolEntry *>> Candidates;
    std::vector<const SymbolEntry *> Cold;
    for (const SymbolEntry &Entry : Table.entries())
      if (Entry.IsCode && !hotName(Entry.Name).empty()) {
        Cold.push_back(&Entry);
        Candidates.try_emplace(hotName(Entry.Name));
      }
    if (Cold.empty())
      return;
    for (const SymbolEntry &Entry : Table.entries())
      if (auto Found = Candidates.find(Entry.unversionedName());
          Entry.IsCode && Found != Candidates.end())
        Found->second.push_back(&Entry);
    for (const SymbolEntry *Part : Cold)
      if (const SymbolEntry *Hot =
              choose(*Part, Candidates[hotName(Part->Name)]))
        if (EntryOf.emplace(Part->Start, Hot->Start).second)
          ByEntry.emplace(Hot->Start, Part->Start);
  }

  /// Where each part of the function with a part at Start begins, entry first.
  std::vector<LinkAddress> partsWith(LinkAddress Start) const {
    if (auto Hot = EntryOf.find(Start); Hot != EntryOf.end())
      Start = Hot->second;
    std::vector<LinkAddress> Starts{Start};
    for (const auto &[Entry, Part] :
         llvm::make_range(ByEntry.equal_range(Start)))
      if (Part != Start)
        Starts.push_back(Part);
    return Starts;
  }

private:
  /// Static functions of several files may share a name.
  static const SymbolEntry *choose(const SymbolEntry &Part,
                                   std::span<const SymbolEntry *const> Named) {
    const SymbolEntry *Global = nullptr;
    bool AllAlike = !Named.empty();
    for (const SymbolEntry *Hot : Named) {
      if (Hot->Scope != Binding::Local)
        Global = Hot;
      else if (Part.Origin != 0 && Hot->Origin == Part.Origin)
        return Hot;
      AllAlike &= Hot->Start == Named.front()->Start;
    }
    return AllAlike ? Named.front() : Global;
  }

  std::map<LinkAddress, LinkAddress> EntryOf;
  std::multimap<LinkAddress, LinkAddress> ByEntry;
};

class CodeLoader {
public:
  CodeLoader(Profile &Named, const Runtime &Run)
      : Named(Named), Run(Run), Strings(Named) {
    for (size_t I = 0; I < Named.Sources.size(); ++I)
      Files.try_emplace({Named.Sources[I].Path, Named.Sources[I].Checksum}, I);
  }

  void loadFromModule(std::span<const SymbolId> Functions, Module &Names);
  void loadFromJit(std::span<const SymbolId> Functions, const JitCode &Dump);

  /// Gives Function a code of one part, with nothing in it yet.
  FunctionCode &loadRange(Symbol &Function) {
    Function.Code = Named.Code.add({.Parts = {partFor(Function)}});
    KnownLines.clear();
    return Named.Code.back();
  }

private:
  CodePart partFor(const Symbol &Function) {
    return {Strings.intern(Function.Name), Function.Start, Function.Size};
  }

  SourceId source(std::string_view Path, std::string_view Checksum) {
    auto [Slot, IsNew] = Files.try_emplace(
        {std::string(Path), llvm::toHex(Checksum, /*LowerCase=*/true)},
        Named.Sources.size());
    if (IsNew)
      Named.Sources.push_back({Slot->first.first, Slot->first.second});
    return Slot->second;
  }

  SourceId source(const dwarf::SourceFile *File) {
    if (!File)
      return {};
    SourceId &Slot = DwarfFiles[File];
    if (!Slot)
      Slot = source(File->Path, File->Checksum);
    return Slot;
  }

  CodeLineId addLine(FunctionCode &Code, const CodeLine &Line) {
    auto [Slot, IsNew] = KnownLines.try_emplace(
        {Line.Caller, Line.Function, Line.File, Line.Line}, Code.Lines.size());
    if (IsNew)
      Code.Lines.push_back(Line);
    return Slot->second;
  }

  static void addRow(CodePart &Part, uint64_t Offset, CodeLineId Line) {
    if (Line != (Part.Rows.empty() ? CodeLineId() : Part.Rows.back().Line))
      Part.Rows.push_back({static_cast<uint32_t>(Offset), Line});
  }

  void loadRows(FunctionCode &Code, CodePart &Part, Module &Names);

  Profile &Named;
  const Runtime &Run;
  ProfileStrings Strings;
  std::map<std::pair<std::string, std::string>, SourceId> Files;
  llvm::DenseMap<const dwarf::SourceFile *, SourceId> DwarfFiles;
  /// Of the function being loaded.
  absl::flat_hash_map<std::tuple<CodeLineId, StringId, SourceId, uint32_t>,
                      CodeLineId>
      KnownLines;
};

void CodeLoader::loadRows(FunctionCode &Code, CodePart &Part, Module &Names) {
  std::vector<LinkAddress> Changes =
      Names.changesIn(Part.Start, std::min(Part.Size, LargestPart));
  dwarf::FrameTable Frames = Names.frames(Changes, dwarf::Depth::Inlines);
  for (size_t I = 0; I < Frames.size(); ++I) {
    CodeLineId Line;
    for (const dwarf::Frame &Source : llvm::reverse(Frames[I]))
      Line = addLine(Code,
                     {Line, Strings.nameOf(Source.Function, *Names.debugInfo()),
                      source(Source.File), Source.Line});
    addRow(Part, Changes[I] - Part.Start, Line);
  }
}

void CodeLoader::loadFromModule(std::span<const SymbolId> Functions,
                                Module &Names) {
  const ColdParts Cold(*Names.symbols().Table);
  // One batch lets every thread inflate and index the debug information.
  std::vector<LinkAddress> Starts;
  for (SymbolId Which : Functions)
    llvm::append_range(Starts, Cold.partsWith(Named.Symbols[Which].Start));
  Names.frames(Starts, dwarf::Depth::Inlines, Run.Threads);

  const ImagePtr Image = Names.files().code();
  const MappedObject &Object =
      Named.Objects[Named.Symbols[Functions.front()].Object];
  std::optional<TargetFinder> Targets;
  if (Image)
    Targets.emplace(Names, *Image, Object.Name, Strings);
  std::multimap<LinkAddress, Symbol *> ByStart;
  for (Symbol &Each : Named.Symbols)
    if (&Named.Objects[Each.Object] == &Object && !Each.Code)
      ByStart.emplace(Each.Start, &Each);
  for (SymbolId Which : Functions) {
    Symbol &Function = Named.Symbols[Which];
    if (Function.Code)
      continue;
    Starts = Cold.partsWith(Function.Start);
    FunctionCode &Code = loadRange(Function);
    Code.Parts.clear();
    for (LinkAddress Start : Starts)
      if (Start == Function.Start)
        Code.Parts.push_back(partFor(Function));
      else if (const SymbolEntry *Other = Names.symbolAt(Start))
        Code.Parts.push_back(
            {Strings.intern(Other->Name), Other->Start, Other->Size});
    for (CodePart &Part : Code.Parts) {
      Part.Bytes =
          Names.codeAt(Part.Start).substr(0, std::min(Part.Size, LargestPart));
      loadRows(Code, Part, Names);
      for (auto [Start, Sibling] :
           llvm::make_range(ByStart.equal_range(Part.Start)))
        if (Sibling->Size == Part.Size)
          Sibling->Code = Function.Code;
    }
    if (!Targets)
      continue;
    const SymbolEntry *Entry = Names.symbolAt(Function.Start);
    // Stripped ARM code is taken to be of the kind that the program starts in.
    Code.Machine = instructionSet(Image->machine(), Image->addressSize() == 8,
                                  Entry ? Entry->IsThumb
                                        : (Image->entryPoint().Value & 1) != 0);
    Targets->addTo(Code);
  }
}

void CodeLoader::loadFromJit(std::span<const SymbolId> Functions,
                             const JitCode &Dump) {
  // Addresses are reused, so ask for the code that a sample found there.
  std::vector<uint64_t> Times(Named.Symbols.size());
  for (const Location &Where : Named.Locations)
    if (Where.Function)
      Times[Where.Function.Index] = Where.Time;
  std::vector<JitCode::Question> Questions;
  for (SymbolId Which : Functions) {
    const Symbol &Function = Named.Symbols[Which];
    Questions.push_back(jitQuestion(Named.Objects[Function.Object], Dump,
                                    Function.Start.Value, Times[Which.Index]));
  }
  for (const auto &[Which, Answer] :
       llvm::zip(Functions, Dump.find(Questions))) {
    Symbol &Function = Named.Symbols[Which];
    FunctionCode &Code = loadRange(Function);
    const JitFunction *Loaded = Answer.Function;
    if (!Loaded || Loaded->Name != Function.Name ||
        Loaded->Start.Value != Function.Start.Value ||
        Loaded->Size != Function.Size)
      continue;
    Code.Machine =
        instructionSet(Dump.machine(), /*Is64Bit=*/true, /*IsThumb=*/false);
    CodePart &Part = Code.Parts.front();
    Part.Bytes = Loaded->Code.substr(0, LargestPart);
    for (const JitLine &Row : Dump.linesOf(*Loaded))
      if (Row.Offset < Part.Bytes.size())
        addRow(Part, Row.Offset,
               addLine(Code, {{}, {}, source(Row.File, ""), Row.Line}));
  }
}

} // namespace

void loadFunctionCode(
    Profile &Named, std::span<const SymbolId> Functions,
    llvm::function_ref<const ObjectNames *(const MappedObject &)> NamesOf,
    const Runtime &Run) {
  std::map<ObjectId, std::vector<SymbolId>> ByObject;
  for (SymbolId Which : std::set(Functions.begin(), Functions.end()))
    if (!Named.Symbols[Which].Code)
      ByObject[Named.Symbols[Which].Object].push_back(Which);
  if (ByObject.empty())
    return;

  CodeLoader Loader(Named, Run);
  for (const auto &[Which, Own] : ByObject) {
    MappedObject &Object = Named.Objects[Which];
    const ObjectNames *Work = NamesOf(Object);
    if (Work && Work->Names) {
      Loader.loadFromModule(Own, *Work->Names);
      for (const std::string &Message : Work->Names->takeWarnings())
        Run.Diags.warn(Message);
    } else if (Work && !Work->JitFiles.empty()) {
      Loader.loadFromJit(Own, Work->JitFiles.front());
    } else {
      for (SymbolId Function : Own)
        Loader.loadRange(Named.Symbols[Function]);
    }
    if (Work)
      describeLines(Object, Work->Names.get());
  }
}

} // namespace llperf
