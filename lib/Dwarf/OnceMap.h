#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace llperf::dwarf {

/// Values that are each made on first use. Safe on any thread, and values of
/// different keys are made side by side.
template <typename Key, typename Value> class OnceMap {
public:
  /// Make gives a unique_ptr to the value.
  template <typename MakeFn> Value &get(const Key &Which, MakeFn Make) {
    std::unique_lock Guard(Lock);
    Slot &Found = Slots[Which];
    Guard.unlock();
    std::call_once(Found.Made, [&] { Found.Held = Make(); });
    return *Found.Held;
  }

private:
  struct Slot {
    std::once_flag Made;
    std::unique_ptr<Value> Held;
  };

  std::mutex Lock;
  std::map<Key, Slot> Slots;
};

} // namespace llperf::dwarf
