#include "View/CodeCounts.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <set>

namespace llperf {

std::vector<BinaryShare> rankBinaries(const View &Samples, EventId Event) {
  const Profile &Data = Samples.profile();
  std::vector<uint64_t> ByObject(Data.Objects.size());
  for (const uint32_t Row : Samples.rowsOf(Event))
    if (const SampleCount &Sample = Data.Samples[Row];
        Samples.keeps(Row) && !Data.context(Sample).BranchFrom)
      ByObject[Data.Locations[Sample.Where].Object.Index] +=
          Samples.cost(Row).Samples;
  std::map<std::string, BinaryShare> ByIdentity;
  for (const auto [Number, Object] : llvm::enumerate(Data.Objects))
    if (Object.Kind <= ObjectKind::KernelModule)
      ByIdentity.try_emplace(Object.identity(), BinaryShare{ObjectId(Number)})
          .first->second.Samples += ByObject[Number];
  std::vector<BinaryShare> Ranked;
  llvm::append_range(Ranked, llvm::make_second_range(ByIdentity));
  std::ranges::stable_sort(Ranked, std::greater(), &BinaryShare::Samples);
  return Ranked;
}

CodeCounts countCode(const View &Samples, EventId Event, ObjectId Binary) {
  constexpr LinkAddress Elsewhere = CodeCounts::Elsewhere;
  const Profile &Data = Samples.profile();
  const std::string Identity = Data.Objects[Binary].identity();
  std::vector<bool> IsOwn;
  for (const MappedObject &Object : Data.Objects)
    IsOwn.push_back(Object.identity() == Identity);
  const auto AddressOf = [&](LocationId Which) {
    const Location *Where = Which ? &Data.Locations[Which] : nullptr;
    return Where && IsOwn[Where->Object.Index] && hasAddress(*Where)
               ? Where->Address
               : Elsewhere;
  };

  CodeCounts Counts;
  std::map<InputId, uint64_t> SamplesOfInput;
  std::set<InputId> WithBranches;
  absl::flat_hash_map<uint64_t, uint64_t> Hits;
  absl::flat_hash_map<std::array<uint64_t, 3>, CodeCounts::Branch> Branches;
  /// Each with the row that last counted it, so that recursion counts once.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>,
                      std::pair<uint64_t, std::optional<uint32_t>>>
      Calls;
  for (const uint32_t Row : Samples.rowsOf(Event)) {
    const SampleCount &Sample = Data.Samples[Row];
    const SampleContext &Context = Data.context(Sample);
    const uint64_t Count = Samples.cost(Row).Samples;
    const LinkAddress Here = AddressOf(Sample.Where);
    if (!Samples.keeps(Row))
      continue;
    if (Context.BranchFrom) {
      WithBranches.insert(Context.Input);
      const LinkAddress From = AddressOf(Context.BranchFrom);
      if (From == Elsewhere && Here == Elsewhere)
        continue;
      const CodeCounts::Branch Taken{From, Here, AddressOf(Context.RunEnd)};
      CodeCounts::Branch &Sum =
          Branches
              .try_emplace({From.Value, Here.Value, Taken.RunEnd.Value}, Taken)
              .first->second;
      Sum.Count += Count;
      Counts.BranchRecords += Count;
      Sum.Mispredicted +=
          Context.Branch == Prediction::Mispredicted ? Count : 0;
      continue;
    }
    if (const Location &Where = Data.Locations[Sample.Where];
        IsOwn[Where.Object.Index]) {
      SamplesOfInput[Context.Input] += Count;
      Counts.SamplesOutside +=
          Where.Reason == Unresolved::OutsideSegments ? Count : 0;
    }
    if (Here != Elsewhere)
      Hits[Here.Value] += Count;
    LocationId Inner = Sample.Where;
    for (const LocationId Caller : Sample.Callers) {
      const LocationId Called = std::exchange(Inner, Caller);
      if (AddressOf(Caller) == Elsewhere ||
          !Data.Locations[Caller].IsReturnAddress)
        continue;
      const SymbolId Function = Data.Locations[Called].Function;
      const LinkAddress Callee = Function && AddressOf(Called) != Elsewhere &&
                                         Context.End != StackEnd::MissingCaller
                                     ? Data.Symbols[Function].Start
                                     : Elsewhere;
      auto &[Sum, LastRow] = Calls[{AddressOf(Caller).Value, Callee.Value}];
      Sum += std::exchange(LastRow, Row) == Row ? 0 : Count;
    }
  }

  for (const auto &[Input, Count] : SamplesOfInput) {
    Counts.Samples += Count;
    Counts.SamplesWithoutBranches += WithBranches.contains(Input) ? 0 : Count;
  }
  for (const auto &[Address, Count] : Hits)
    Counts.Hits.push_back({LinkAddress(Address), Count});
  llvm::append_range(Counts.Branches, llvm::make_second_range(Branches));
  for (const auto &[Frames, Sum] : Calls)
    Counts.Calls.push_back(
        {LinkAddress(Frames.first), LinkAddress(Frames.second), Sum.first});
  std::ranges::sort(Counts.Hits, {}, &CodeCounts::Hit::Where);
  std::ranges::sort(Counts.Branches, {}, [](const CodeCounts::Branch &Each) {
    return std::tuple(Each.From, Each.To, Each.RunEnd);
  });
  std::ranges::sort(Counts.Calls, {}, [](const CodeCounts::Call &Each) {
    return std::pair(Each.ReturnAddress, Each.Callee);
  });
  return Counts;
}

} // namespace llperf
