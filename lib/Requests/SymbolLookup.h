// From names to addresses.
#pragma once

#include "Requests/Answer.h"
#include "Symbolize/Module.h"

namespace llperf::requests {

/// The symbols called exactly Name, or also by Name when demangled.
enum class NameMatch : uint8_t { Exact, AsWritten };
/// One for each address that has such a symbol.
std::vector<const SymbolEntry *>
placesNamed(Module &Owner, std::string_view Name, NameMatch How);

struct SymbolMatch {
  const SymbolEntry &Symbol;
  /// With the pattern's offset, if it has one.
  LinkAddress Address;
  /// Its name, and its declaration or else the line of Address.
  ShownFrame Place;
};

/// Pattern is as for NameIndex::matching, and may end in an offset.
void forEachMatch(Module &Owner, std::string_view Pattern, const Format &How,
                  Workers Threads,
                  llvm::function_ref<void(const SymbolMatch &)> Visit);

/// A line for each function or variable that Pattern names:
/// `ADDRESS<tab>SIZE<tab>NAME<tab>FILE:LINE`, or a JSON object. For `NAME+0x1f`
/// it gives that address and its line. Empty when nothing matches.
std::string lookUpSymbols(Module &Owner, std::string_view Pattern,
                          const Format &How, Workers Threads);

} // namespace llperf::requests
