#pragma once

#include "Common/Pager.h"
#include "Support/Error.h"

#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <functional>
#include <string>
#include <system_error>

namespace llperf {

/// Whether the file begins with the magic number of perf.data.
bool startsAsRecording(const std::string &Path);

/// Standard output, or a file that appears whole or not at all.
class Output : public llvm::raw_ostream {
public:
  /// Called at the first write that fails, so that no more work is wasted.
  using FailureHandler = std::function<void(std::error_code)>;

  /// BeforeShown is called before the first write to anything but a file. A
  /// pipe counts, since a pager may be at its other end.
  Output(std::function<void()> BeforeShown, FailureHandler OnFailure);
  ~Output() override;

  /// Writes to Path from now on. Call it before the first write.
  llvm::Error redirect(const std::string &Path);
  /// If standard output is a terminal, text that turns out longer than its
  /// screen goes through the pager. Call it before the first write.
  void pageIfLong();
  /// Whether the terminal is the pager's.
  bool isPaged() const { return Paging.isRunning(); }
  /// Shows what was held back, and waits for the pager. Safe in a signal
  /// handler.
  void endPaging();
  /// Whether commit would put the output in the place of that file.
  bool replaces(const std::string &Path) const;
  /// Flushes, closes, and gives the file its name.
  void commit();
  /// Leaves whatever was at the path before. Safe in a signal handler.
  void discard() const;

  bool is_displayed() const override;
  /// The terminal's width, or 0 when this is not a terminal.
  unsigned columns() const;

private:
  void write_impl(const char *Bytes, size_t Size) override;
  uint64_t current_pos() const override { return Written; }
  size_t preferred_buffer_size() const override { return size_t{64} << 10; }

  std::function<void()> BeforeShown;
  FailureHandler OnFailure;
  std::string Temporary, Target;
  /// Whether Temporary may exist.
  std::atomic<bool> IsPending = false;
  int Descriptor = 1;
  uint64_t Written = 0;
  Pager Paging;
  int PagerPipe = -1;
  /// While it is unknown whether the text fits: that text, and the lines left.
  std::string Held;
  size_t RowsLeft = 0;
};

} // namespace llperf
