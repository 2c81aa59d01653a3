#include "Symbolize/KernelLists.h"

namespace llperf {

void KernelLists::prefetch(std::shared_ptr<ObjectFiles> Kernel) {
  std::scoped_lock Guard(Lock);
  if (!Announced.insert(Kernel.get()).second)
    return;
  ++Prefetching;
  Readers.emplace_back([this, Kernel = std::move(Kernel)] {
    if (!prefersVmlinux(*Kernel))
      forKernel(Kernel->wanted());
    --Prefetching;
  });
}

const Kallsyms &KernelLists::get(const WantedObject &Kernel,
                                 KallsymsOrder Order) {
  // The user's own list serves every kernel, and may be a pipe.
  bool IsForAll =
      !Options.Kallsyms.empty() && !isRunningKallsyms(Options.Kallsyms);
  std::unique_lock Guard(Lock);
  Entry &Found = Entries[IsForAll ? Key()
                                  : Key(Kernel.Id, Kernel.KernelRelease,
                                        Kernel.RecordedKallsyms, Order)];
  Guard.unlock();
  std::call_once(Found.Read, [&] {
    Found.List = findKallsyms(Options, Kernel, Order, Abandon);
  });
  return Found.List;
}

const Kallsyms &KernelLists::forModules(const WantedObject &Kernel) {
  const Kallsyms &First = forKernel(Kernel);
  bool IsCached = First.Table && !First.IsRunningKernel &&
                  Options.Kallsyms.empty() &&
                  First.Path != Kernel.RecordedKallsyms;
  return IsCached ? get(Kernel, KallsymsOrder::RunningFirst) : First;
}

} // namespace llperf
