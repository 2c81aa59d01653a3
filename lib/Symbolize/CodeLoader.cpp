#include "Symbolize/CodeLoader.h"

#include "Support/Diagnostics.h"
#include "Symbolize/Advice.h"
#include "Symbolize/CodeTargets.h"
#include "Symbolize/ColdParts.h"
#include "Symbolize/InstructionSets.h"
#include "Symbolize/ProfileStrings.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llperf {
namespace {

/// A symbol with no size of its own can claim most of a file.
constexpr uint64_t LargestPart = uint64_t(4) << 20;

/// Whether Names has something that a function's code lacks.
bool canGain(const Profile &Named, const Symbol &Function, Module &Names) {
  if (!Function.Code)
    return true;
  const FunctionCode &Code = Named.Code[Function.Code];
  return !Code.IsLoadedHere && ((!Code.hasBytes() && Names.files().code()) ||
                                (Code.Lines.empty() && Names.debugInfo()));
}

class CodeLoader {
public:
  CodeLoader(Profile &Named, const Runtime &Run)
      : Named(Named), Run(Run), Strings(Named), SymbolsOf(Named.Objects.size()),
        SampleTimes(Named.Symbols.size()) {
    for (size_t I = 0; I < Named.Sources.size(); ++I)
      Files.try_emplace({Named.Sources[I].Path, Named.Sources[I].Checksum}, I);
    for (Symbol &Each : Named.Symbols)
      SymbolsOf[Each.Object.Index].push_back(&Each);
    for (const Location &Where : Named.Locations)
      if (Where.Function)
        SampleTimes[Where.Function.Index] = Where.Time;
  }

  void loadFromModule(std::span<const SymbolId> Functions, Module &Names);
  void loadFromJit(std::span<const SymbolId> Functions, const JitCode &Dump);

