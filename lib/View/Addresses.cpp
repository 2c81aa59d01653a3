#include "View/Addresses.h"

#include "Support/Numbers.h"
#include "View/Totals.h"

namespace llperf {

std::vector<HotAddress> findHotAddresses(const View &Samples, EventId Event,
                                         bool Relative, double PercentLimit) {
  const Table<Location> &Locations = Samples.profile().Locations;
  // Locations that share an address stand next to each other.
  Grouping How{Samples.groupByEvent({&Event, 1}),
               std::vector<uint32_t>(Samples.sites().size())};
  for (uint32_t I = 1; I < Locations.size(); ++I)
    How.ClassOfSite[I] =
        Locations[I].Object == Locations[I - 1].Object &&
                Locations[I].Address == Locations[I - 1].Address
            ? How.ClassOfSite[I - 1]
            : I;
  for (size_t I = Locations.size(); I < How.ClassOfSite.size(); ++I) {
    const LocationId Where = Samples.sites()[SiteId(I)].Where;
    How.ClassOfSite[I] = Where ? How.ClassOfSite[Where.Index] : NoIndex;
  }
  const Totals Sums =
      addUp(Samples.trace(How), separateAccounts(Locations.size()), {},
            Samples.threads());
  std::vector<HotAddress> Hot;
  for (const AccountCost &Sum : Sums.Rows)
    if (Sum.Self.Samples != 0 &&
        percent(Sum.Self.Period,
                (Relative ? Sums.Charged[0] : Samples.whole(Event)).Period) >=
            PercentLimit)
      Hot.push_back({LocationId(Sum.Account), Sum.Self});
  std::ranges::sort(Hot, [](const HotAddress &A, const HotAddress &B) {
    return std::tie(B.Cost.Period, A.Where) < std::tie(A.Cost.Period, B.Where);
  });
  return Hot;
}

} // namespace llperf
