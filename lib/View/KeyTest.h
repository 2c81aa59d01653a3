#pragma once

#include "Support/Error.h"

#include <memory>
#include <set>
#include <string>

namespace llperf {

struct KeyValue;
struct SortKey;

/// The value of --where, such as `fd=1`, `count>4096` or `variable=table`.
struct KeyTest {
  std::string Word, Relation, Value;
  /// What Word names. Null until findTestKeys has seen the input.
  std::shared_ptr<const SortKey> Key;
  /// Value and each entry in it, as they would be read for each kind of key.
  std::set<std::string> Texts, Functions;
  std::set<int64_t> Numbers;

  static llvm::Expected<KeyTest> parse(std::string_view Text);
  bool comparesOrder() const { return Relation != "=" && Relation != "!="; }
  bool accepts(const KeyValue &Found) const;
};

} // namespace llperf
