#include "Diff/Matching.h"

#include "Diff/StableNames.h"
#include "Support/Diagnostics.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

/// The program, as opposed to a library, with the most samples. May be empty.
std::string mainProgram(const RunCosts &Run) {
  std::pair<uint64_t, std::string> Busiest;
  for (const auto &[Name, Use] : Run.Objects)
    if (Use.IsProgram)
      Busiest = std::max(Busiest, {Use.Samples, Name});
  return Busiest.second;
}

/// Objects that only one side has are the same if they are the main programs,
/// or versions of one library. They take a name from the candidate.
std::map<std::string, std::string> findRenamed(const RunSet &Runs) {
  std::map<std::string, Sides> Seen;
  for (const RunCosts &Run : Runs.Runs)
    for (const auto &[Name, Use] : Run.Objects)
      Seen[Name].add(Run.Of);

  // By stem. Programs have the empty one.
  std::map<std::string_view, std::vector<std::string>> Alike;
  for (const auto &[Name, Where] : Seen)
    if (!Where.both() && !libraryStem(Name).empty())
      Alike[libraryStem(Name)].push_back(Name);
  for (const RunCosts &Run : Runs.Runs)
    if (const std::string Name = mainProgram(Run);
        !Name.empty() && !Seen[Name].both())
      Alike[""].push_back(Name);

  std::map<std::string, std::string> Renamed;
  for (const auto &[Stem, Names] : Alike) {
    const auto IsNew = [&](const std::string &N) { return Seen[N].Candidate; };
    const auto New = llvm::find_if(Names, IsNew);
    if (New == Names.end() || llvm::all_of(Names, IsNew))
      continue;
    for (const std::string &Name : Names)
      if (Name != *New)
        Renamed[Name] = *New;
  }
  return Renamed;
}

/// Whether an object has something, such as names, in one run and not another.
struct Evenness {
  const RunCosts *With = nullptr, *Without = nullptr;

  void add(const RunCosts &Run, uint64_t Having, uint64_t Samples) {
    // Fewer may all fall on one kind of code by chance.
    constexpr uint64_t EnoughSamples = 10;
    if (Samples < EnoughSamples)
      return;
    if (Having == 0 && !Without)
      Without = &Run;
    if (Having > Samples / 2 && !With)
      With = &Run;
  }
  bool isUneven() const { return With && Without; }
};

/// What all the runs show of one object.
struct ObjectTraits {
  /// Empty unless all have the same.
  std::string BuildId;
  Evenness Names, Lines;

  /// If not, every row of one side would seem new.
  bool canMatch() const { return !Names.isUneven() && !Lines.isUneven(); }
};

std::string describeMismatch(const std::string &Object,
                             const ObjectTraits &Traits) {
  const bool InNames = Traits.Names.isUneven();
  const Evenness &Runs = InNames ? Traits.Names : Traits.Lines;
  return Object + " has " + (InNames ? "names" : "debug information") + " in " +
         Runs.With->Path + " but none in " + Runs.Without->Path +
         ", so it is compared as a whole; `perf-hist --explain -i " +
         Runs.Without->Path + "` says why" +
         (InNames ? "" : ", and `-s dso,sym --no-inline` needs none");
}

std::map<std::string, ObjectTraits> findTraits(const RunSet &Runs,
                                               const Matching &Matched) {
  std::map<std::string, ObjectTraits> Objects;
  for (const RunCosts &Run : Runs.Runs)
    for (const auto &[Name, Use] : Run.Objects) {
      const auto [Entry, IsNew] = Objects.try_emplace(Matched.objectName(Name));
      ObjectTraits &Traits = Entry->second;
      Traits.BuildId =
          IsNew || Traits.BuildId == Use.BuildId ? Use.BuildId : "";
      Traits.Names.add(Run, Use.Named, Use.Samples);
      Traits.Lines.add(Run, Use.WithLine, Use.Samples);
    }
  return Objects;
}

/// All the copies of one function.
struct MatchedFunction {
  Sides Seen;
  std::string_view Loose;
  /// Its only spelling or, if it has several, a plain one.
  std::string_view Name;
  /// The first in sorted order of its plain spellings.
  std::string_view Plain;
  const MatchedFunction *Successor = nullptr;
};

/// Where one function went and one came that differ only in parameters or
/// place, the second is taken to be the first, edited.
void findSuccessors(std::map<std::string_view, MatchedFunction> &Functions) {
  std::map<std::string_view, std::vector<MatchedFunction *>> Unmatched;
  for (auto &[Exact, Function] : Functions)
    if (!Function.Seen.both())
      Unmatched[Function.Loose].push_back(&Function);
  for (auto &[Loose, Pair] : Unmatched) {
    if (Pair.size() != 2 || Pair[0]->Seen.Baseline == Pair[1]->Seen.Baseline)
      continue;
    if (Pair[0]->Seen.Candidate)
      std::swap(Pair[0], Pair[1]);
    Pair[0]->Successor = Pair[1];
  }
}

