// Lines of text that may be compressed with zstd.
#pragma once

#include "Support/Error.h"
#include "Support/ZstdDecoder.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace llperf {

/// Fills its argument with the next bytes, unless they end first.
using ByteSource = std::function<llvm::Expected<size_t>(std::span<uint8_t>)>;

bool startsLikeZstd(std::span<const uint8_t> Start);
std::string compressWithZstd(std::string_view Text);

class LineSource {
public:
  static constexpr size_t LongestLine = 256 << 20;

  LineSource(ByteSource Bytes, bool Compressed);

  /// Valid until the next call; nothing at the end. A last line may lack its
  /// line feed.
  llvm::Expected<std::optional<std::string_view>> next();
  /// Whether the line last given was that last one.
  bool lacksLineFeed() const { return Unterminated; }

private:
  llvm::Error readMore();

  ByteSource Bytes;
  std::unique_ptr<ZstdDecoder> Zstd;
  std::vector<uint8_t> Packed;
  /// The end of Packed.
  std::string_view Unread;
  uint64_t Allowed = 32 << 20, Inflated = 0;
  std::string Text;
  size_t TextUsed = 0;
  bool Ended = false, Unterminated = false;
};

} // namespace llperf
