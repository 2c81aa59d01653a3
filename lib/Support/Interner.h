#ifndef LLPERF_SUPPORT_INTERNER_H
#define LLPERF_SUPPORT_INTERNER_H

#include "absl/container/flat_hash_map.h"

#include <cstdint>
#include <utility>
#include <vector>

namespace llperf {

/// Numbers distinct values from zero, in the order in which they come.
template <typename T> class Interner {
public:
  uint32_t operator()(const T &Value) {
    const auto [Entry, IsNew] =
        Numbers.try_emplace(Value, static_cast<uint32_t>(Values.size()));
    if (IsNew)
      Values.push_back(Value);
    return Entry->second;
  }

  size_t size() const { return Values.size(); }
  const T &operator[](uint32_t Number) const { return Values[Number]; }
  std::vector<T> take() && { return std::move(Values); }

private:
  absl::flat_hash_map<T, uint32_t> Numbers;
  std::vector<T> Values;
};

/// Interning (the number of a prefix, the next element) numbers sequences.
using PairInterner = Interner<std::pair<uint32_t, uint32_t>>;

} // namespace llperf

#endif
