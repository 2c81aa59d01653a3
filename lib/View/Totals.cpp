#include "View/Totals.h"

namespace llperf {
namespace {

/// One thread's share. Traces that follow each other mostly begin alike, so it
/// keeps a running sum of their costs, and touches an account only where its
/// outermost frame is entered and left. It is owed what the sum grew in
/// between.
class Ledger {
public:
  Ledger() = default;
  Ledger(size_t AccountCount, const Accounts &OfOwnCode,
         const Accounts &OfFrames)
      : OfOwnCode(&OfOwnCode), OfFrames(&OfFrames), Open(AccountCount) {}

  void charge(const Trace &Next) {
    const size_t Shared =
        Next.Group != Group
            ? 0
            : std::ranges::mismatch(Path, Next.Path).in1 - Path.begin();
    leave(Shared);
    Group = Next.Group;
    Path = Next.Path;
    for (const ClassId Frame : Path.frames().subspan(Shared))
      for (const uint32_t Account : (*OfFrames)[Frame.Index])
        if (Open[Account].Frames++ == 0) {
          Open[Account].Entered = Running;
          ++OpenAccounts;
        }
    Running += Next.Cost;
    bool IsCharged = OpenAccounts != 0;
    // Until `finish`, Total holds only what InPath does not.
    if (Next.Own)
      for (const uint32_t Account : (*OfOwnCode)[Next.Own.Index]) {
        AccountCost &Row = rowOf(Group, Account);
        Row.Self += Next.Cost;
        Row.Total += Open[Account].Frames == 0 ? Next.Cost : Weight();
        IsCharged = true;
      }
    if (IsCharged)
      chargeGroup(Group.Index, Next.Cost);
  }

  /// Leaves all but that many frames of the last path.
  void leave(size_t Kept) {
    for (const ClassId Frame : Path.frames().subspan(Kept))
      for (const uint32_t Account : (*OfFrames)[Frame.Index])
        if (--Open[Account].Frames == 0) {
          rowOf(Group, Account).InPath += Running - Open[Account].Entered;
          --OpenAccounts;
        }
  }

  void add(const Ledger &Other) {
    for (const AccountCost &More : Other.Result.Rows) {
      AccountCost &Row = rowOf(More.Group, More.Account);
      Row.Self += More.Self;
      Row.InPath += More.InPath;
      Row.Total += More.Total;
    }
    for (size_t I = 0; I < Other.Result.Charged.size(); ++I)
      chargeGroup(I, Other.Result.Charged[I]);
  }

  Totals finish() && {
    for (AccountCost &Row : Result.Rows)
      Row.Total += Row.InPath;
    return std::move(Result);
  }

private:
  struct AccountState {
    /// The sum before its outermost frame, and how many the last path has.
    Weight Entered;
    uint32_t Frames = 0;
    /// Its row in the group that it was last charged in.
    GroupId Group;
    uint32_t Row = 0;
  };

  AccountCost &rowOf(GroupId In, uint32_t Account) {
    if (Open[Account].Group != In) [[unlikely]]
      findRow(In, Account);
    return Result.Rows[Open[Account].Row];
  }
  [[gnu::noinline]] void findRow(GroupId In, uint32_t Account) {
    Open[Account].Group = In;
    Open[Account].Row = Numbers({In.Index, Account});
    if (Open[Account].Row == Result.Rows.size())
      Result.Rows.push_back({In, Account});
  }
  void chargeGroup(size_t Number, Weight Cost) {
    if (Number >= Result.Charged.size())
      Result.Charged.resize(Number + 1);
    Result.Charged[Number] += Cost;
  }

  Totals Result;
  PairInterner Numbers;
  const Accounts *OfOwnCode = nullptr, *OfFrames = nullptr;
  std::vector<AccountState> Open;
  size_t OpenAccounts = 0;
  GroupId Group;
  Stack<ClassId> Path;
  Weight Running;
};

} // namespace

Accounts separateAccounts(size_t Classes) {
  Accounts Each(Classes);
  for (uint32_t Class = 0; Class < Classes; ++Class)
    Each[Class] = {Class};
  return Each;
}

Totals addUp(const TraceSet &Set, const Accounts &OfOwnCode,
             const Accounts &OfFrames, Workers Threads) {
  size_t Count = 0;
  for (const Accounts *Table : {&OfOwnCode, &OfFrames})
    for (const auto &OfClass : *Table)
      for (const uint32_t Account : OfClass)
        Count = std::max(Count, Account + size_t(1));
  Threads = Threads.atMost(Set.Traces.size() / RowsWorthAThread);
  std::vector<Ledger> Parts(Threads.count());
  parallelRanges(Threads, Set.Traces.size(),
                 [&](unsigned Part, size_t First, size_t End) {
                   Ledger Own(Count, OfOwnCode, OfFrames);
                   for (size_t I = First; I < End; ++I)
                     Own.charge(Set.Traces[I]);
                   Own.leave(0);
                   Parts[Part] = std::move(Own);
                 });
  for (const Ledger &Other : std::span(Parts).subspan(1))
    Parts.front().add(Other);
  return std::move(Parts.front()).finish();
}

} // namespace llperf
