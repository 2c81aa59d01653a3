#include "Symbolize/KernelLists.h"

#include <algorithm>

namespace llperf {

void KernelLists::prefetch(std::shared_ptr<ObjectFiles> Kernel) {
  std::scoped_lock Guard(Lock);
  ++Prefetching;
  Readers.emplace_back([this, Kernel = std::move(Kernel)] {
    if (!prefersVmlinux(*Kernel))
      forKernel(Kernel->wanted());
    --Prefetching;
  });
}

const Kallsyms &KernelLists::get(const WantedObject &Kernel,
                                 KallsymsOrder Order) {
  std::unique_lock Guard(Lock);
  auto Found =
      std::find_if(Entries.begin(), Entries.end(), [&](const Entry &E) {
        return E.Id == Kernel.Id && E.Release == Kernel.KernelRelease &&
               E.Order == Order;
      });
  if (Found == Entries.end()) {
    Found = Entries.emplace(Entries.end());
    Found->Id = Kernel.Id;
    Found->Release = Kernel.KernelRelease;
    Found->Order = Order;
  }
  Guard.unlock();
  std::call_once(Found->Read, [&] {
    Found->List = findKallsyms(Options, Kernel, Order, Abandon);
  });
  return Found->List;
}

const Kallsyms &KernelLists::forKernel(const WantedObject &Kernel) {
  return get(Kernel, KallsymsOrder::CacheFirst);
}

const Kallsyms &KernelLists::forModules(const WantedObject &Kernel) {
  const Kallsyms &First = forKernel(Kernel);
  bool IsCached =
      First.Table && !First.IsRunningKernel && Options.Kallsyms.empty();
  return IsCached ? get(Kernel, KallsymsOrder::RunningFirst) : First;
}

} // namespace llperf
