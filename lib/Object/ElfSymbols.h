// The symbol tables of an ELF binary, from all its files.
#ifndef LLPERF_OBJECT_ELFSYMBOLS_H
#define LLPERF_OBJECT_ELFSYMBOLS_H

#include "Object/ObjectFiles.h"
#include "Object/SymbolTable.h"

namespace llperf {

struct MergedSymbols {
  std::shared_ptr<const SymbolTable> Table;
  /// The file that most of them come from.
  std::string Source;
  /// Whether they are only what the binary exports.
  bool IsStripped = false;
  /// Whether names were lost to damage, so that stripping is not to blame.
  bool IsDamaged = false;
};

/// Whether it is a function, a variable or a label, in memory.
bool namesAnAddress(const ElfImage &Image, const ElfSymbol &Symbol);

/// Every .symtab found, or failing that MiniDebugInfo or Go's function table;
/// and .dynsym.
MergedSymbols readSymbols(ObjectFiles &Files);

} // namespace llperf

#endif
