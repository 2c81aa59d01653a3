// How the scopes around a name are written, whichever reader found them.
#pragma once

#include "Dwarf/Frame.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace llperf::dwarf {

/// Language is a DW_LANG_* value.
inline bool hasScopedNames(uint64_t Language) {
  namespace dw = llvm::dwarf;
  return Language == dw::DW_LANG_Rust ||
         (Language < dw::DW_LANG_lo_user &&
          dw::isCPlusPlus(dw::SourceLanguage(Language)));
}

/// What stands for a namespace or type that has no name, in front of Inner. A
/// type gets its place, such as " at app.cc:3:16", which is all that tells a
/// function's lambdas apart. demangle leaves that out of short names.
inline std::string unnamedScope(llvm::dwarf::Tag Tag, const Declaration &Scope,
                                uint64_t Column, std::string_view Inner) {
  if (Tag == llvm::dwarf::DW_TAG_namespace)
    return "(anonymous namespace)";
  std::string Name =
      Inner.starts_with("operator()") ? "{lambda" : "{unnamed type";
  if (Scope.File && Scope.Line != 0)
    Name += " at " + std::string(Scope.File->baseName()) + ":" +
            std::to_string(Scope.Line) +
            (Column ? ":" + std::to_string(Column) : "");
  return Name + "}";
}

} // namespace llperf::dwarf
