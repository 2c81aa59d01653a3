#pragma once

#include "Object/SymbolTable.h"

#include <deque>
#include <string>

namespace llperf {

/// Symbols by name. The table must outlive it.
class NameIndex {
public:
  explicit NameIndex(const SymbolTable &Table);

  /// Functions and variables, by address. Name is mangled, or demangled with or
  /// without parameters.
  std::vector<const SymbolEntry *> named(std::string_view Name);
  /// Likewise, but Pattern may also be a glob over any of those.
  std::vector<const SymbolEntry *> matching(std::string_view Pattern);

private:
  struct Row {
    size_t Hash;
    std::string_view Key;
    const SymbolEntry *Symbol;
  };

  using FullName = std::pair<std::string, const SymbolEntry *>;

  /// Demangled with parameters and without spaces, in order. Few questions need
  /// them, so they are made on first use.
  const std::vector<FullName> &fullNames();

  const SymbolTable &Table;
  std::deque<std::string> Demangled;
  /// By hash. A symbol is there as written, without its version, and demangled
  /// without parameters.
  std::vector<Row> Rows;
  std::vector<FullName> FullNames;
};

} // namespace llperf
