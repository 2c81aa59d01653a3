#pragma once

#include "llvm/Support/raw_ostream.h"

#include <memory>
#include <vector>

struct isal_zstream; // NOLINT(readability-identifier-naming): ISA-L's name.

namespace llperf {

/// Compresses what is written to it into Out, and ends that when destroyed.
class GzipStream final : public llvm::raw_ostream {
public:
  explicit GzipStream(llvm::raw_ostream &Out);
  ~GzipStream() override;

private:
  void write_impl(const char *Bytes, size_t Size) override;
  uint64_t current_pos() const override { return Taken; }
  void deflate();

  llvm::raw_ostream &Out;
  std::unique_ptr<isal_zstream> State;
  std::vector<uint8_t> Workspace, Block;
  uint64_t Taken = 0;
};

/// Whether it inflates to its end, with the right checksum.
bool isWholeGzip(std::string_view Bytes);

} // namespace llperf
