// Names without the parts that change from one build, process or machine to
// the next.
#pragma once

#include <string>
#include <string_view>

namespace llperf {

struct StableFunction {
  /// Without a clone's ending or a JIT's tier. Not demangled.
  std::string Plain;
  /// The same for all copies of one function, and different for overloads.
  std::string Exact;
  /// Without what an edit may change: parameters, or a script's folder and
  /// line.
  std::string Loose;
};

StableFunction stableFunction(std::string_view Name, bool IsJit);

inline constexpr std::string_view JitObject = "[JIT]";

/// JitObject for any process's generated code, else Name.
std::string_view stableObject(std::string_view Name);

/// `libfoo` for `libfoo-1.2.so` or `libfoo.so.3`. Empty for a file that is not
/// named like a shared library.
std::string_view libraryStem(std::string_view Name);

/// Without the modifiers that leave what is counted as it is.
std::string stableEvent(std::string_view Name);

} // namespace llperf
