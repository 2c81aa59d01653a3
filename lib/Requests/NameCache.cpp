#include "Requests/NameCache.h"

#include "llvm/Support/MemAlloc.h"

#include <atomic>
#include <bit>

namespace llperf::requests {

static constexpr size_t MostProbes = 16;

/// Its text follows it, to come in the same cache lines.
struct NameCache::Entry {
  const void *Mangled;
  /// A symbol with its version and without it starts at the same place.
  uint32_t MangledSize;
  uint32_t Size;

  std::string_view text() const {
    return {reinterpret_cast<const char *>(this + 1), Size};
  }
};

NameCache::NameCache(Dialect Rules, size_t Addresses)
    : Manner(Rules == Dialect::Addr2line ? Spelling::Gnu : Spelling::Llvm),
      Bits(std::bit_width(2 * Addresses + MostProbes)),
      Slots(static_cast<const Entry **>(llvm::safe_calloc(
          (size_t{1} << Bits) + MostProbes, sizeof(void *)))) {}

size_t NameCache::homeOf(const void *Name) const {
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  return (reinterpret_cast<uintptr_t>(Name) * GoldenRatio) >> (64 - Bits);
}

void NameCache::prefetchSlot(const void *Name) const {
  __builtin_prefetch(static_cast<const void *>(&Slots[homeOf(Name)]));
}

void NameCache::prefetchText(const void *Name) const {
  const void *Known =
      std::atomic_ref(Slots[homeOf(Name)]).load(std::memory_order_relaxed);
  __builtin_prefetch(Known ? Known : Name);
  if (Known)
    __builtin_prefetch(static_cast<const char *>(Known) + 64);
}

std::string_view NameCache::demangled(std::string_view Name, Memory &Store) {
  const void *Key = Name.data();
  const auto KeySize = static_cast<uint32_t>(Name.size());
  auto Make = [&] {
    std::string Text = demangle(Name, NameStyle::Full, Manner);
    auto *Made =
        new (Store.Allocate(sizeof(Entry) + Text.size(), alignof(Entry)))
            Entry{Key, KeySize, static_cast<uint32_t>(Text.size())};
    Text.copy(reinterpret_cast<char *>(Made + 1), Text.size());
    return Made;
  };
  size_t Home = homeOf(Key);
  for (size_t Index = Home; Index < Home + MostProbes; ++Index) {
    std::atomic_ref Slot(Slots[Index]);
    const Entry *Known = Slot.load(std::memory_order_acquire);
    if (!Known) {
      // If another thread takes the slot first, this copy serves only once.
      const Entry *Made = Make();
      Slot.compare_exchange_strong(Known, Made);
      return Made->text();
    }
    if (Known->Mangled == Key && Known->MangledSize == KeySize)
      return Known->text();
  }
  return Make()->text();
}

} // namespace llperf::requests
