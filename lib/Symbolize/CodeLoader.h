// The pass that copies functions' code, lines and source into a profile.
#pragma once

#include "Support/Runtime.h"
#include "Symbolize/ObjectNames.h"

namespace llperf {

/// What named a binary.
struct CodeSource {
  std::shared_ptr<Module> Names;
  std::vector<JitCode> JitFiles;
};
/// By identity.
using CodeSources = std::map<std::string, CodeSource>;

/// Gives each of Functions its Code, or what a saved one lacks. The functions
/// of a binary that was not named here get a range and no more.
void loadFunctionCode(Profile &Named, std::span<const SymbolId> Functions,
                      const CodeSources &Sources, const SearchOptions &Search,
                      const Runtime &Run);

/// Reads the source files of Functions that have no text yet, and warns of any
/// that differ from their checksums.
void loadSourceText(Profile &Named, std::span<const SymbolId> Functions,
                    const SourceSearch &Where, SearchContext &Search,
                    Diagnostics &Diags);

} // namespace llperf
