#pragma once

#include "Browse/Screen.h"

namespace llperf {

/// A place in a list, and the part of the list that is in sight.
struct Cursor {
  size_t At = 0, Top = 0;

  /// False for a key that moves no cursor. A click's line counts from Top.
  bool move(const Key &Pressed, size_t Count, size_t Height);
  /// Whether it is a click on the line that was chosen already.
  bool isClickedAgain(const Key &Pressed) const {
    return Pressed == "Click" && Top + Pressed.Line == At;
  }
  /// Scrolls no further than it must to bring At into sight.
  void settle(size_t Count, size_t Height);
  void centreOn(size_t Place, size_t Height) {
    At = Place;
    Top = Place - std::min(Place, Height / 2);
  }
  size_t end(size_t Count, size_t Height) const {
    return std::min(Count, Top + Height);
  }
};

} // namespace llperf
