// What every unit test includes: Catch2, version 2 or 3, and shared helpers.

#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace llperf {

/// The value, or a failed test that shows the error.
template <typename T> T valueOf(llvm::Expected<T> Result) {
  if (!Result)
    FAIL(llvm::toString(Result.takeError()));
  return std::move(*Result);
}

/// A recording that utils/build-recording makes from text. It is removed with
/// this object.
class TestRecording {
public:
  explicit TestRecording(llvm::StringRef Text,
                         llvm::ArrayRef<llvm::StringRef> Options = {});
  TestRecording(const TestRecording &) = delete;
  TestRecording &operator=(const TestRecording &) = delete;
  ~TestRecording();

  std::string path() const { return Folder + "/perf.data"; }

private:
  std::string Folder;
};

} // namespace llperf
