#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <zstd.h>
#include <zstd_errors.h>

namespace llperf {

enum class InflateStatus : uint8_t { More, Ended, Damaged, WindowTooLarge };

/// Decompresses zstd frames (RFC 8878) that follow each other, from input that
/// may be cut anywhere. The caller limits how far the data may grow.
class ZstdDecoder {
public:
  /// Drops what it reads from Input, and what it writes from Out. What it wrote
  /// before a fault is sound. Ended means that Input ended with a frame.
  InflateStatus decode(std::string_view &Input, std::span<char> &Out) {
    // lld writes a frame for each megabyte, and zstd stops after each.
    while (!failed()) {
      ZSTD_inBuffer Read{Input.data(), Input.size(), 0};
      ZSTD_outBuffer Written{Out.data(), Out.size(), 0};
      Result = ZSTD_decompressStream(Context.get(), &Written, &Read);
      Input.remove_prefix(Read.pos);
      Out = Out.subspan(Written.pos);
      if (Result == 0 && Input.empty())
        return InflateStatus::Ended;
      if (!failed() && (Result != 0 || Out.empty()))
        return InflateStatus::More;
    }
    return ZSTD_getErrorCode(Result) == ZSTD_error_frameParameter_windowTooLarge
               ? InflateStatus::WindowTooLarge
               : InflateStatus::Damaged;
  }

  /// After a fault, it reads and writes no more.
  bool failed() const { return ZSTD_isError(Result); }

private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> Context{
      ZSTD_createDCtx(), ZSTD_freeDCtx};
  /// Zero at the end of a frame.
  size_t Result = 0;
};

} // namespace llperf
