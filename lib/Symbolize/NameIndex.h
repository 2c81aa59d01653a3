#ifndef LLPERF_SYMBOLIZE_NAMEINDEX_H
#define LLPERF_SYMBOLIZE_NAMEINDEX_H

#include "Object/SymbolTable.h"

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace llperf {

/// Symbols by name. The table must outlive it.
class NameIndex {
public:
  explicit NameIndex(const SymbolTable &Table);

  /// As for Module::symbolsNamed.
  std::vector<const SymbolEntry *> find(std::string_view Name) const;

private:
  struct Row {
    size_t Hash;
    std::string_view Key;
    const SymbolEntry *Symbol;
  };

  void addExact(std::string_view Name,
                std::vector<const SymbolEntry *> &Found) const;
  void addPatterns(std::string_view Name,
                   std::vector<const SymbolEntry *> &Found) const;

  const SymbolTable &Table;
  std::deque<std::string> Demangled;
  /// By hash. A symbol is there as written, without its version, and demangled
  /// without parameters.
  std::vector<Row> Rows;
};

} // namespace llperf

#endif
