#include "Export/FlameStacks.h"

#include "Export/Common.h"
#include "Support/Numbers.h"
#include "Support/Text.h"
#include "View/CallPaths.h"

#include <algorithm>
#include <numeric>

namespace llperf {
namespace {

const char *kindOf(const MappedObject &Object, const Location &Where,
                   bool Named) {
  if (Where.Mode == CpuMode::Kernel || Where.Mode == CpuMode::GuestKernel)
    return "kernel";
  if (Object.Kind == ObjectKind::Jit)
    return "jit";
  return Named ? "user" : "unknown";
}

/// Appends a JSON array, an item at a time.
class JsonArray {
public:
  explicit JsonArray(std::string &Out) : Out(Out) { Out += '['; }
  JsonArray(const JsonArray &) = delete;
  JsonArray &operator=(const JsonArray &) = delete;
  ~JsonArray() { Out += ']'; }

  /// Where to append the next item.
  std::string &next() {
    if (!std::exchange(Empty, false))
      Out += ',';
    return Out;
  }
  void number(int64_t Value) { next() += std::to_string(Value); }
  void name(std::string_view Text) {
    appendJsonString(next(), terminalSafe(Text));
  }

private:
  std::string &Out;
  bool Empty = true;
};

} // namespace

std::vector<uint32_t> FlameStacks::addPositions(const Filter &Samples,
                                                FlameNamer Name) {
  const Profile &Data = Samples.profile();
  const SiteTable &Sites = Samples.sites();
  const uint32_t Nothing = Strings("");
  absl::flat_hash_map<std::tuple<ObjectId, std::string_view, CpuMode>, uint32_t>
      KnownFunctions;
  std::vector<uint32_t> KnownFiles(Data.Strings.size(), Nothing);

  const auto FunctionAt = [&](SiteId Which) {
    const std::string_view Raw = Sites.functionName(Which);
    if (!Sites[Which].Where)
      return Functions(
          {Strings(std::string(Raw)), Nothing, Strings("unknown")});
    const Location &Where = Data.Locations[Sites[Which].Where];
    const auto [Entry, IsNew] =
        KnownFunctions.try_emplace({Where.Object, Raw, Where.Mode});
    if (IsNew) {
      const MappedObject &Object = Data.Objects[Where.Object];
      const FlameName Shown = Name(Object, Raw);
      const bool Named = !Raw.empty() && Where.Reason == Unresolved::No;
      Entry->second = Functions(
          {Strings(Shown.Function.empty() ? bracketed(Shown.Object)
                                          : Shown.Function),
           Strings(Shown.Object), Strings(kindOf(Object, Where, Named))});
    }
    return Entry->second;
  };

  std::vector<uint32_t> PositionOfSite(Sites.size());
  for (size_t I = 0; I < Sites.size(); ++I) {
    const Site &At = Sites[SiteId(I)];
    uint32_t File = Nothing, Line = 0;
    if (At.Source && At.Source->File) {
      uint32_t &Known = KnownFiles[At.Source->File.Index];
      if (Known == Nothing)
        Known = Strings(Data.Strings[At.Source->File]);
      File = Known;
      Line = At.Source->Line;
    }
    PositionOfSite[I] =
        Positions({FunctionAt(SiteId(I)), File, Line, At.Inlined});
  }
  return PositionOfSite;
}

uint32_t FlameStacks::addThreadRoot(const Thread &Task) {
  const uint32_t Nothing = Strings("");
  const uint32_t Named =
      Functions({Strings(Task.Comm), Nothing, Strings("thread")});
  return Nodes.child(PrefixTree::Root, Positions({Named, Nothing, 0, false}));
}

void FlameStacks::add(const Filter &Samples, std::span<const EventId> Events,
                      double Scale, FlameNamer Name, SeriesLabel Label) {
  const Profile &Data = Samples.profile();
  const std::vector<const SampleCount *> Kept = keptSamples(Samples, Events);
  const std::vector<uint32_t> PositionOfSite = addPositions(Samples, Name);
  const CallPaths Paths(Samples, PositionOfSite, Kept);

  struct Source {
    uint32_t Series = 0, Root = 0;
  };
  Interner<std::string> Labels;
  absl::flat_hash_map<std::pair<EventId, ThreadId>, Source> Sources;
  // By root and path.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> Leaves;
  // By series and node. Integers are summed before they are scaled, so that
  // rounding does not depend on the order of samples.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, Weight> Sums;
  for (size_t I = 0; I < Kept.size(); ++I) {
    const SampleKey &Key = Kept[I]->Key;
    const auto [Entry, IsNewSource] =
        Sources.try_emplace({Key.Event, Key.Thread});
    Source &From = Entry->second;
    if (IsNewSource)
      From = {Labels(Label(Key)), ThreadRoots
                                      ? addThreadRoot(Data.Threads[Key.Thread])
                                      : PrefixTree::Root};

    const auto [Leaf, IsNewLeaf] =
        Leaves.try_emplace({From.Root, Paths.pathOf(I)}, From.Root);
    if (IsNewLeaf)
      for (const SiteId Which : Paths.frames(Paths.pathOf(I)))
        Leaf->second = Nodes.child(Leaf->second, PositionOfSite[Which.Index]);
    Sums[{From.Series, Leaf->second}] += Kept[I]->Cost;
  }

  for (const auto &[Where, Sum] : Sums) {
    Cost &Total = Series[Labels[Where.first]][Where.second];
    Total.Samples += Sum.Samples;
    Total.Period += static_cast<double>(Sum.Period) * Scale;
  }
}

std::vector<uint32_t> FlameStacks::usedPositionsInOrder() const {
  std::vector<bool> IsUsed(Positions.size());
  for (uint32_t I = 1; I < Nodes.size(); ++I)
    IsUsed[Nodes.label(I)] = true;
  std::vector<uint32_t> Used;
  for (uint32_t I = 0; I < IsUsed.size(); ++I)
    if (IsUsed[I])
      Used.push_back(I);

  const auto Content = [&](uint32_t Which) {
    const auto &[Named, File, Line, Inlined] = Positions[Which];
    const auto &[Name, Object, Kind] = Functions[Named];
    return std::tie(Strings[Name], Strings[Object], Strings[Kind],
                    Strings[File], Line, Inlined);
  };
  std::sort(Used.begin(), Used.end(),
            [&](uint32_t A, uint32_t B) { return Content(A) < Content(B); });
  return Used;
}

void FlameStacks::appendPositions(std::string &Out,
                                  std::span<const uint32_t> Used) const {
  Interner<uint32_t> UsedFunctions, UsedStrings;
  {
    JsonArray List(Out += "\"positions\":");
    for (const uint32_t Which : Used) {
      const auto &[Named, File, Line, Inlined] = Positions[Which];
      List.number(UsedFunctions(Named));
      List.number(UsedStrings(File));
      List.number(Line);
      List.number(Inlined ? 1 : 0);
    }
  }
  {
    JsonArray List(Out += ",\n\"functions\":");
    for (const uint32_t Which : std::move(UsedFunctions).take()) {
      const auto &[Name, Object, Kind] = Functions[Which];
      for (const uint32_t Text : {Name, Object, Kind})
        List.number(UsedStrings(Text));
    }
  }
  JsonArray List(Out += ",\n\"strings\":");
  for (const uint32_t Which : std::move(UsedStrings).take())
    List.name(Strings[Which]);
}

std::vector<uint32_t>
FlameStacks::appendTree(std::string &Out,
                        std::span<const uint32_t> Used) const {
  std::vector<uint32_t> Rank(Positions.size());
  for (uint32_t I = 0; I < Used.size(); ++I)
    Rank[Used[I]] = I;

  // The callees of node N are Callees[Start[N]] up to Callees[Start[N + 1]].
  std::vector<uint32_t> Start(Nodes.size() + 1);
  for (uint32_t I = 1; I < Nodes.size(); ++I)
    ++Start[Nodes.parent(I)];
  std::partial_sum(Start.begin(), Start.end(), Start.begin());
  std::vector<std::pair<uint32_t, uint32_t>> Callees(Nodes.size() - 1);
  for (uint32_t I = 1; I < Nodes.size(); ++I)
    Callees[--Start[Nodes.parent(I)]] = {Rank[Nodes.label(I)], I};

  struct Level {
    uint32_t Next, End;
  };
  const auto Enter = [&](uint32_t Node) {
    std::sort(Callees.begin() + Start[Node], Callees.begin() + Start[Node + 1]);
    return Level{Start[Node], Start[Node + 1]};
  };

  JsonArray Steps(Out += ",\n\"tree\":");
  std::vector<uint32_t> Numbers(Nodes.size());
  uint32_t Count = 0;
  int64_t Returns = 0;
  for (std::vector<Level> Open{Enter(PrefixTree::Root)}; !Open.empty();) {
    if (Open.back().Next == Open.back().End) {
      Open.pop_back();
      ++Returns;
      continue;
    }
    if (Returns != 0)
      Steps.number(-std::exchange(Returns, 0));
    const auto [Where, Node] = Callees[Open.back().Next++];
    Steps.number(Where);
    Numbers[Node] = ++Count;
    Open.push_back(Enter(Node));
  }
  return Numbers;
}

void FlameStacks::appendSeries(std::string &Out,
                               std::span<const uint32_t> Numbers) const {
  JsonArray All(Out += ",\n\"series\":");
  for (const auto &[Label, Costs] : Series) {
    std::vector<std::pair<uint32_t, const Cost *>> Sorted;
    Sorted.reserve(Costs.size());
    for (const auto &[Node, Total] : Costs)
      Sorted.emplace_back(Numbers[Node], &Total);
    std::sort(Sorted.begin(), Sorted.end());
    {
      JsonArray List(All.next() += "\n{" + Label + ",\"costs\":");
      uint32_t Previous = 0;
      for (const auto &[Node, Total] : Sorted) {
        List.number(Node - std::exchange(Previous, Node));
        List.next() += std::to_string(Total->Samples);
        List.next() += unrounded(Total->Period);
      }
    }
    Out += '}';
  }
}

void FlameStacks::appendJson(std::string &Out) const {
  const std::vector<uint32_t> Used = usedPositionsInOrder();
  appendPositions(Out, Used);
  appendSeries(Out, appendTree(Out, Used));
}

} // namespace llperf
