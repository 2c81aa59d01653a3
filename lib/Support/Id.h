// Typed indices, and the table that they index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace llperf {

/// The position of a T in its Table. A default-made one refers to nothing.
template <typename T> struct Id {
  uint32_t Index = UINT32_MAX;

  constexpr Id() = default;
  constexpr explicit Id(size_t Index) : Index(static_cast<uint32_t>(Index)) {}

  constexpr explicit operator bool() const { return Index != UINT32_MAX; }
  constexpr auto operator<=>(const Id &) const = default;
  template <typename H> friend H AbslHashValue(H State, Id I) {
    return H::combine(std::move(State), I.Index);
  }
};

template <typename T> class Table : public std::vector<T> {
public:
  using std::vector<T>::operator[];
  T &operator[](Id<T> I) { return (*this)[I.Index]; }
  const T &operator[](Id<T> I) const { return (*this)[I.Index]; }

  Id<T> add(T Value) {
    this->push_back(std::move(Value));
    return Id<T>(this->size() - 1);
  }
};

} // namespace llperf
