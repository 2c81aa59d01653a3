#include "Profile/ZstdText.h"

#include "llvm/Support/Endian.h"

#include <zstd.h>

namespace llperf {

constexpr size_t BlockSize = 128 << 10;
/// Real profiles shrink some ten to fifty times.
constexpr uint64_t MostInflation = 1000;

bool startsLikeZstd(std::span<const uint8_t> Start) {
  return Start.size() >= 4 &&
         llvm::support::endian::read32le(Start.data()) == ZSTD_MAGICNUMBER;
}

std::string compressWithZstd(std::string_view Text) {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> Context(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(Context.get(), ZSTD_c_checksumFlag, 1);
  std::string Packed(ZSTD_compressBound(Text.size()), '\0');
  Packed.resize(ZSTD_compress2(Context.get(), Packed.data(), Packed.size(),
                               Text.data(), Text.size()));
  return Packed;
}

LineSource::LineSource(ByteSource Bytes, bool Compressed)
    : Bytes(std::move(Bytes)),
      Zstd(Compressed ? std::make_unique<ZstdDecoder>() : nullptr) {}

llvm::Error LineSource::readMore() {
  if (Unread.empty()) {
    Packed.resize(BlockSize);
    llvm::Expected<size_t> Got = Bytes(Packed);
    if (!Got)
      return Got.takeError();
    Packed.resize(*Got);
    Unread = {reinterpret_cast<const char *>(Packed.data()), Packed.size()};
  }
  size_t Had = Text.size();
  if (Zstd) {
    Text.resize(Had + BlockSize);
    std::span<char> Room = std::span(Text).last(BlockSize);
    size_t Offered = Unread.size();
    Zstd->decode(Unread, Room);
    Text.resize(Text.size() - Room.size());
    // The lines before a fault are given first.
    if (Zstd->failed() && Text.size() == Had)
      return makeError("its compressed data is damaged");
    Allowed += MostInflation * (Offered - Unread.size());
    Inflated += Text.size() - Had;
    if (Inflated > Allowed)
      return makeError(
          "it grows more than " + llvm::Twine(MostInflation) +
          " times, the limit; if it is sound, unpack it with zstd");
  } else {
    Text += std::exchange(Unread, {});
  }
  Ended = Packed.empty() && Text.size() == Had;
  // zstd gives nothing of a block until it has all of it.
  if (Ended && Zstd && Inflated == 0)
    return makeError(
        "its compressed data is cut short or empty; copy or export it again");
  return llvm::Error::success();
}

llvm::Expected<std::optional<std::string_view>> LineSource::next() {
  size_t End = Text.find('\n', TextUsed);
  while (End == std::string::npos && !Ended) {
    Text.erase(0, std::exchange(TextUsed, 0));
    size_t Searched = Text.size();
    if (Searched > LongestLine)
      return makeError("longer than the limit of " +
                       llvm::Twine(LongestLine >> 20) + " MiB");
    if (llvm::Error Failure = readMore())
      return Failure;
    End = Text.find('\n', Searched);
  }
  if (TextUsed == Text.size())
    return std::nullopt;
  Unterminated = End == std::string::npos;
  std::string_view Line =
      std::string_view(Text).substr(TextUsed, End - TextUsed);
  TextUsed = Unterminated ? Text.size() : End + 1;
  return Line;
}

} // namespace llperf
