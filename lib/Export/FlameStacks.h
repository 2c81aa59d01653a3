// The data in a flame graph's page: one tree of stacks that owns its names, so
// that several profiles can be added to it, and series of costs on that tree.
#ifndef LLPERF_EXPORT_FLAMESTACKS_H
#define LLPERF_EXPORT_FLAMESTACKS_H

#include "Export/FlameGraph.h"
#include "Support/Interner.h"
#include "View/Filter.h"
#include "View/PrefixTree.h"

#include <map>
#include <tuple>

namespace llperf {

class FlameStacks {
public:
  /// The JSON members that describe a sample's series. It is asked once for
  /// each event and thread; series with equal descriptions are merged.
  using SeriesLabel = llvm::function_ref<std::string(const SampleKey &)>;

  /// With ThreadRoots, each stack starts with its thread's name.
  explicit FlameStacks(bool ThreadRoots) : ThreadRoots(ThreadRoots) {}

  void add(const Filter &Samples, std::span<const EventId> Events, double Scale,
           FlameNamer Name, SeriesLabel Label);

  /// Appends the JSON members that FlameGraphPage/profile.js reads. They do not
  /// depend on the order of any profile's tables.
  void appendJson(std::string &Out) const;

private:
  /// Name, object and kind, as numbers of Strings.
  using Function = std::tuple<uint32_t, uint32_t, uint32_t>;
  /// Function, file, line, and whether it is inlined.
  using Position = std::tuple<uint32_t, uint32_t, uint32_t, bool>;
  struct Cost {
    uint64_t Samples = 0;
    double Period = 0;
  };

  std::vector<uint32_t> addPositions(const Filter &Samples, FlameNamer Name);
  uint32_t addThreadRoot(const Thread &Task);

  std::vector<uint32_t> usedPositionsInOrder() const;
  void appendPositions(std::string &Out, std::span<const uint32_t> Used) const;
  /// Returns the page's number for each node.
  std::vector<uint32_t> appendTree(std::string &Out,
                                   std::span<const uint32_t> Used) const;
  void appendSeries(std::string &Out, std::span<const uint32_t> Numbers) const;

  bool ThreadRoots;
  Interner<std::string> Strings;
  Interner<Function> Functions;
  Interner<Position> Positions;
  /// Labelled by position.
  PrefixTree Nodes;
  /// By label, then node.
  std::map<std::string, absl::flat_hash_map<uint32_t, Cost>> Series;
};

} // namespace llperf

#endif
