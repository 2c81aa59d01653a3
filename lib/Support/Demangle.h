#ifndef LLPERF_SUPPORT_DEMANGLE_H
#define LLPERF_SUPPORT_DEMANGLE_H

#include <cstdint>
#include <string>
#include <string_view>

namespace llperf {

enum class NameStyle : uint8_t {
  Mangled,
  /// Qualified, without return type, parameters or Rust's hash.
  Short,
  Full,
};

/// A C++ or Rust name as its users write it. Any other comes back unchanged.
std::string demangle(std::string_view Name, NameStyle Style);

} // namespace llperf

#endif
