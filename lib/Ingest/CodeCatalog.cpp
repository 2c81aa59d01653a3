#include "Ingest/CodeCatalog.h"

namespace llperf {

CodeCatalog::Entry &CodeCatalog::entry(ObjectId Object) {
  std::scoped_lock Guard(Lock);
  return Entries[Object];
}

const CallFrameTable *CodeCatalog::callFrames(ObjectId Object) {
  if (!needsFile(Object))
    return nullptr;
  Entry &Known = entry(Object);
  std::call_once(Known.Opened, [&] {
    Known.CallFrames = Finder.CallFrames(Objects[Object]);
  });
  return Known.CallFrames.get();
}

const ElfImage *CodeCatalog::image(ObjectId Object) {
  Entry &Known = entry(Object);
  std::call_once(Known.Found,
                 [&] { Known.Image = Finder.Image(Objects[Object]); });
  return Known.Image.get();
}

const JitLoads &CodeCatalog::jitLoads(ObjectId Object) {
  Entry &Known = entry(Object);
  std::call_once(Known.Opened,
                 [&] { Known.Loads = Finder.Loads(Objects[Object]); });
  return Known.Loads;
}

std::string_view CodeCatalog::kernelFunction(uint64_t Address) {
  const std::scoped_lock Guard(Lock);
  if (!KernelNames)
    KernelNames = Finder.KernelNames(Objects[ObjectRegistry::Kernel]);
  const char *Name = *KernelNames ? (*KernelNames)(Address).Name : nullptr;
  return Name ? Name : "";
}

} // namespace llperf
