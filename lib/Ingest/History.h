#pragma once

#include "Ingest/AddressSpaces.h"
#include "Ingest/ObjectRegistry.h"
#include "PerfData/Records.h"
#include "Profile/Profile.h"
#include "Profile/Query.h"

namespace llperf {

/// All that a sample of one thread sees, and for how long that holds.
struct Moment {
  ThreadId Thread;
  AddressSpaces::State User, Kernel;
  TimeRange Valid;

  AddressSpaces::State spaceOf(CpuMode Mode) const {
    return Mode == CpuMode::User     ? User
           : Mode == CpuMode::Kernel ? Kernel
                                     : AddressSpaces::State();
  }
};

/// The names and mappings of every thread at every time. Any number of threads
/// may ask, but not while a record is applied.
class History {
public:
  /// Without ByTask, a moment's thread is the first that had its name.
  History(const Recording &Input, const SearchOptions &Search, bool ByTask);
  ~History();

  static bool dependsOn(RecordType Type);
  /// Records come in time order. Returns false if this one is damaged.
  bool apply(const Record &From, uint64_t Time);

  Moment at(int32_t Pid, int32_t Tid, uint64_t Time);
  /// Nothing if the recording does not name it.
  StringId cgroup(uint64_t Id) const;
  const AddressSpaces &spaces() const { return Spaces; }
  const ObjectRegistry &objects() const { return Objects; }

  /// Fills in the threads, objects and strings that ids from here refer to.
  void moveInto(Profile &Into) &&;

private:
  class Tasks;

  void mapKernel(const Mapping &Added, uint64_t Time);
  void mapUser(const MmapRecord &Map, uint64_t Time);
  void apply(const KsymbolRecord &Symbol, uint64_t Time);
  void apply(const MmapRecord &Map, CpuMode Mode, uint64_t Time);

  bool ByTask;
  AddressSpaces Spaces;
  ObjectRegistry Objects;
  /// All kernel mappings but the kernel's own, which lies under them.
  std::vector<Mapping> KernelOverlays;
  size_t KernelMappings = 0;
  std::unique_ptr<Tasks> Timelines;
};

} // namespace llperf
