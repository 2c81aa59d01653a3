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

/// Adds the functions of Go 1.16 or later from the table that its runtime uses
/// for stack traces, which stripping leaves. False if there is none.
bool addGoFunctions(const ImagePtr &Image, SymbolTable::Contents &Symbols);

bool isPltSection(const ElfSection &Section);
/// A `name@plt` for each stub. Symbols names the targets of IRELATIVE slots.
SymbolTable readPltStubs(const ElfImage &Code, const SymbolTable &Symbols);

} // namespace llperf

#endif
