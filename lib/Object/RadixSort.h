#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace llperf {

/// A stable sort by a 64-bit key, with a pass for each DigitBits of the keys'
/// spread. Comparing addresses that are in no order is several times slower,
/// being all mispredicted branches.
template <unsigned DigitBits, typename Item, typename KeyFn>
void radixSort(std::vector<Item> &Items, KeyFn KeyOf) {
  constexpr size_t Digits = size_t(1) << DigitBits;

  if (std::ranges::is_sorted(Items, {}, KeyOf))
    return;
  uint64_t Low = UINT64_MAX, High = 0;
  for (const Item &Each : Items) {
    Low = std::min(Low, KeyOf(Each));
    High = std::max(High, KeyOf(Each));
  }
  unsigned Bits = std::bit_width(High - Low);

  std::vector<Item> Sorted(Items.size());
  for (unsigned Shift = 0; Shift < Bits; Shift += DigitBits) {
    auto Digit = [&](const Item &Each) {
      return ((KeyOf(Each) - Low) >> Shift) % Digits;
    };
    std::array<size_t, Digits> Next = {};
    for (const Item &Each : Items)
      ++Next[Digit(Each)];
    std::exclusive_scan(Next.begin(), Next.end(), Next.begin(), size_t(0));
    for (const Item &Each : Items)
      Sorted[Next[Digit(Each)]++] = Each;
    Items.swap(Sorted);
  }
}

} // namespace llperf
