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

/// A C++ or Rust name as its users write it. Any other comes back unchanged,
/// as does one past the limits in Demanglers.h.
/// `@plt` and symbol versions are kept. Short drops the endings that compilers
/// give to copies of a function, as perf does.
std::string demangle(std::string_view Name, NameStyle Style,
                     Spelling Manner = Spelling::Gnu);

/// Whether demangle could change the name.
inline bool looksMangled(std::string_view Name) {
  return Name.size() > 1 && Name[0] == '_' &&
         (Name[1] == 'Z' || Name[1] == 'R');
}

} // namespace llperf
