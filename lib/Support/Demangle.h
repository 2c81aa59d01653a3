#pragma once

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

/// perf and binutils write `A<B<int> >`, `{lambda()#1}` and `[clone .cold]`
/// where LLVM's tools write `A<B<int>>`, `'lambda'()` and `(.cold)`.
enum class Spelling : uint8_t { Gnu, Llvm };

/// A C++, Rust, OCaml or JVM name as its users write it. Any other comes back
/// unchanged, as does one past the limits in Demanglers.h.
/// `@plt` and symbol versions are kept. Short drops the endings that compilers
/// give to copies of a function, as perf does, and where a lambda is defined.
std::string demangle(std::string_view Name, NameStyle Style,
                     Spelling Manner = Spelling::Gnu);

/// Whether its full form ends in a hash, as in Rust's older scheme.
bool hasRustHash(std::string_view Name);
/// Whether it is an OCaml or JVM name.
bool isMangledForRuntime(std::string_view Name);

/// Whether it may be a C++ or Rust name, which is all that LLVM's tools and
/// binutils demangle.
inline bool looksMangled(std::string_view Name) {
  return Name.size() > 1 && Name[0] == '_' &&
         (Name[1] == 'Z' || Name[1] == 'R');
}

} // namespace llperf