  /// Gives Function a code of one part, with nothing in it yet.
  FunctionCode &loadRange(Symbol &Function) {
    Function.Code =
        Named.Code.add({.Parts = {partFor(Function)}, .IsLoadedHere = true});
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
  /// A saved code, and one of its parts that has bytes, by that part's end.
  using SavedParts = std::map<LinkAddress, std::pair<CodeId, size_t>>;
  void takeSavedBytes(FunctionCode &Code, const SavedParts &Saved);
  void takeSavedTargets(FunctionCode &Code, const SavedParts &Saved);

  Profile &Named;
  const Runtime &Run;
  ProfileStrings Strings;
  /// By object.
  std::vector<std::vector<Symbol *>> SymbolsOf;
  /// By symbol: when a sample found it.
  std::vector<uint64_t> SampleTimes;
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

/// A stripped host saved a function's bytes, and a debug file has none.
void CodeLoader::takeSavedBytes(FunctionCode &Code, const SavedParts &Saved) {
  for (CodePart &Part : Code.Parts)
    if (const auto Found = Saved.upper_bound(Part.Start);
        Found != Saved.end()) {
      const FunctionCode &Old = Named.Code[Found->second.first];
      const CodePart &From = Old.Parts[Found->second.second];
      if (From.Start > Part.Start)
        continue;
      Part.Bytes = From.Bytes.substr(Part.Start - From.Start, Part.Size);
      Code.Machine = Old.Machine;
    }
}

/// Only the binary names PLT stubs and GOT slots.
void CodeLoader::takeSavedTargets(FunctionCode &Code, const SavedParts &Saved) {
  const auto AddMissing = [](auto &Known, const auto &More, auto Key) {
    llvm::append_range(Known, More);
    std::ranges::stable_sort(Known, {}, Key);
    Known.erase(std::ranges::unique(Known, {}, Key).begin(), Known.end());
  };
  for (CodePart &Part : Code.Parts)
    if (const auto Found = Saved.upper_bound(Part.Start);
        Found != Saved.end() && !Part.Bytes.empty()) {
      const FunctionCode &Old = Named.Code[Found->second.first];
      const CodePart &From = Old.Parts[Found->second.second];
      AddMissing(Code.Targets, Old.Targets, &CodeTarget::Start);
      if (From.Start == Part.Start)
        AddMissing(Part.References, From.References, &CodeReference::Offset);
    }
}

void CodeLoader::loadFromModule(std::span<const SymbolId> Functions,
                                Module &Names) {
  const ColdParts Cold(Names.symbols());
  // One batch lets every thread inflate and index the debug information.
  std::vector<LinkAddress> Starts;
  for (SymbolId Which : Functions)
    llvm::append_range(Starts, Cold.partsWith(Named.Symbols[Which].Start));
  Names.frames(Starts, dwarf::Depth::Inlines, Run.Threads);

  const ImagePtr Image = Names.files().code();
  const ObjectId Object = Named.Symbols[Functions.front()].Object;
  std::multimap<LinkAddress, Symbol *> ByStart;
  SavedParts Saved;
  for (Symbol *Each : SymbolsOf[Object.Index]) {
    if (canGain(Named, *Each, Names))
      ByStart.emplace(Each->Start, Each);
    if (Each->Code && !Image)
      for (const auto [Number, Part] :
           llvm::enumerate(Named.Code[Each->Code].Parts))
        if (!Part.Bytes.empty())
          Saved.try_emplace(Part.Start + Part.Bytes.size(), Each->Code, Number);
  }
  std::optional<TargetFinder> Targets;
  if (const ImagePtr Layout = Saved.empty() ? Image : Names.files().primary())
    Targets.emplace(Names, *Layout, Named.Objects[Object].Name, Strings);
  for (SymbolId Which : Functions) {
    Symbol &Function = Named.Symbols[Which];
    if (!canGain(Named, Function, Names))
      continue;
    Starts = Cold.partsWith(Function.Start);
    const CodeId Before = Function.Code;
    FunctionCode &Code = loadRange(Function);
    Code.Parts.clear();
    // A debug file gave the lines earlier, and this binary has only the bytes.
    if (Before && !Names.debugInfo()) {
      Code.Parts = Named.Code[Before].Parts;
      Code.Lines = Named.Code[Before].Lines;
      Starts.clear();
    }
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
    if (Image)
      Code.Machine = instructionSet(*Image, Names.symbolAt(Function.Start));
    takeSavedBytes(Code, Saved);
    if (Targets)
      Targets->addTo(Code);
    takeSavedTargets(Code, Saved);
  }
}

void CodeLoader::loadFromJit(std::span<const SymbolId> Functions,
                             const JitCode &Dump) {
  // Addresses are reused, so ask for the code that a sample found there.
  std::vector<JitCode::Question> Questions;
  for (SymbolId Which : Functions) {
    const Symbol &Function = Named.Symbols[Which];
    Questions.push_back(jitQuestion(Named.Objects[Function.Object], Dump,
                                    Function.Start.Value,
                                    SampleTimes[Which.Index]));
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

void loadFunctionCode(Profile &Named, std::span<const SymbolId> Functions,
                      const CodeSources &Sources, const SearchOptions &Search,
                      const Runtime &Run) {
  std::map<ObjectId, std::vector<SymbolId>> ByObject;
  for (SymbolId Which : std::set(Functions.begin(), Functions.end()))
    ByObject[Named.Symbols[Which].Object].push_back(Which);

  std::optional<CodeLoader> Loader;
  for (auto &[Which, Own] : ByObject) {
    MappedObject &Object = Named.Objects[Which];
    const auto Found = Sources.find(Object.identity());
    Module *Names =
        Found == Sources.end() ? nullptr : Found->second.Names.get();
    llvm::erase_if(Own, [&](SymbolId Function) {
      return Names ? !canGain(Named, Named.Symbols[Function], *Names)
                   : bool(Named.Symbols[Function].Code);
    });
    if (Own.empty())
      continue;
    if (!Loader)
      Loader.emplace(Named, Run);
    if (Names) {
      Loader->loadFromModule(Own, *Names);
      for (std::string &Message : Names->takeWarnings())
        Run.Diags.warn(
            Object.Sources.Warnings.emplace_back(std::move(Message)));
    } else if (Found != Sources.end()) {
      Loader->loadFromJit(Own, Found->second.JitFiles.front());
    } else {
      for (SymbolId Function : Own)
        Loader->loadRange(Named.Symbols[Function]);
    }
    if (Found != Sources.end())
      describeLines(Object, Names, {Named, Search});
  }
}

} // namespace llperf
