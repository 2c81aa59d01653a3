// The symbol tables of an ELF binary, from all its files.
#pragma once

#include "Object/ObjectFiles.h"
#include "Object/SymbolSource.h"

namespace llperf {

struct MergedSymbols : SymbolProvenance {
  std::shared_ptr<const SymbolTable> Table;
};

enum class Soundness : uint8_t { Absent, Damaged, Usable };

/// A quick test, so that the search can go past a damaged copy. Reads .symtab
/// as far as the first name of an address. One that is intact but has no such
/// name counts as absent.
Soundness judgeSymbols(const ElfImage &Image);

/// Every .symtab found, or failing that MiniDebugInfo or Go's function table;
/// and .dynsym.
MergedSymbols readSymbols(ObjectFiles &Files);

} // namespace llperf
