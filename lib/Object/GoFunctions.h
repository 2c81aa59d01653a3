#pragma once

#include "Object/ElfImage.h"
#include "Object/SymbolTable.h"

namespace llperf {

/// Null unless the binary holds Go code.
const ElfSection *goFunctionTable(const ElfImage &Image);

/// Adds the functions of Go 1.16 or later from the table that its runtime uses
/// for stack traces, which stripping leaves. False if there is none.
bool addGoFunctions(const ImagePtr &Image, SymbolTable::Contents &Symbols);

} // namespace llperf