/// The text of each value that is a function. The others get none.
std::vector<std::string> nameFunctions(const RunSet &Runs, NameStyle Style,
                                       Workers Threads) {
  std::vector<size_t> Values;
  for (size_t I = 0; I < Runs.Values.size(); ++I)
    if (Runs.Values[I].Kind == ValueKind::Function)
      Values.push_back(I);
  std::vector<StableFunction> Stable(Values.size());
  parallelFor(Threads, Values.size(), [&](size_t I, unsigned) {
    const RunValue &Value = Runs.Values[Values[I]];
    Stable[I] = stableFunction(Value.Name, Value.Object == JitObject);
  });

  std::map<std::string_view, MatchedFunction> Functions;
  std::vector<const MatchedFunction *> OfValue;
  OfValue.reserve(Values.size());
  for (size_t I = 0; I < Values.size(); ++I) {
    const RunValue &Value = Runs.Values[Values[I]];
    // Go has functions called `main.cold`, so an ending is hidden only if the
    // function also goes without it.
    const std::string_view Name =
        Value.Object == JitObject ? Stable[I].Plain : Value.Name;
    const auto [Entry, IsNew] = Functions.try_emplace(Stable[I].Exact);
    MatchedFunction &Function = Entry->second;
    if (IsNew)
      Function = {
          .Loose = Stable[I].Loose, .Name = Name, .Plain = Stable[I].Plain};
    Function.Seen.add(Runs.ValueSides[Values[I]]);
    Function.Plain =
        std::min<std::string_view>(Function.Plain, Stable[I].Plain);
    if (Function.Name != Name)
      Function.Name = Function.Plain;
    OfValue.push_back(&Function);
  }
  findSuccessors(Functions);

  std::vector<std::string_view> Names;
  Names.reserve(OfValue.size());
  for (const MatchedFunction *Function : OfValue)
    Names.push_back(
        (Function->Successor ? Function->Successor : Function)->Name);
  const FunctionNames Shown(Names, Style, Threads);
  std::vector<std::string> Texts(Runs.Values.size());
  for (size_t I = 0; I < Values.size(); ++I)
    Texts[Values[I]] = Shown[Names[I]];
  return Texts;
}

/// A thread is named after its program, as far as the kernel has room.
std::string commandName(const std::string &Recorded, const Matching &Matched) {
  constexpr size_t LongestCommand = 15;
  for (const auto &[Old, New] : Matched.Renamed)
    if (Old.substr(0, LongestCommand) == Recorded)
      return New.substr(0, LongestCommand);
  return Recorded;
}

} // namespace

const std::string &Matching::objectName(const std::string &Recorded) const {
  const auto Found = Renamed.find(Recorded);
  return Found == Renamed.end() ? Recorded : Found->second;
}

Matching matchValues(const RunSet &Runs, NameStyle Style, const Runtime &Run) {
  Matching Matched{.Renamed = findRenamed(Runs)};
  std::map<std::string, ObjectTraits> Objects = findTraits(Runs, Matched);
  const std::vector<std::string> Functions =
      nameFunctions(Runs, Style, Run.Threads);

  const auto TextOf = [&](size_t Index) -> std::string {
    const RunValue &Value = Runs.Values[Index];
    if (Value.Kind == ValueKind::Text)
      return Value.Name;
    if (Value.Kind == ValueKind::Command)
      return commandName(Value.Name, Matched);
    if (Value.Kind == ValueKind::Object)
      return Matched.objectName(Value.Name);

    const std::string &Object = Matched.objectName(Value.Object);
    const ObjectTraits &Traits = Objects[Object];
    if (!Traits.canMatch())
      return "[all of " + Object + "]";
    if (Value.Kind == ValueKind::Source)
      return Value.Name;
    if (Value.Kind == ValueKind::Function)
      return Functions[Index] + Value.Suffix;
    // An address means the same code only in the same build.
    if (Value.Kind == ValueKind::StrippedFunction && !Traits.BuildId.empty())
      return Object + Value.Name.substr(Value.Object.size()) + Value.Suffix;
    return "[unnamed in " + Object + "]";
  };
  Interner<std::string> Texts;
  for (size_t I = 0; I < Runs.Values.size(); ++I)
    Matched.TextOfValue.push_back(Texts(TextOf(I)));
  Matched.Texts = std::move(Texts).take();

  for (const auto &[Name, Traits] : Objects)
    if (!Traits.canMatch())
      Run.Diags.warn(describeMismatch(Name, Traits));
  return Matched;
}

} // namespace llperf
