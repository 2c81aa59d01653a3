// Stacks as one view sees them: with inlined frames and the truncated root, and
// merged where the view cannot tell them apart. There are usually far fewer
// paths than stacks, since most views look at functions, not addresses.
#ifndef LLPERF_VIEW_CALLPATHS_H
#define LLPERF_VIEW_CALLPATHS_H

#include "View/Filter.h"

#include <cstdint>
#include <span>
#include <vector>

namespace llperf {

class CallPaths {
public:
  /// The view cannot tell apart sites that have the same number in ClassOfSite.
  CallPaths(const Filter &Samples, std::span<const uint32_t> ClassOfSite,
            std::span<const SampleCount *const> Wanted);

  /// The same number for those of Wanted whose stacks look the same. A sample
  /// without a stack has the path of its own location.
  uint32_t pathOf(size_t WantedIndex) const { return Paths[WantedIndex]; }

  /// Outermost first. Each is the first site of its class.
  std::span<const SiteId> frames(uint32_t Path) const {
    return {Frames.data() + FrameStart[Path],
            Frames.data() + FrameStart[Path + 1]};
  }

private:
  std::vector<uint32_t> Paths;
  std::vector<SiteId> Frames;
  std::vector<size_t> FrameStart;
};

} // namespace llperf

#endif
