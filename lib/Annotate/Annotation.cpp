#include "Annotate/Annotation.h"

#include "Support/Numbers.h"
#include "View/Totals.h"

#include "absl/container/flat_hash_set.h"

namespace llperf {
namespace {

/// What a location's samples are charged to.
struct Place {
  Annotation *Function;
  Instruction *Row;
};

/// By location.
using ChargeTable = std::vector<llvm::SmallVector<Place, 1>>;

using NameSet = absl::flat_hash_set<std::string_view>;

/// The inlined functions that the view takes out of stacks.
NameSet hiddenInlines(const View &Samples) {
  const SiteTable &Sites = Samples.sites();
  NameSet Names;
  for (size_t I = 0; I < Samples.profile().Locations.size(); ++I) {
    const std::span<const SiteId> Shown = Sites.frames(LocationId(I)),
                                  All = Sites.allFrames(LocationId(I));
    if (All.size() == Shown.size())
      continue;
    for (const SiteId Which : All)
      if (Sites[Which].Inlined && !llvm::is_contained(Shown, Which))
        Names.insert(Sites.functionName(Which));
  }
  return Names;
}

/// Lays out one subject's instructions and lines, with no costs yet.
class Layout {
public:
  Layout(const Profile &Data, const Subject &Wanted, const NameSet &Hidden,
         size_t Events, Annotation &Result)
      : Data(Data), Wanted(Wanted), Hidden(Hidden), Nothing(Events),
        Result(Result) {
    const Symbol &Host = Data.Symbols[Wanted.Hosts.front()];
    Result.IsInlined = static_cast<bool>(Wanted.InlinedName);
    Result.Name = Data.Strings[Result.IsInlined
                                   ? Wanted.InlinedName
                                   : Data.Code[Host.Code].Parts.front().Name];
    Result.Object = Wanted.Object;
    Result.Spent = Nothing;
    Result.Inclusive.resize(Events);
  }

  /// Adds a listing for Part, and a place for each of Locations that is in it.
  void add(const FunctionCode &Code, const CodePart &Part, Listing Rows,
           std::span<const LocationId> Locations, ChargeTable &Charges) {
    std::vector<std::pair<LocationId, LinkAddress>> Charged;
    const size_t DecodedRows = Rows.Instructions.size();
    for (const LocationId Which : Locations)
      if (const Location &Where = Data.Locations[Which];
          insideAddress(Where) - Part.Start < Part.Size)
        Charged.emplace_back(Which,
                             rowFor(Where, Rows.Instructions, DecodedRows));
    if (Rows.Instructions.size() != DecodedRows) {
      std::ranges::stable_sort(Rows.Instructions, {}, &Instruction::Address);
      const auto Repeats =
          std::ranges::unique(Rows.Instructions, {}, &Instruction::Address);
      Rows.Instructions.erase(Repeats.begin(), Repeats.end());
    }

    const std::vector<SourceLineId> Lines = addLines(Code);
    for (Instruction &Row : Rows.Instructions) {
      const CodeLineId Source = lineAt(Code, Row.Address);
      Row.Line = Source             ? Lines[Source.Index]
                 : Result.IsInlined ? SourceLineId()
                                    : addLine({}, {});
      Row.Spent = Nothing;
    }
    std::erase_if(Rows.Instructions,
                  [](const Instruction &Row) { return !Row.Line; });
    if (Rows.Instructions.empty())
      return;
    Listing &Kept = Result.Listings.emplace_back(std::move(Rows));
    for (const auto &[Which, Address] : Charged)
      if (const std::optional<size_t> Row = Kept.find(Address))
        Charges[Which.Index].push_back({&Result, &Kept.Instructions[*Row]});
  }

private:
  /// The address of the row for Where, which is appended if there is none.
  static LinkAddress rowFor(const Location &Where,
                            std::vector<Instruction> &Rows,
                            size_t DecodedRows) {
    const LinkAddress Inside = insideAddress(Where);
    const auto After = std::partition_point(
        Rows.begin(), Rows.begin() + static_cast<ptrdiff_t>(DecodedRows),
        [&](const Instruction &Row) { return Row.Address <= Inside; });
    const bool IsDecoded =
        After != Rows.begin() && Inside - After[-1].Address < After[-1].Size;
    if (IsDecoded && (Where.IsReturnAddress || After[-1].Address == Inside))
      return After[-1].Address;
    Rows.push_back(
        {.Address = Inside,
         .Text = IsDecoded ? "(inside the instruction above)" : "(no code)"});
    return Inside;
  }

