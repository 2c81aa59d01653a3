#include "Annotate/Annotation.h"

#include "Support/Numbers.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

/// What a location's samples are charged to.
struct Account {
  Annotation *Function;
  Instruction *Row;
};

/// Lays out one subject's instructions and lines, with no costs yet.
class Layout {
public:
  Layout(const Profile &Data, const Subject &Wanted, size_t Events,
         Annotation &Result)
      : Data(Data), Wanted(Wanted), Nothing(Events), Result(Result) {
    const Symbol &Host = Data.Symbols[Wanted.Hosts.front()];
    Result.IsInlined = static_cast<bool>(Wanted.InlinedName);
    Result.Name = Data.Strings[Result.IsInlined
                                   ? Wanted.InlinedName
                                   : Data.Code[Host.Code].Parts.front().Name];
    Result.Object = Host.Object;
    Result.Spent = Nothing;
    Result.Inclusive.resize(Events);
  }

  /// Adds a listing for Part, and an account for each of Places that is in it.
  void add(const FunctionCode &Code, const CodePart &Part, Listing Rows,
           std::span<const LocationId> Places,
           std::vector<llvm::SmallVector<Account, 1>> &Accounts) {
    std::vector<std::pair<LocationId, LinkAddress>> Charged;
    const size_t DecodedRows = Rows.Instructions.size();
    for (const LocationId Which : Places)
      if (const Location &Where = Data.Locations[Which];
          insideAddress(Where) - Part.Start < Part.Size)
        Charged.emplace_back(Which,
                             rowFor(Where, Rows.Instructions, DecodedRows));
    const auto IsBefore = [](const Instruction &A, const Instruction &B) {
      return A.Address < B.Address;
    };
    if (Rows.Instructions.size() != DecodedRows) {
      llvm::stable_sort(Rows.Instructions, IsBefore);
      Rows.Instructions.erase(
          llvm::unique(Rows.Instructions, std::not_fn(IsBefore)),
          Rows.Instructions.end());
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
        Accounts[Which.Index].push_back({&Result, &Kept.Instructions[*Row]});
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
  const Costs Nothing;
  Annotation &Result;
  absl::flat_hash_map<std::tuple<SourceLineId, StringId, SourceId, uint32_t>,
                      SourceLineId>
      Known;
};

/// Charges samples to instructions, lines and functions.
class Ledger {
public:
  Ledger(const Filter &Samples, Annotations &Result)
      : Samples(Samples), Data(Samples.profile()), Result(Result),
        Accounts(Data.Locations.size()) {}

  void layOut(std::span<const Subject> Subjects,
              const AnnotationOptions &Options) {
    std::vector<std::vector<LocationId>> Places(Data.Code.size());
    for (size_t I = 0; I < Data.Locations.size(); ++I)
      if (const SymbolId Function = Data.Locations[I].Function;
          Function && Data.Symbols[Function].Code)
        Places[Data.Symbols[Function].Code.Index].emplace_back(I);
    std::vector<Disassembler> Decoders;
    while (Decoders.size() < Options.Threads.count())
      Decoders.emplace_back(Options.IntelSyntax);
    Result.Functions.resize(Subjects.size());
    for (const auto &[Wanted, Function] :
         llvm::zip(Subjects, Result.Functions)) {
      Layout Rows(Data, Wanted, Result.Events.size(), Function);
      for (const SymbolId Host : Wanted.Hosts) {
        const CodeId Which = Data.Symbols[Host].Code;
        const FunctionCode &Code = Data.Code[Which];
        for (const CodePart &Part : Code.Parts)
          Rows.add(Code, Part,
                   disassemble(Data, Code, Part, Decoders, Options.Names,
                               Options.Threads),
                   Places[Which.Index], Accounts);
      }
    }
  }

  void count() {
    NearestCharged.reserve(Data.Stacks.size());
    for (const StackNode &Node : Data.Stacks)
      NearestCharged.push_back(Accounts[Node.Where.Index].empty()
                                   ? nearestCharged(Node.Caller)
                                   : StackId(NearestCharged.size()));
    // Every event of a group repeats the same branch records.
    const auto BranchEvent = llvm::find_if(Result.Events, [&](EventId Which) {
      return Data.Events[Which].HasBranches;
    });
    for (const SampleCount &Sample : Data.Samples) {
      const auto Column = llvm::find(Result.Events, Sample.Key.Event);
      if (Column == Result.Events.end())
        continue;
      if (!Sample.Key.BranchFrom)
        countSample(Sample, Column - Result.Events.begin());
      else if (Column == BranchEvent && Samples.keeps(Sample.Key))
        countBranch(Sample);
    }
  }

private:
  StackId nearestCharged(StackId Node) const {
    return Node ? NearestCharged[Node.Index] : Node;
  }

  void countBranch(const SampleCount &Branch) {
    for (const Account &Charged : Accounts[Branch.Key.BranchFrom.Index]) {
      Charged.Row->Taken += Branch.Cost.Samples;
      if (Branch.Key.Branch == Prediction::Mispredicted)
        Charged.Row->Mispredicted += Branch.Cost.Samples;
    }
  }

  void countSample(const SampleCount &Sample, size_t Column) {
    Result.Totals[Column] += Sample.Cost;
    if (!Samples.keepsContext(Sample.Key))
      return;
    countLatency(Sample, Column);
    if (Samples.keeps(Sample.Key))
      collect(Sample.Key.Where, Column, &Cost::Self);
    for (StackId Node = Sample.Key.Stack;
         Node && (Node = nearestCharged(Data.Stacks[Node].Caller));)
      collect(Data.Stacks[Node].Where, Column, &Cost::Calls);
    addToSums(Sample.Cost);
  }

  void countLatency(const SampleCount &Sample, size_t Column) {
    const uint64_t Latency = Data.access(Sample.Key).Latency;
    if (Latency == 0 || !Samples.keeps(Sample.Key))
      return;
    collect(Sample.Key.Where, Column, &Cost::Latency);
    addToSums({Sample.Cost.Samples, Latency * Sample.Cost.Samples});
  }

  void addToSums(Weight Amount) {
    llvm::sort(Sums);
    Sums.erase(llvm::unique(Sums), Sums.end());
    for (Weight *Sum : Sums)
      *Sum += Amount;
    Sums.clear();
  }

  void collect(LocationId Where, size_t Column, Weight Cost::*Kind) {
    for (const auto &[Function, Row] : Accounts[Where.Index]) {
      if (Kind != &Cost::Latency)
        Sums.push_back(&Function->Inclusive[Column]);
      for (Costs *Spent :
           {&Function->Spent, &Row->Spent, &Function->Lines[Row->Line].Own})
        Sums.push_back(&((*Spent)[Column].*Kind));
      for (SourceLineId Line = Row->Line; Line;
           Line = Function->Lines[Line].Caller)
        Sums.push_back(&(Function->Lines[Line].Spent[Column].*Kind));
    }
  }

  const Filter &Samples;
  const Profile &Data;
  Annotations &Result;
  /// By location.
  std::vector<llvm::SmallVector<Account, 1>> Accounts;
  /// By stack: itself or its nearest caller that has an account.
  std::vector<StackId> NearestCharged;
  /// What the current sample adds to. Recursion repeats some.
  std::vector<Weight *> Sums;
};

} // namespace

Annotations annotate(const Filter &Samples, std::span<const EventId> Events,
                     std::span<const Subject> Subjects,
                     const AnnotationOptions &Options) {
  Annotations Result{{Events.begin(), Events.end()},
                     std::vector<Weight>(Events.size()),
                     Options.Names};
  Ledger Counts(Samples, Result);
  Counts.layOut(Subjects, Options);
  Counts.count();

  for (Annotation &Function : Result.Functions)
    for (const auto &[Own, Whole] : llvm::zip(Function.Spent, Result.Totals))
      Function.Share =
          std::max(Function.Share, percent(Own.Self.Period, Whole.Period));
  std::erase_if(Result.Functions, [&](const Annotation &Function) {
    return Function.Share < Options.PercentLimit;
  });
  llvm::stable_sort(Result.Functions,
                    [&](const Annotation &A, const Annotation &B) {
                      return A.Share > B.Share;
                    });
  for (Annotation &Function : Result.Functions)
    for (Listing &Rows : Function.Listings)
      if (Rows.HasKnownFlow)
        Rows.Loops = findLoops(Rows);
  return Result;
}

} // namespace llperf
