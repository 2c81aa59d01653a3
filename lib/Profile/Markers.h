// Markers: the frames that measures of time add to stacks, which stand for no
// code. Each is the one function of an object with the same name.
#pragma once

#include "Profile/Profile.h"

#include <array>

namespace llperf::marker {

constexpr const char *NeverRan = "[never ran]", *Exiting = "[exiting]",
                     *MoreWakers = "[more wakers]", *Truncated = "[truncated]",
                     *Hidden = "[hidden]";

inline const char *ofState(TaskState State) {
  constexpr std::array Texts{"[running]", "[runnable]", "[sleeping]", "[disk]",
                             "[unknown time]"};
  return Texts[size_t(State)];
}

inline const char *wokenBy(WakeCause Cause) {
  return Cause == WakeCause::Interrupt ? "[woken by an interrupt]"
         : Cause == WakeCause::Outside
             ? "[woken from outside the recording]"
             : "[woken from outside or by an interrupt]";
}

inline MappedObject object(std::string_view Text) {
  return {.Kind = ObjectKind::Special,
          .Path = MappedObject::MarkerPath,
          .Name = std::string(Text),
          .Symbol = {std::string(Text), 1}};
}

/// Whether the marker of that name is part of a wait.
inline bool isOfWait(std::string_view Text) {
  return Text != ofState(TaskState::Running) &&
         Text != ofState(TaskState::Unknown) && Text != Exiting &&
         Text != Truncated;
}

} // namespace llperf::marker
