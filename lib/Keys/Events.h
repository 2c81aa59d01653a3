// Which events a view shows, and whether they hold what it asks for.
#pragma once

#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Diagnostics.h"
#include "Support/Error.h"

namespace llperf {

/// Something that samples hold only when `perf record` was asked for it.
enum class Recorded : uint8_t {
  Always,
  /// The numbers of threads and processes, which all samples hold too.
  Tasks,
  Cpu,
  Time,
  Cgroup,
  Stacks,
  Branches,
  DataAddress,
  DataSource,
  Latency,
  Payloads,
  /// Only the event of a measure of time holds these two.
  States,
  Wakers
};

/// The events called Name, with or without their modifiers and PMU (`cycles`
/// finds `cpu_core/cycles/P`), or a tracepoint's system. An empty name selects
/// them all.
llvm::Expected<std::vector<EventId>> selectEvents(const Profile &Data,
                                                  const std::string &Name);

/// Those of Events that have samples in a loaded profile.
std::vector<EventId> withSamples(const Profile &Data,
                                 std::vector<EventId> Events);

/// For outputs with room for one event: the first with samples, if any has
/// them, and a warning when that leaves others out.
EventId chooseOneEvent(const Profile &Data, const std::vector<EventId> &Events,
                       Diagnostics &Diags);

/// Each row has a cost for each event beside it, so their number is limited.
/// Remedy is a clause.
llvm::Error checkFitSideBySide(const Profile &Data, size_t Events,
                               const char *Remedy);

bool holds(const Event &Counted, Recorded What);
bool anyHolds(const Profile &Data, std::span<const EventId> Events,
              Recorded What);

/// How to record What, or why it cannot be read, as a clause.
std::string explainLack(const Profile &Data, Recorded What);

/// Says that Asker needs what the inputs lack, and how to record it.
std::string describeLack(const Profile &Data, Recorded What,
                         const std::string &Asker);

/// That message as an error, unless one of Events holds What.
llvm::Error require(const Profile &Data, std::span<const EventId> Events,
                    Recorded What, const std::string &Asker);

/// With commas between them.
std::string eventNames(const Profile &Data, std::span<const EventId> Events);

/// The inputs' paths, for messages.
std::string inputNames(const Profile &Data);

/// Whether any input is a result of perf-query.
bool isFromStore(const Profile &Data);

} // namespace llperf
