#include "View/Plan.h"

#include "View/RecordedKeys.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

constexpr double DefaultGraphThreshold = 0.5;

void append(std::vector<Field> &List, const std::vector<Field> &More) {
  for (const Field &Column : More)
    if (!llvm::is_contained(List, Column))
      List.push_back(Column);
}

/// perf's, less the keys that the events cannot supply.
std::vector<Field> defaultKeys(const ReportPlan &Plan, const Profile &Data,
                               std::span<const EventId> Events) {
  const ReportOptions &Options = Plan.Options;
  const bool AllTraced = llvm::all_of(Events, [&](EventId Which) {
    return Data.Events[Which].IsTracking || !Data.Events[Which].Fields.empty();
  });
  const char *Names = "comm,dso,sym";
  if (Plan.Wanted.Branches)
    Names = "comm,dso_from,sym_from,sym_to";
  else if (Options.MemoryMode)
    Names = "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked";
  else if (AllTraced && anyHolds(Data, Events, Recorded::Payloads))
    Names = Options.RawFields ? "trace_fields" : "trace";
  ReportOptions Defaults{.Sort = llvm::cantFail(parseFields(Names)),
                         .RawFields = Options.RawFields};
  std::vector<Field> Keys =
      llvm::expectedToOptional(withTraceKeys(Defaults, Data, Events))
          .value_or(ReportOptions())
          .Sort.Fields;
  std::erase_if(Keys, [&](const Field &Column) {
    return !anyHolds(Data, Events, Column.Key->Needs);
  });
  return Keys;
}

void layOut(ReportPlan &Plan, const std::vector<Field> &Defaults) {
  const ReportOptions &Options = Plan.Options;
  // Columns chosen with --fields take the place of the default keys.
  const bool UseDefaults = Options.Sort.Fields.empty() ? Options.Fields.Extends
                                                       : Options.Sort.Extends;
  std::vector<Field> Sort = UseDefaults ? Defaults : std::vector<Field>();
  append(Sort, Options.Sort.Fields);
  if (!Options.Filters.Parent.empty())
    append(Sort, {findField("parent")});

  if (Options.Fields.Extends) {
    if (Plan.Children)
      Plan.Order.push_back(findField("overhead_children"));
    Plan.Order.push_back(findField("overhead"));
    Plan.Columns = Plan.Order;
    if (Options.ShowModes)
      append(Plan.Columns,
             {findField("overhead_sys"), findField("overhead_us")});
    if (Options.ShowSamples)
      append(Plan.Columns, {findField("samples")});
    if (Options.ShowPeriod)
      append(Plan.Columns, {findField("period")});
    // A measure given as a sort key decides before the overhead does.
    if (!Sort.empty() && Sort.front().Amount)
      Plan.Order.clear();
  }
  append(Plan.Columns, Options.Fields.Fields);
  append(Plan.Columns, Sort);
  append(Plan.Order, Sort);
  append(Plan.Order, Plan.Columns);
  for (const Field &Column : Plan.Order)
    if (Column.Key)
      Plan.Keys.push_back(Column.Key);
}

/// Whether something is asked for that samples have and branches do not.
bool asksOfSamples(const ReportOptions &Options) {
  return Options.MemoryMode || !Options.Filters.WeighBy.empty() ||
         !Options.Filters.Tests.empty() ||
         llvm::any_of(std::array{Recorded::DataAddress, Recorded::DataSource,
                                 Recorded::Latency, Recorded::Payloads},
                      [&](Recorded What) {
                        return !firstAskingFor(What, Options).empty();
                      });
}

