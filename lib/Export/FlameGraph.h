// Flame graphs, each one HTML file that needs no network. Profiles must have
// been loaded with askForStacks; hovering shows lines if they were asked for.
#ifndef LLPERF_EXPORT_FLAMEGRAPH_H
#define LLPERF_EXPORT_FLAMEGRAPH_H

#include "Profile/Profile.h"
#include "Support/Demangle.h"
#include "Support/Runtime.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace llperf {

class Filter;
class FlameStacks;

/// Names the inputs without their folders, since a page is made to be passed
/// on.
std::string pageTitle(std::span<const std::string> Paths);

/// The page shows one of Events at a time.
void writeFlameGraph(llvm::raw_ostream &Out, const Filter &Samples,
                     std::span<const EventId> Events, NameStyle Style,
                     const Runtime &Run);

/// A function as the page shows it. Frames with equal names are merged.
struct FlameName {
  std::string Object;
  /// Empty for code without a name, which goes by its object's.
  std::string Function;
};

/// Called once for each distinct function of a profile, inlined ones too.
/// Function is not demangled, and is empty for code without a name.
using FlameNamer = llvm::function_ref<FlameName(const MappedObject &Object,
                                                std::string_view Function)>;

enum class FlameSide : uint8_t { Baseline, Candidate };

/// Two sides in one graph, coloured by change. Threads are not told apart.
class DifferentialFlameGraph {
public:
  DifferentialFlameGraph();
  ~DifferentialFlameGraph();

  /// Adds each period times Scale to one side: 1 / runs gives the mean cost of
  /// a run. Nothing of the profile is borrowed, so it can be dropped at once.
  void add(const Filter &Samples, EventId Event, FlameSide Side, double Scale,
           FlameNamer Name);

  /// With AsShares, scaled periods are not shown, only percentages.
  void write(llvm::raw_ostream &Out, std::string_view Title,
             bool AsShares) const;

private:
  std::unique_ptr<FlameStacks> Stacks;
};

} // namespace llperf

#endif
