#include "Browse/Cursor.h"

#include <algorithm>

namespace llperf {

bool Cursor::move(const Key &Pressed, size_t Count, size_t Height) {
  if (Pressed == "Up") {
    At -= At != 0;
  } else if (Pressed == "Down") {
    ++At;
  } else if (Pressed == "PageUp") {
    At -= std::min(At, Height);
    Top -= std::min(Top, Height);
  } else if (Pressed == "PageDown") {
    At += Height;
    Top += Height;
  } else if (Pressed == "Home") {
    At = 0;
  } else if (Pressed == "End") {
    At = Count;
  } else if (Pressed == "Click") {
    if (Pressed.Line < Height && Top + Pressed.Line < Count)
      At = Top + Pressed.Line;
  } else {
    return false;
  }
  settle(Count, Height);
  return true;
}

void Cursor::settle(size_t Count, size_t Height) {
  Height = std::max<size_t>(Height, 1);
  At = std::min(At, Count - (Count != 0));
  Top = std::min({Top, At, Count - std::min(Count, Height)});
  Top = std::max(Top, At + 1 - std::min(At + 1, Height));
}

} // namespace llperf
