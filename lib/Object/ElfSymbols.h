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
};

/// Every .symtab found, or failing that MiniDebugInfo or Go's function table;
/// and .dynsym.
MergedSymbols readSymbols(ObjectFiles &Files);

} // namespace llperf

#endif
