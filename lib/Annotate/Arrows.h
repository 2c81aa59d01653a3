#ifndef LLPERF_ANNOTATE_ARROWS_H
#define LLPERF_ANNOTATE_ARROWS_H

#include <string>
#include <vector>

namespace llperf {

/// Between the rows of a table.
struct Jump {
  size_t From = 0;
  /// With OffScreen, it only tells up from down.
  size_t To = 0;
  bool OffScreen = false;
};

/// The margin of each row, all equally wide. Jumps back get lanes first, from
/// the outside; a jump that gets none has only an arrowhead at its start.
std::vector<std::string> drawArrows(size_t Rows,
                                    const std::vector<Jump> &Jumps);

} // namespace llperf

#endif
