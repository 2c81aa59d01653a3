#pragma once

#include "Object/Kallsyms.h"

#include <thread>

namespace llperf {

/// The kallsyms of each kernel, read once. Safe on any thread.
class KernelLists {
public:
  explicit KernelLists(const SearchOptions &Options) : Options(Options) {}
  KernelLists(const KernelLists &) = delete;
  KernelLists &operator=(const KernelLists &) = delete;
  ~KernelLists() { abandonPrefetch(); }

  /// Starts reading on another thread, unless a vmlinux will serve instead.
  void prefetch(std::shared_ptr<ObjectFiles> Kernel);
  bool isPrefetching() const { return Prefetching != 0; }
  /// Call no other member after this.
  void abandonPrefetch() { Abandon = true; }

  const Kallsyms &get(const WantedObject &Kernel, KallsymsOrder Order);
  const Kallsyms &forKernel(const WantedObject &Kernel) {
    return get(Kernel, KallsymsOrder::CacheFirst);
  }
  const Kallsyms &forModules(const WantedObject &Kernel);

private:
  struct Entry {
    std::once_flag Read;
    Kallsyms List;
  };
  /// A kernel's id, release and recorded list.
  using Key = std::tuple<BuildId, std::string, std::string, KallsymsOrder>;

  const SearchOptions &Options;
  std::mutex Lock;
  std::map<Key, Entry> Entries;
  std::set<const ObjectFiles *> Announced;
  std::atomic<bool> Abandon = false;
  std::atomic<unsigned> Prefetching = 0;
  /// Last, so that they are joined first.
  std::vector<std::jthread> Readers;
};

} // namespace llperf
