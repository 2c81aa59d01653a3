// An order of functions for the linker, so that the code that runs lies on few
// pages, and each function follows its most frequent caller. This is call-chain
// clustering, from "Optimizing Function Placement for Large-Scale Data-Center
// Applications" (Ottoni and Maher, CGO 2017), with lld's limits.
//
// Each function starts as a cluster. From the hottest down, a function's
// cluster is put after that of its most frequent caller. The clusters then go
// in order of their heat for each byte.
#include "Feedback/Formats.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

namespace llperf::feedback {
namespace {

struct Cluster {
  std::vector<const Part *> Members;
  uint64_t Size = 0, Heat = 0;

  double density() const {
    return double(Heat) / double(std::max<uint64_t>(Size, 1));
  }
};

/// For each function, who makes at least a tenth of the calls to it, and the
/// most.
llvm::DenseMap<const Part *, const Part *> mainCallers(const Execution &Ran) {
  std::map<LinkAddress, std::map<LinkAddress, uint64_t>> ByCallee;
  for (const Entering &Call : Ran.entries())
    if (const Part *Caller = Ran.partAt(Call.Site);
        Caller && Caller != Call.Callee)
      ByCallee[Call.Callee->start()][Caller->start()] += Call.Count;
  llvm::DenseMap<const Part *, const Part *> Main;
  for (const auto &[Callee, Callers] : ByCallee) {
    uint64_t All = 0;
    for (const uint64_t Count : llvm::make_second_range(Callers))
      All += Count;
    const auto Most = std::ranges::max_element(
        Callers, {}, [](const auto &Each) { return Each.second; });
    if (Most->second >= All / 10)
      Main[&Ran.parts().at(Callee)] = &Ran.parts().at(Most->first);
  }
  return Main;
}

std::vector<const Part *> clustered(std::span<const Part *const> HottestFirst,
                                    const Execution &Ran) {
  constexpr uint64_t LargestCluster = 1 << 20;
  // A hot function is not worth moving behind much cold code.
  constexpr double MostDilution = 8;

  std::vector<Cluster> Clusters;
  Clusters.reserve(HottestFirst.size());
  llvm::DenseMap<const Part *, Cluster *> ClusterOf;
  for (const Part *Each : HottestFirst)
    ClusterOf[Each] =
        &Clusters.emplace_back(Cluster{{Each}, Each->Symbol->Size, Each->Heat});
  const auto Callers = mainCallers(Ran);
  for (const Part *Callee : HottestFirst) {
    Cluster &Own = *ClusterOf[Callee];
    Cluster *Before = ClusterOf.lookup(Callers.lookup(Callee));
    if (!Before || Before == &Own)
      continue;
    const Cluster Joined{{}, Before->Size + Own.Size, Before->Heat + Own.Heat};
    if (Joined.Size > LargestCluster ||
        Joined.density() * MostDilution <
            std::max(Before->density(), Own.density()))
      continue;
    for (const Part *Member : std::exchange(Own, {}).Members)
      ClusterOf[Before->Members.emplace_back(Member)] = Before;
    std::tie(Before->Size, Before->Heat) = std::tie(Joined.Size, Joined.Heat);
  }
  std::ranges::stable_sort(Clusters, std::greater(), &Cluster::density);
  std::vector<const Part *> Order;
  for (const Cluster &Each : Clusters)
    llvm::append_range(Order, Each.Members);
  return Order;
}

} // namespace

std::string symbolOrder(const Execution &Ran) {
  // The linker makes the stubs itself, and the compiler has put the cold parts
  // away. Code without a size, such as `_init`, has no section to be moved in.
  std::vector<const Part *> Order;
  for (const Part &Each : llvm::make_second_range(Ran.parts()))
    if (const std::string_view Name = Each.Symbol->unversionedName();
        Each.IsEntry && Each.Symbol->HasOwnSize && fitsInLine(Name) &&
        !Name.ends_with("@plt"))
      Order.push_back(&Each);
  std::ranges::stable_sort(Order, std::greater(), &Part::Heat);
  if (!Ran.entries().empty())
    Order = clustered(Order, Ran);

  // The linker moves every function of a name, and warns of a name that
  // repeats.
  std::string Text;
  llvm::StringSet<> Listed;
  for (const Part *Each : Order)
    if (Listed.insert(Each->Symbol->unversionedName()).second)
      Text.append(Each->Symbol->unversionedName()).push_back('\n');
  return Text;
}

} // namespace llperf::feedback
