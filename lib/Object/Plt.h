#pragma once

#include "Object/ElfImage.h"
#include "Object/SymbolTable.h"

namespace llperf {

bool isPltSection(const ElfSection &Section);

/// A `name@plt` for each stub. Symbols names the targets of IRELATIVE slots.
SymbolTable readPltStubs(const ElfImage &Code, const SymbolTable &Symbols);

} // namespace llperf
