#pragma once

#include "Object/SymbolTable.h"

#include <string>

namespace llperf {

/// Gives the symbols of one binary: from a table, from the pages of an index,
/// or from a JIT's growing map. For one thread at a time.
class SymbolSource {
public:
  virtual ~SymbolSource() = default;

  /// As SymbolTable::find.
  virtual const SymbolEntry *find(LinkAddress Where) = 0;
  /// As SymbolTable::origin. Safe on any thread.
  virtual std::string_view origin(const SymbolEntry &Entry) = 0;
  /// All of them, which may take long. The entries need not be those that find
  /// gives, only equal to them.
  virtual const SymbolTable &table() = 0;
};

class TabledSymbols final : public SymbolSource {
public:
  explicit TabledSymbols(std::shared_ptr<const SymbolTable> Table)
      : Table(std::move(Table)) {}

  const SymbolEntry *find(LinkAddress Where) override {
    return Table->find(Where);
  }
  std::string_view origin(const SymbolEntry &Entry) override {
    return Table->origin(Entry);
  }
  const SymbolTable &table() override { return *Table; }

private:
  std::shared_ptr<const SymbolTable> Table;
};

/// Where a binary's symbols came from.
struct SymbolProvenance {
  /// The file that most of them come from.
  std::string Source;
  /// Whether they are only what the binary exports.
  bool IsStripped = false;
  /// Whether names were lost to damage, so that stripping is not to blame.
  bool IsDamaged = false;
};

} // namespace llperf