/// Chooses between stacks, branches and plain samples.
llvm::Error chooseMode(ReportPlan &Plan, const Profile &Data,
                       std::span<const EventId> Events, Diagnostics &Diags) {
  const ReportOptions &Options = Plan.Options;
  const std::string ForStacks = firstAskingFor(Recorded::Stacks, Options);
  const std::string ForBranches = firstAskingFor(Recorded::Branches, Options);
  if (!ForStacks.empty())
    if (llvm::Error Lack = require(Data, Events, Recorded::Stacks, ForStacks))
      return Lack;
  if (!ForBranches.empty())
    if (auto Lack = require(Data, Events, Recorded::Branches, ForBranches))
      return Lack;
  if (Options.MemoryMode)
    if (auto Lack = require(Data, Events, Recorded::DataAddress, "--mem-mode"))
      return Lack;

  const bool ChildrenAsked =
      Options.Children.value_or(mentions(Options, "overhead_children"));
  Plan.Wanted.Branches = !ForBranches.empty() ||
                         (Options.Branches.value_or(!asksOfSamples(Options)) &&
                          ForStacks.empty() && !ChildrenAsked &&
                          anyHolds(Data, Events, Recorded::Branches));
  if (Plan.Wanted.Branches && ForBranches.empty())
    if (const auto Plain =
            llvm::find_if(Events,
                          [&](EventId Which) {
                            return Data.Events[Which].RecordedSamples != 0 &&
                                   !Data.Events[Which].HasBranches;
                          });
        Plain != Events.end())
      Diags.warn(
          "branch records are shown, and " + Data.Events[*Plain].Name +
          " has none; add --no-branch-stack to see the samples of every event");
  const bool HasStacks = anyHolds(Data, Events, Recorded::Stacks);
  if (ChildrenAsked && !HasStacks)
    Diags.warn(describeLack(Data, Recorded::Stacks, "--children"));
  if (!HasStacks || Plan.Wanted.Branches)
    return llvm::Error::success();

  Plan.Children = !Options.Hierarchy &&
                  (ChildrenAsked ||
                   (Options.Children.value_or(true) && Options.Fields.Extends));
  Plan.CallGraphs = Options.Graph.Type != GraphType::None;
  Plan.ChainOrder = Options.Graph.Order.value_or(
      Plan.Children ? GraphOrder::Caller : GraphOrder::Callee);
  Plan.GraphThreshold = Options.Graph.Threshold.value_or(
      std::max(Options.PercentLimit.value_or(0), DefaultGraphThreshold));
  return llvm::Error::success();
}

void askForKeys(ReportPlan &Plan) {
  Query &Wanted = Plan.Wanted;
  const FilterSettings &Filters = Plan.Options.Filters;
  Wanted.ByThreadAndObject = !Filters.Comms.empty() || !Filters.Pids.empty() ||
                             !Filters.Tids.empty() || !Filters.Objects.empty();
  Wanted.ByTask = false;
  for (const KeyPtr &Key : Plan.Keys) {
    Key->ask(Wanted);
    if (Key->Needs == Recorded::Time)
      Wanted.TimeQuantum = Plan.Options.TimeQuantum;
  }
}

void askForCallers(ReportPlan &Plan) {
  Query &Wanted = Plan.Wanted;
  // Totals by thread or object need stacks, but no names in them.
  Wanted.Stacks |= Plan.Children;
  if (Plan.CallGraphs || (Plan.Children && Wanted.Depth > Detail::Objects))
    askForStacks(Plan.Options.Filters, Wanted);
  if (Plan.CallGraphs && Plan.Options.Graph.Key != GraphKey::Function)
    Wanted.Depth = std::max(Wanted.Depth, Detail::Lines);
}

} // namespace

size_t ReportPlan::keyIndex(const KeyPtr &Key) const {
  return llvm::find(Keys, Key) - Keys.begin();
}

llvm::Expected<ReportPlan> planReport(const ReportOptions &Options,
                                      const Profile &Data, Diagnostics &Diags) {
  auto Events = selectEvents(Data, Options.Filters.Event);
  if (!Events)
    return Events.takeError();

  for (const FieldList *List : {&Options.Sort, &Options.Fields})
    for (const Field &Column : List->Fields)
      if (Column.Key)
        if (llvm::Error Lack = requireKey(*Column.Key, Data, *Events))
          return Lack;

  ReportPlan Plan{.Options = Options, .Wanted = Options.Selection};
  if (llvm::Error Lack = chooseMode(Plan, Data, *Events, Diags))
    return Lack;
  FilterSettings &Filters = Plan.Options.Filters;
  Filters = withDefaultParent(Options);
  layOut(Plan, defaultKeys(Plan, Data, *Events));

  askForKeys(Plan);
  if (Options.MemoryMode && Filters.WeighBy.empty() &&
      anyHolds(Data, *Events, Recorded::Latency))
    Filters.WeighBy = LatencyName;
  if (llvm::Error Lack = askForFilters(Filters, Data, *Events, Plan.Wanted))
    return Lack;
  askForCallers(Plan);
  return Plan;
}

} // namespace llperf
