// The pass that copies functions' code, lines and source into a profile.
#ifndef LLPERF_SYMBOLIZE_CODELOADER_H
#define LLPERF_SYMBOLIZE_CODELOADER_H

#include "Support/Runtime.h"
#include "Symbolize/ObjectNames.h"

namespace llperf {

/// Gives each of Functions its Code, unless it has one. NamesOf gives null for
/// an object that was not named here; its functions get a range and no more.
void loadFunctionCode(
    Profile &Named, std::span<const SymbolId> Functions,
    llvm::function_ref<const ObjectNames *(const MappedObject &)> NamesOf,
    const Runtime &Run);

/// Reads the source files of Functions that have no text yet, and warns of any
/// that differ from their checksums.
void loadSourceText(Profile &Named, std::span<const SymbolId> Functions,
                    const SourceSearch &Where, SearchContext &Search,
                    Diagnostics &Diags);

} // namespace llperf

#endif
