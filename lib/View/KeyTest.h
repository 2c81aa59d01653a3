#ifndef LLPERF_VIEW_KEYTEST_H
#define LLPERF_VIEW_KEYTEST_H

#include "Support/Error.h"

#include <memory>
#include <string>
#include <string_view>

namespace llperf {

struct KeyValue;
struct SortKey;

/// The value of --where, such as `fd=1`, `count>4096` or `variable=table`.
struct KeyTest {
  std::string Word, Relation, Value;
  /// What Word names. Null until findTestKeys has seen the input.
  std::shared_ptr<const SortKey> Key;

  static llvm::Expected<KeyTest> parse(std::string_view Text);
  bool comparesOrder() const { return Relation != "=" && Relation != "!="; }
  bool accepts(const KeyValue &Found) const;
};

} // namespace llperf

#endif
