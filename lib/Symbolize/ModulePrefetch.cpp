#include "Symbolize/ModulePrefetch.h"

namespace llperf {

ModulePrefetch::ModulePrefetch(std::shared_ptr<ObjectFiles> Wanted)
    : Files(std::move(Wanted)), Worker([this](const std::stop_token &Stop) {
        const std::shared_ptr<Module> Names =
            Files->primary() ? std::make_shared<Module>(Files) : nullptr;
        dwarf::DebugInfo *const Dwarf = Names ? Names->debugInfo() : nullptr;
        if (Names)
          Names->symbols();
        Opening.set_value(Names);
        if (Dwarf)
          Dwarf->inflateAhead(Stop);
        Busy = false;
      }) {}

std::shared_ptr<Module>
ModulePrefetch::take(const std::shared_ptr<ObjectFiles> &Wanted) {
  return Wanted == Files && !Taken.exchange(true) ? Opened.get() : nullptr;
}

} // namespace llperf
