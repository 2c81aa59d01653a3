// The dimensions: all that can tell samples apart, besides their code.
// Counting, merging, saving and checking a profile go through the one table
// here, and a sort key makes a dimension something to show and to filter by.
#pragma once

#include "Profile/Profile.h"
#include "Profile/Query.h"

#include <functional>

namespace llperf {

/// Calls Visit(Member, CountedIf, SavedAs) for each dimension. A member that is
/// an Id is renumbered with the table that it refers to. A dimension with no
/// name here is saved in a way of its own (SavedFormat.h), or not at all.
template <typename Visitor> void forEachDimension(Visitor Visit) {
  using C = SampleContext;
  // clang-format off
  Visit(&C::Event,      &Query::always,    nullptr);
  Visit(&C::Thread,     &Query::always,    nullptr);
  Visit(&C::Input,      &Query::ByInput,   nullptr);
  Visit(&C::End,        &Query::Stacks,    "end");
  Visit(&C::Cpu,        &Query::ByCpu,     "cpu");
  Visit(&C::Cgroup,     &Query::ByCgroup,  "cgroup");
  Visit(&C::BranchFrom, &Query::Branches,  "from");
  Visit(&C::Branch,     &Query::Branches,  "prediction");
  Visit(&C::RunEnd,     &Query::ByRun,     "run_end");
  Visit(&C::State,      &Query::ByState,   "state");
  Visit(&C::Waker,      &Query::ByWaker,   "waker");
  Visit(&C::Woken,      &Query::ByWaker,   "woken_by");
  Visit(&C::Parallelism, &Query::ByParallelism, "parallelism");
  Visit(&C::Payload,    &Query::byPayload, nullptr);
  Visit(&C::Access,     &Query::byAccess,  nullptr);
  Visit(&C::Time,       &Query::byTime,    nullptr);
  // clang-format on
}

/// Context with the default in each dimension that Wanted does not count by.
inline SampleContext narrowed(SampleContext Context, const Query &Wanted) {
  forEachDimension([&](auto Member, auto CountedIf, auto) {
    if (!std::invoke(CountedIf, Wanted))
      Context.*Member = SampleContext().*Member;
  });
  return Context;
}

/// Turns on every dimension that is a plain switch.
inline void askForEveryDimension(Query &Wanted) {
  forEachDimension([&]<typename Switch>(auto, Switch CountedIf, auto) {
    if constexpr (std::is_member_object_pointer_v<Switch>)
      Wanted.*CountedIf = true;
  });
}

/// Calls Visit on each id in Context that refers to something, if it takes that
/// kind of id.
template <typename Context, typename Visitor>
void forEachId(Context &Of, Visitor &&Visit) {
  forEachDimension([&](auto Member, auto, auto) {
    if constexpr (requires { (Of.*Member).Index, Visit(Of.*Member); })
      if (Of.*Member)
        Visit(Of.*Member);
  });
}

template <typename H> H AbslHashValue(H State, const SampleContext &Context) {
  uint64_t Mixed = 0;
  forEachDimension([&](auto Member, auto, auto) {
    Mixed *= 0x9e3779b97f4a7c15;
    if constexpr (requires { (Context.*Member).Index; })
      Mixed += (Context.*Member).Index;
    else
      Mixed += static_cast<uint64_t>(Context.*Member);
  });
  return H::combine(std::move(State), Mixed);
}

} // namespace llperf
