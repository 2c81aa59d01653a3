#ifndef LLPERF_SYMBOLIZE_MODULEPREFETCH_H
#define LLPERF_SYMBOLIZE_MODULEPREFETCH_H

#include "Symbolize/Module.h"

#include <atomic>
#include <future>
#include <thread>

namespace llperf {

/// Opens an object's module and reads its symbols on another thread, and then
/// inflates its DWARF.
class ModulePrefetch {
public:
  explicit ModulePrefetch(std::shared_ptr<ObjectFiles> Wanted);

  bool isBusy() const { return Busy; }
  /// Null for other files, and after the first time. Safe on any thread.
  std::shared_ptr<Module> take(const std::shared_ptr<ObjectFiles> &Wanted);

private:
  const std::shared_ptr<ObjectFiles> Files;
  std::promise<std::shared_ptr<Module>> Opening;
  std::future<std::shared_ptr<Module>> Opened = Opening.get_future();
  std::atomic<bool> Busy = true, Taken = false;
  /// Last, so that it is joined first.
  std::jthread Worker;
};

} // namespace llperf

#endif
