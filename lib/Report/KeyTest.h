#ifndef LLPERF_REPORT_KEYTEST_H
#define LLPERF_REPORT_KEYTEST_H

#include "Support/Error.h"

#include <string>
#include <string_view>

namespace llperf {

struct KeyValue;

/// The value of --where, such as `fd=1`, `count>4096` or `variable=table`.
struct KeyTest {
  std::string Key, Relation, Value;

  static llvm::Expected<KeyTest> parse(std::string_view Text);
  bool comparesOrder() const { return Relation != "=" && Relation != "!="; }
  /// IsNumber says whether Found.Number is its value.
  bool accepts(const KeyValue &Found, bool IsNumber) const;
};

} // namespace llperf

#endif
