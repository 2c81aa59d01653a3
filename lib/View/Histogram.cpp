#include "View/Histogram.h"

#include "Support/Numbers.h"
#include "Support/ParallelSort.h"
#include "Support/Timings.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace llperf {
namespace {

/// A terminal gets this many rows of a list, and any others above this share.
constexpr size_t RowsBeforeTail = 25;
constexpr double TailPercent = 0.5;

std::vector<Histogram> emptyHistograms(const Profile &Data,
                                       const ReportOptions &Options) {
  std::vector<EventId> Events =
      llvm::cantFail(selectEvents(Data, Options.Filters.Event));
  if (!Options.ShowsEmptyEvents)
    Events = withSamples(Data, std::move(Events));
  const auto LeaderOf = [&](EventId Which) {
    const EventId Leader = Data.Events[Which].GroupLeader;
    return Leader ? Leader : Which;
  };
  const bool HasGroups = llvm::any_of(
      Events, [&](EventId Which) { return LeaderOf(Which) != Which; });

  std::vector<Histogram> Histograms;
  for (const EventId Which : Events) {
    // Asked for outright, a group is made of events that were recorded apart.
    const bool Joins =
        !Histograms.empty() &&
        (HasGroups
             ? Options.Group.value_or(true) &&
                   LeaderOf(Histograms.back().Events.front()) == LeaderOf(Which)
             : Options.Group.value_or(false));
    if (!Joins)
      Histograms.emplace_back();
    Histograms.back().Events.push_back(Which);
  }
  return Histograms;
}

/// Nests, sorts and cuts rows.
class Arranger {
public:
  Arranger(const Report &Result, Workers Threads)
      : Plan(Result.Plan), Threads(Threads) {
    // A key that only breaks ties needs no demangling.
    bool Decides = true;
    for (const Field &Column : Plan.Order) {
      Decides &= Column.Key != nullptr;
      if (Column.Key)
        rankValues(Result.Values[Ranks.size()], Decides);
    }
  }

  void arrange(RowList &List, uint64_t Total, size_t Level) const {
    const bool Nests = Plan.Options.Hierarchy && Level + 1 < Plan.Keys.size();
    if (Nests)
      List.Rows = nest(std::move(List.Rows), Level);
    const double Limit = Plan.Options.PercentLimit.value_or(0);
    std::erase_if(List.Rows,
                  [&](const Row &Line) { return share(Line, Total) < Limit; });
    sort(List.Rows, [&](const Row &A, const Row &B) { return precedes(A, B); });
    if (Plan.Options.CutTail)
      cutTail(List, Total);
    if (Nests)
      for (Row &Line : List.Rows)
        arrange(*Line.Below, Total, Level + 1);
  }

private:
  static double share(const Row &Line, uint64_t Total) {
    return percent(Line.Costs.front().Total.Period, Total);
  }

  /// Rows are large, so it sorts pointers and moves each row once.
  void sort(std::vector<Row> &Rows,
            llvm::function_ref<bool(const Row &, const Row &)> Less) const {
    std::vector<Row *> Order;
    Order.reserve(Rows.size());
    for (Row &Line : Rows)
      Order.push_back(&Line);
    parallelSort(Threads, Order,
                 [&](const Row *A, const Row *B) { return Less(*A, *B); });
    std::vector<Row> Sorted;
    Sorted.reserve(Rows.size());
    for (Row *Line : Order)
      Sorted.push_back(std::move(*Line));
    Rows = std::move(Sorted);
  }

  void rankValues(const std::vector<KeyValue> &Values, bool AsShown) {
    std::vector<std::string> Shown(AsShown ? Values.size() : 0);
    for (size_t I = 0; I < Shown.size(); ++I)
      if (Values[I].namesFunction())
        Shown[I] = demangle(Values[I].Name, Plan.Options.Filters.Names);
    std::vector<uint32_t> Order(Values.size());
    std::iota(Order.begin(), Order.end(), 0);
    parallelSort(Threads, Order, [&](uint32_t A, uint32_t B) {
      return AsShown && Shown[A] != Shown[B] ? Shown[A] < Shown[B]
                                             : Values[A] < Values[B];
    });
    std::vector<uint32_t> &Rank = Ranks.emplace_back(Values.size());
    for (uint32_t I = 0; I < Order.size(); ++I)
      Rank[Order[I]] = I;
  }

  bool precedes(const Row &A, const Row &B) const {
    size_t Key = 0;
    for (const Field &Column : Plan.Order) {
      if (Column.Key) {
        if (Key < A.Values.size() && A.Values[Key] != B.Values[Key])
          return Ranks[Key][A.Values[Key]] < Ranks[Key][B.Values[Key]];
        ++Key;
        continue;
      }
      for (size_t Member = 0; Member < A.Costs.size(); ++Member) {
        const uint64_t OfA = Column.Amount->Read(A.Costs[Member]);
        const uint64_t OfB = Column.Amount->Read(B.Costs[Member]);
        if (OfA != OfB)
          return OfA > OfB;
      }
    }
    return false;
  }