  /// Nothing for the lines that are outside an inlined subject.
  std::vector<SourceLineId> addLines(const FunctionCode &Code) {
    std::vector<SourceLineId> Lines;
    for (const CodeLine &Source : Code.Lines) {
      const SourceLineId Caller =
          Source.Caller ? Lines[Source.Caller.Index] : SourceLineId();
      const bool IsInside =
          Caller || !Result.IsInlined ||
          (Source.Caller && Source.Function == Wanted.InlinedName);
      if (Caller && Source.Function &&
          Hidden.contains(Data.Strings[Source.Function]))
        Lines.push_back(Caller);
      else
        Lines.push_back(IsInside ? addLine(Caller, Source) : SourceLineId());
    }
    return Lines;
  }

  SourceLineId addLine(SourceLineId Caller, const CodeLine &Source) {
    const StringId Function = Caller ? Source.Function : StringId();
    const auto [Slot, IsNew] = Known.try_emplace(
        {Caller, Function, Source.File, Source.Line}, Result.Lines.size());
    if (IsNew)
      Result.Lines.push_back(
          {Caller, Function, Source.File, Source.Line, Nothing, Nothing});
    return Slot->second;
  }

  const Profile &Data;
  const Subject &Wanted;
  const NameSet &Hidden;
  const Costs Nothing;
  Annotation &Result;
  absl::flat_hash_map<std::tuple<SourceLineId, StringId, SourceId, uint32_t>,
                      SourceLineId>
      Known;
};

ChargeTable layOut(const View &Samples, std::span<const Subject> Subjects,
                   const AnnotationOptions &Options, Annotations &Result) {
  const Profile &Data = Samples.profile();
  ChargeTable Charges(Data.Locations.size());
  std::vector<std::vector<LocationId>> Places(Data.Code.size());
  for (size_t I = 0; I < Data.Locations.size(); ++I)
    if (const SymbolId Function = Data.Locations[I].Function;
        Function && Data.Symbols[Function].Code)
      Places[Data.Symbols[Function].Code.Index].emplace_back(I);
  std::vector<Disassembler> Decoders;
  while (Decoders.size() < Samples.threads().count())
    Decoders.emplace_back(Options.IntelSyntax);
  const NameSet Hidden = hiddenInlines(Samples);
  Result.Functions.resize(Subjects.size());
  for (const auto &[Wanted, Function] : llvm::zip(Subjects, Result.Functions)) {
    Layout Rows(Data, Wanted, Hidden, Result.Events.size(), Function);
    for (const SymbolId Host : Wanted.Hosts) {
      const CodeId Which = Data.Symbols[Host].Code;
      const FunctionCode &Code = Data.Code[Which];
      for (const CodePart &Part : Code.Parts)
        Rows.add(Code, Part,
                 disassemble(Data, Code, Part, Decoders, Options.Names,
                             Samples.threads()),
                 Places[Which.Index], Charges);
    }
  }
  return Charges;
}

/// Has the view's samples charged to instructions, lines and functions.
void chargeSamples(const View &Samples, const ChargeTable &Charges,
                   Annotations &Result) {
  const Profile &Data = Samples.profile();
  // A group is a column, and the latency of its samples.
  Interner<std::pair<uint32_t, uint64_t>> Groups;
  Grouping How{Samples.groupByEvent(Result.Events),
               {},
               Grouping::Frames::Callers,
               /*ForCallers=*/true};
  for (const auto &[Group, Context] :
       llvm::zip(How.GroupOfContext, Data.Contexts))
    Group = Group == NoIndex || Context.BranchFrom
                ? NoIndex
                : Groups({Group, Data.access(Context).Latency});

  Interner<Costs *> Sums;
  Accounts OfLocation;
  std::vector<uint32_t> ClassOfLocation(Charges.size(), NoIndex);
  for (uint32_t I = 0; I < Charges.size(); ++I) {
    if (Charges[I].empty() || !Samples.keepsCode(SiteId(I)))
      continue;
    ClassOfLocation[I] = OfLocation.size();
    auto &Own = OfLocation.emplace_back();
    for (const auto &[Function, Row] : Charges[I]) {
      Own.append({Sums(&Function->Spent), Sums(&Row->Spent),
                  Sums(&Function->Lines[Row->Line].Own)});
      for (SourceLineId Line = Row->Line; Line;
           Line = Function->Lines[Line].Caller)
        Own.push_back(Sums(&Function->Lines[Line].Spent));
    }
    llvm::sort(Own);
    Own.erase(llvm::unique(Own), Own.end());
  }
  How.ClassOfSite = Samples.sites().map(/*ByAddress=*/true, [&](SiteId Which) {
    const LocationId Where = Samples.sites()[Which].Where;
    return Where ? ClassOfLocation[Where.Index] : NoIndex;
  });

  absl::flat_hash_map<const Costs *, Annotation *> Functions;
  for (Annotation &Function : Result.Functions)
    Functions[&Function.Spent] = &Function;
  for (const AccountCost &Sum :
       addUp(Samples.trace(How), OfLocation, OfLocation, Samples.threads())
           .Rows) {
    const auto [Column, Latency] = Groups[Sum.Group.Index];
    Cost &Spent = (*Sums[Sum.Account])[Column];
    Spent.Self += Sum.Self;
    Spent.Calls += Sum.InPath;
    if (Latency != 0)
      Spent.Latency += {Sum.Self.Samples, Latency * Sum.Self.Samples};
    if (const auto Whole = Functions.find(Sums[Sum.Account]);
        Whole != Functions.end())
      Whole->second->Inclusive[Column] += Sum.Total;
  }
}

void chargeBranches(const View &Samples, const ChargeTable &Charges,
                    std::span<const EventId> Events) {
  const Profile &Data = Samples.profile();
  // Every event of a group repeats the same branch records.
  const auto Event = llvm::find_if(
      Events, [&](EventId Which) { return Data.Events[Which].HasBranches; });
  for (const auto [Number, Context] : llvm::enumerate(Data.Contexts)) {
    if (!Context.BranchFrom || Event == Events.end() || Context.Event != *Event)
      continue;
    const uint64_t Taken = Samples.costs(ContextId(Number)).Kept.Samples;
    for (const Place &Charged : Charges[Context.BranchFrom.Index]) {
      Charged.Row->Taken += Taken;
      if (Context.Branch == Prediction::Mispredicted)
        Charged.Row->Mispredicted += Taken;
    }
  }
}

} // namespace

llvm::Error askForAnnotation(const FilterSettings &Filters,
                             const Profile &Headers, bool Calls, bool Branches,
                             Query &Wanted) {
  std::vector<EventId> Events;
  if (llvm::Error Lack = selectEvents(Headers, Filters.Event).moveInto(Events))
    return Lack;
  // Only the functions that are shown need their debug information.
  Wanted.Depth = Detail::Symbols;
  Wanted.ExpectsCode = true;
  Wanted.Stacks = Calls && anyHolds(Headers, Events, Recorded::Stacks);
  Wanted.ByTask = Wanted.MissingCallers = false;
  Wanted.Branches = Wanted.SamplesToo =
      Branches && anyHolds(Headers, Events, Recorded::Branches);
  Wanted.Accesses.Latency = anyHolds(Headers, Events, Recorded::Latency);
  return askForFilters(Filters, Headers, Events, Wanted);
}

Annotations annotate(const View &Samples, std::span<const EventId> Events,
                     std::span<const Subject> Subjects,
                     const AnnotationOptions &Options) {
  Annotations Result{{Events.begin(), Events.end()}, {}, Options.Names};
  for (const EventId Event : Events)
    Result.Totals.push_back(Samples.whole(Event));
  const ChargeTable Charges = layOut(Samples, Subjects, Options, Result);
  chargeSamples(Samples, Charges, Result);
  chargeBranches(Samples, Charges, Events);

  // A wait is always under a call.
  for (Annotation &Function : Result.Functions)
    for (const auto &[Event, Own, Inclusive, Whole] :
         llvm::zip(Events, Function.Spent, Function.Inclusive, Result.Totals)) {
      const bool HasWaits =
          Samples.profile().Events[Event].Measured != TimeMeasure::None;
      Function.Share = std::max(
          Function.Share,
          percent((HasWaits ? Inclusive : Own.Self).Period, Whole.Period));
    }
  std::erase_if(Result.Functions, [&](const Annotation &Function) {
    return Function.Share < Options.PercentLimit;
  });
  std::ranges::stable_sort(Result.Functions, std::greater(),
                           &Annotation::Share);
  for (Annotation &Function : Result.Functions)
    for (Listing &Rows : Function.Listings)
      if (Rows.HasKnownFlow)
        Rows.Loops = findLoops(Rows);
  return Result;
}

} // namespace llperf
