#include "View/Totals.h"

namespace llperf {
namespace {

/// One thread's share.
class Ledger {
public:
  explicit Ledger(size_t AccountCount) : Recent(AccountCount) {}

  void charge(const Trace &Next, const Accounts &OfOwnCode,
              const Accounts &OfFrames) {
    // Until `finish`, Total holds only what InPath does not.
    const uint32_t InPath = Visit += 2, IsOwn = InPath + 1;
    bool IsCharged = false;
    for (const ClassId Frame : Next.Path)
      for (const uint32_t Account : OfFrames[Frame.Index])
        if (std::exchange(Recent[Account].Visit, InPath) != InPath) {
          rowOf(Next.Group, Account).InPath += Next.Cost;
          IsCharged = true;
        }
    if (Next.Own)
      for (const uint32_t Account : OfOwnCode[Next.Own.Index]) {
        const uint32_t Last = std::exchange(Recent[Account].Visit, IsOwn);
        AccountCost &Row = rowOf(Next.Group, Account);
        Row.Self += Last != IsOwn ? Next.Cost : Weight();
        Row.Total += Last < InPath ? Next.Cost : Weight();
        IsCharged = true;
      }
    if (IsCharged)
      chargeGroup(Next.Group.Index, Next.Cost);
  }

  void add(const Ledger &Other) {
    for (const AccountCost &More : Other.Result.Rows) {
      AccountCost &Row = rowOf(More.Group, More.Account);
      Row.Self += More.Self;
      Row.InPath += More.InPath;
      Row.Total += More.Total;
    }
    for (size_t Group = 0; Group < Other.Result.Charged.size(); ++Group)
      chargeGroup(Group, Other.Result.Charged[Group]);
  }

  Totals finish() && {
    for (AccountCost &Row : Result.Rows)
      Row.Total += Row.InPath;
    return std::move(Result);
  }

private:
  /// An account's row in the group that it was last charged in, which spares
  /// most look-ups, and when that was.
  struct LastUse {
    GroupId Group;
    uint32_t Row = 0, Visit = 0;
  };

  AccountCost &rowOf(GroupId Group, uint32_t Account) {
    LastUse &Last = Recent[Account];
    if (std::exchange(Last.Group, Group) != Group) {
      Last.Row = Numbers({Group.Index, Account});
      if (Last.Row == Result.Rows.size())
        Result.Rows.push_back({Group, Account});
    }
    return Result.Rows[Last.Row];
  }
  void chargeGroup(size_t Group, Weight Cost) {
    if (Group >= Result.Charged.size())
      Result.Charged.resize(Group + 1);
    Result.Charged[Group] += Cost;
  }

  Totals Result;
  PairInterner Numbers;
  std::vector<LastUse> Recent;
  uint32_t Visit = 0;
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
  std::vector<Ledger> Parts(Threads.count(), Ledger(0));
  parallelRanges(Threads, Set.Traces.size(),
                 [&](unsigned Part, size_t First, size_t End) {
                   Ledger Own(Count);
                   for (size_t I = First; I < End; ++I)
                     Own.charge(Set.Traces[I], OfOwnCode, OfFrames);
                   Parts[Part] = std::move(Own);
                 });
  for (const Ledger &Other : std::span(Parts).subspan(1))
    Parts.front().add(Other);
  return std::move(Parts.front()).finish();
}

} // namespace llperf
