#include "View/Totals.h"

#include "llvm/ADT/STLExtras.h"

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
      : OfOwnCode(&OfOwnCode), OfFrames(&OfFrames), Open(AccountCount) {
    for (const auto &OfClass : OfFrames)
      OnlyAccount.push_back(OfClass.size() == 1 ? OfClass.front() : NoIndex);
  }

  void charge(const Trace &Next) {
    const size_t Shared =
        Next.Group != Group
            ? 0
            : std::ranges::mismatch(Path, Next.Path).in1 - Path.begin();
    leave(Shared);
    Group = Next.Group;
    Path = Next.Path;
    forEachAccount(Shared, [&](uint32_t Account) {
      if (Open[Account].Frames++ == 0) {
        Weight &Owed = stateOf(Account).InPath;
        Owed = Owed - Running;
        ++OpenAccounts;
      }
    });
    Running += Next.Cost;
    bool IsCharged = OpenAccounts != 0;
    // Until `finish`, Total holds only what InPath does not.
    if (Next.Own)
      for (const uint32_t Account : (*OfOwnCode)[Next.Own.Index]) {
        AccountCost &Row = Result.Rows[stateOf(Account).Row];
        Row.Self += Next.Cost;
        Row.Total += Open[Account].Frames == 0 ? Next.Cost : Weight();
        IsCharged = true;
      }
    if (IsCharged)
      chargeGroup(Group.Index, Next.Cost);
  }

  void close() {
    leave(0);
    llvm::for_each(Open, [&](AccountState &State) { settle(State); });
  }

  void add(const Ledger &Other) {
    for (const AccountCost &More : Other.Result.Rows) {
      AccountCost &Row = Result.Rows[rowOf(More.Group, More.Account)];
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
    /// What its row is still owed. While it is open, less the running sum.
    Weight InPath;
    /// How many frames of the last path name it.
    uint32_t Frames = 0;
    /// Its row in the group that it was last charged in.
    GroupId Group;
    uint32_t Row = 0;
  };

  /// Of the last path's frames from First on.
  template <typename Visitor> void forEachAccount(size_t First, Visitor Visit) {
    for (const ClassId Frame : Path.frames().subspan(First))
      if (const uint32_t Only = OnlyAccount[Frame.Index]; Only != NoIndex)
        Visit(Only);
      else
        llvm::for_each((*OfFrames)[Frame.Index], Visit);
  }
  /// Leaves all but that many frames of the last path.
  void leave(size_t Kept) {
    forEachAccount(Kept, [&](uint32_t Account) {
      if (--Open[Account].Frames == 0) {
        Open[Account].InPath += Running;
        --OpenAccounts;
      }
    });
  }
  void settle(AccountState &State) {
    if (State.Group)
      Result.Rows[State.Row].InPath += std::exchange(State.InPath, {});
  }
  AccountState &stateOf(uint32_t Account) {
    AccountState &State = Open[Account];
    if (State.Group != Group) [[unlikely]] {
      settle(State);
      State.Group = Group;
      State.Row = rowOf(Group, Account);
    }
    return State;
  }
  [[gnu::noinline]] uint32_t rowOf(GroupId In, uint32_t Account) {
    const uint32_t Row = Numbers({In.Index, Account});
    if (Row == Result.Rows.size())
      Result.Rows.push_back({In, Account});
    return Row;
  }
  void chargeGroup(size_t Number, Weight Cost) {
    if (Number >= Result.Charged.size())
      Result.Charged.resize(Number + 1);
    Result.Charged[Number] += Cost;
  }

  Totals Result;
  PairInterner Numbers;
  const Accounts *OfOwnCode = nullptr, *OfFrames = nullptr;
  /// By class. A smaller table than OfFrames, for the usual case.
  std::vector<uint32_t> OnlyAccount;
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
                   Own.close();
                   Parts[Part] = std::move(Own);
                 });
  for (const Ledger &Other : std::span(Parts).subspan(1))
    Parts.front().add(Other);
  return std::move(Parts.front()).finish();
}

} // namespace llperf