  /// One row for each value of the key at Level, with its rows below it.
  std::vector<Row> nest(std::vector<Row> Rows, size_t Level) const {
    sort(Rows, [&](const Row &A, const Row &B) {
      return A.Values[Level] < B.Values[Level];
    });
    std::vector<Row> Parents;
    for (Row &Line : Rows) {
      if (Parents.empty() ||
          Parents.back().Values[Level] != Line.Values[Level]) {
        Row &Added = Parents.emplace_back();
        Added.Values = Line.Values;
        Added.Values.truncate(Level + 1);
        Added.Costs.resize(Line.Costs.size());
        Added.Below = std::make_unique<RowList>();
      }
      Row &Parent = Parents.back();
      for (size_t Member = 0; Member < Line.Costs.size(); ++Member)
        Parent.Costs[Member] += Line.Costs[Member];
      Parent.Below->Rows.push_back(std::move(Line));
    }
    return Parents;
  }

  static void cutTail(RowList &List, uint64_t Total) {
    size_t Kept = List.Rows.size();
    while (Kept > RowsBeforeTail &&
           share(List.Rows[Kept - 1], Total) < TailPercent)
      --Kept;
    // A line that stood for one row would save nothing.
    if (Kept + 1 == List.Rows.size())
      return;
    for (; List.Rows.size() > Kept; List.Rows.pop_back()) {
      ++List.Omitted.Rows;
      List.Omitted.Period += List.Rows.back().Costs.front().Self.Period;
    }
  }

  const ReportPlan &Plan;
  Workers Threads;
  /// For each key, the place of each value in sorted order.
  std::vector<std::vector<uint32_t>> Ranks;
};

/// Finds the functions that will be printed.
class NameCollector {
public:
  explicit NameCollector(const Report &Result)
      : Result(Result), SeenLabels(Result.Labels.size()) {
    for (const std::vector<KeyValue> &Values : Result.Values)
      SeenValues.emplace_back(Values.size());
    Columns.resize(Result.Values.size());
    for (const Histogram &Counts : Result.Histograms)
      visit(Counts);
    if (Result.Stacks)
      for (const FrameLabel &Label : Result.Labels)
        add(Label.Function, Names);
  }

  std::vector<std::string_view> Names;
  /// For each key, the names in the rows; and for each fork of a call graph,
  /// the first names of its branches.
  std::vector<std::vector<std::string_view>> Columns, Forks;

private:
  static void add(const KeyValue &Value, std::vector<std::string_view> &To) {
    if (Value.namesFunction())
      To.push_back(Value.Name);
  }

  void visit(const CallBranch &Branch) {
    for (const uint32_t Label : Branch.Frames)
      if (!std::exchange(SeenLabels[Label], true))
        add(Result.Labels[Label].Function, Names);
    if (Result.Plan.Options.OmitsHashes && Branch.Branches.size() > 1) {
      Forks.emplace_back();
      for (const CallBranch &Next : Branch.Branches)
        add(Result.Labels[Next.Frames.front()].Function, Forks.back());
    }
    for (const CallBranch &Next : Branch.Branches)
      visit(Next);
  }

  void visit(const RowList &List) {
    for (const Row &Line : List.Rows) {
      for (size_t Key = 0; Key < Line.Values.size(); ++Key)
        if (!std::exchange(SeenValues[Key][Line.Values[Key]], true))
          for (auto *To : {&Names, &Columns[Key]})
            add(Result.Values[Key][Line.Values[Key]], *To);
      if (Line.Calls)
        visit(*Line.Calls);
      if (Line.Below)
        visit(*Line.Below);
    }
  }

  const Report &Result;
  std::vector<std::vector<uint8_t>> SeenValues;
  std::vector<uint8_t> SeenLabels;
};

} // namespace

llvm::Error checkGroupSizes(const Profile &Data, const ReportOptions &Options) {
  size_t Largest = 0;
  for (const Histogram &Counts : emptyHistograms(Data, Options))
    Largest = std::max(Largest, Counts.Events.size());
  return checkFitSideBySide(
      Data, Largest, "part them with --no-group, or choose one with --event");
}

Report buildReport(const ReportPlan &Plan, const View &Samples,
                   Timings &Timers) {
  Report Result{.Plan = Plan,
                .Histograms = emptyHistograms(Samples.profile(), Plan.Options)};
  makeRows(Result, Samples, Timers);

  const Timings::Scope Pass(Timers, "sort");
  const Arranger Rows(Result, Samples.threads());
  for (Histogram &Counts : Result.Histograms)
    Rows.arrange(Counts, Counts.Totals.front().Period, 0);
  NameCollector Printed(Result);
  const NameStyle Style = Plan.Options.Filters.Names;
  const bool OmitsHashes = Plan.Options.OmitsHashes &&
                           Style == NameStyle::Short &&
                           llvm::any_of(Printed.Names, hasRustHash);
  Result.Names =
      FunctionNames(std::move(Printed.Names), Style, Samples.threads());
  if (OmitsHashes) {
    Result.FrameNames.emplace(Result.Names).omitRustHashes(Printed.Forks);
    Result.Names.omitRustHashes(Printed.Columns);
  }
  return Result;
}

} // namespace llperf
