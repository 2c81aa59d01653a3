#include "Report/Plan.h"

#include "Support/Diagnostics.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace llperf {
namespace {

constexpr double DefaultGraphThreshold = 0.5;
/// perf's: system calls and page faults.
constexpr const char *DefaultParent = "^sys_|^do_page_fault";

Field named(std::string_view Name) { return llvm::cantFail(findField(Name)); }

void append(std::vector<Field> &List, const std::vector<Field> &More) {
  for (const Field &Column : More)
    if (!llvm::is_contained(List, Column))
      List.push_back(Column);
}

std::vector<Field> sortFields(const ReportOptions &Options, bool Branches) {
  std::vector<Field> Sort;
  // Columns chosen with --fields take the place of the default keys.
  const bool UseDefaults = Options.Sort.Fields.empty() ? Options.Fields.Extends
                                                       : Options.Sort.Extends;
  if (UseDefaults)
    Sort = llvm::cantFail(parseFields(Branches ? "comm,dso_from,sym_from,sym_to"
                                               : "comm,dso,sym"))
               .Fields;
  append(Sort, Options.Sort.Fields);
  if (!Options.Filters.Parent.empty())
    append(Sort, {named("parent")});
  return Sort;
}

void layOut(ReportPlan &Plan) {
  const ReportOptions &Options = Plan.Options;
  const std::vector<Field> Sort = sortFields(Options, Plan.Wanted.Branches);
  if (Options.Fields.Extends) {
    if (Plan.Children)
      Plan.Order.push_back(named("overhead_children"));
    Plan.Order.push_back(named("overhead"));
    Plan.Columns = Plan.Order;
    if (Options.ShowModes)
      append(Plan.Columns, {named("overhead_sys"), named("overhead_us")});
    if (Options.ShowSamples)
      append(Plan.Columns, {named("samples")});
    if (Options.ShowPeriod)
      append(Plan.Columns, {named("period")});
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

  const bool ChildrenAsked =
      Options.Children.value_or(mentions(Options, "overhead_children"));
  Plan.Wanted.Branches =
      !ForBranches.empty() ||
      (Options.Branches.value_or(true) && ForStacks.empty() && !ChildrenAsked &&
       anyHolds(Data, Events, Recorded::Branches));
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

llvm::Error askForKeys(ReportPlan &Plan, const Profile &Data,
                       std::span<const EventId> Events) {
  Query &Wanted = Plan.Wanted;
  for (const SortKey *Key : Plan.Keys) {
    if (llvm::Error Lack = require(Data, Events, Key->Needs,
                                   "the key " + std::string(Key->Name)))
      return Lack;
    Wanted.Depth = std::max(Wanted.Depth, Key->Depth);
    Wanted.ByCpu |= Key->Needs == Recorded::Cpu;
    Wanted.ByCgroup |= Key->Needs == Recorded::Cgroup;
    if (Key->Needs == Recorded::Time)
      Wanted.TimeQuantum = Plan.Options.TimeQuantum;
  }
  return llvm::Error::success();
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

size_t ReportPlan::keyIndex(const SortKey *Key) const {
  return llvm::find(Keys, Key) - Keys.begin();
}

llvm::Expected<ReportPlan> planReport(const ReportOptions &Options,
                                      const Profile &Data, Diagnostics &Diags) {
  auto Events = selectEvents(Data, Options.Filters.Event);
  if (!Events)
    return Events.takeError();

  ReportPlan Plan{.Options = Options, .Wanted = Options.Selection};
  if (llvm::Error Lack = chooseMode(Plan, Data, *Events, Diags))
    return Lack;
  FilterSettings &Filters = Plan.Options.Filters;
  if (Filters.Parent.empty() &&
      (Filters.OnlyWithParent || mentions(Options, "parent")))
    Filters.Parent = DefaultParent;
  layOut(Plan);

  if (llvm::Error Lack = askForKeys(Plan, Data, *Events))
    return Lack;
  if (llvm::Error Lack = askForFilters(Filters, Data, *Events, Plan.Wanted))
    return Lack;
  askForCallers(Plan);
  return Plan;
}

} // namespace llperf
