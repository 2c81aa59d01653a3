// The demanglers behind demangle(). Each gives nothing for a name that is not
// of its scheme, or is past a limit.
#pragma once

#include "Support/Demangle.h"

#include "llvm/ADT/StringRef.h"

#include <cstdlib>
#include <memory>
#include <optional>

namespace llperf {

// A name can refer to its own earlier parts, so that a hundred bytes stand for
// terabytes. LLVM's demanglers cannot be stopped, so names are measured first.
constexpr size_t LongestMangledName = 16384;
constexpr size_t LargestDemangledName = 1 << 20;
constexpr unsigned DeepestName = 1024;

std::optional<std::string> demangleCpp(llvm::StringRef Name, NameStyle Style,
                                       Spelling Manner);
/// Rust's v0 scheme, `_R...`.
std::optional<std::string> demangleRust(llvm::StringRef Name);
/// Rust's older scheme looks like a nested C++ name whose last part is `h` and
/// 16 hexadecimal digits. Whatever follows the name is left in Ending.
std::optional<std::string> demangleLegacyRust(llvm::StringRef Name,
                                              NameStyle Style,
                                              llvm::StringRef &Ending);

std::optional<std::string> demangleOcaml(llvm::StringRef Name);
std::optional<std::string> demangleJvm(llvm::StringRef Name, NameStyle Style);

/// Frees what a demangler allocated, which may be null.
inline std::optional<std::string> takeText(char *Allocated) {
  std::unique_ptr<char, void (*)(void *)> Owner(Allocated, std::free);
  if (!Owner)
    return std::nullopt;
  return Owner.get();
}

} // namespace llperf
