#include "Object/Inflater.h"

#include <algorithm>
#include <isa-l/igzip_lib.h>
#include <lzma.h>

namespace llperf {
namespace {

/// zstd's own default limit, and twice the window of `xz -9`.
constexpr uint64_t LargestWindow = uint64_t(1) << 27;

uint8_t *asUnsigned(const char *Bytes) {
  return reinterpret_cast<uint8_t *>(const_cast<char *>(Bytes));
}

class DeflateInflater : public Inflater {
public:
  DeflateInflater(std::string_view Input, uint32_t Wrapper) : Inflater(Input) {
    isal_inflate_init(&State);
    State.crc_flag = Wrapper;
  }

private:
  Status advance(std::span<char> &Out) override {
    size_t Offered = std::min<size_t>(Input.size(), 1 << 30);
    State.next_in = asUnsigned(Input.data());
    State.avail_in = Offered;
    State.next_out = asUnsigned(Out.data());
    State.avail_out = Out.size();
    int Result = isal_inflate(&State);
    Input.remove_prefix(Offered - std::min<size_t>(State.avail_in, Offered));
    Out = Out.last(std::min<size_t>(State.avail_out, Out.size()));
    if (Result != ISAL_DECOMP_OK)
      return Status::Damaged;
    return State.block_state == ISAL_BLOCK_FINISH ? Status::Ended
                                                  : Status::More;
  }

  inflate_state State;
};

class ZstdInflater : public Inflater {
public:
  explicit ZstdInflater(std::string_view Input) : Inflater(Input) {}

private:
  Status advance(std::span<char> &Out) override {
    return Decoder.decode(Input, Out);
  }

  ZstdDecoder Decoder;
};

class XzInflater : public Inflater {
public:
  explicit XzInflater(std::string_view Input) : Inflater(Input) {
    constexpr uint64_t BesidesWindow = 1 << 20;
    // If this fails, so does decoding.
    [[maybe_unused]] lzma_ret Result =
        lzma_stream_decoder(&State, LargestWindow + BesidesWindow, 0);
  }
  ~XzInflater() override { lzma_end(&State); }

private:
  Status advance(std::span<char> &Out) override {
    State.next_in = asUnsigned(Input.data());
    State.avail_in = Input.size();
    State.next_out = asUnsigned(Out.data());
    State.avail_out = Out.size();
    lzma_ret Result = lzma_code(&State, LZMA_FINISH);
    Input.remove_prefix(Input.size() - State.avail_in);
    Out = Out.last(State.avail_out);
    if (Result == LZMA_MEMLIMIT_ERROR)
      return Status::WindowTooLarge;
    if (Result == LZMA_STREAM_END)
      return Status::Ended;
    return Result == LZMA_OK ? Status::More : Status::Damaged;
  }

  lzma_stream State = LZMA_STREAM_INIT;
};

} // namespace

llvm::Expected<std::unique_ptr<Inflater>>
Inflater::create(Compression Kind, std::string_view Input) {
  switch (Kind) {
  case Compression::Zlib:
    return std::make_unique<DeflateInflater>(Input, ISAL_ZLIB);
  case Compression::Gzip:
    return std::make_unique<DeflateInflater>(Input, ISAL_GZIP);
  case Compression::Zstd:
    return std::make_unique<ZstdInflater>(Input);
  case Compression::Xz:
    return std::make_unique<XzInflater>(Input);
  default:
    return makeError("its kind of compression is unknown");
  }
}

llvm::Expected<bool> Inflater::inflate(std::span<char> &Out) {
  size_t Room = Out.size();
  Status Result = advance(Out);
  if (Result == Status::WindowTooLarge)
    return makeError("its compression window is larger than the limit of " +
                     llvm::Twine(LargestWindow >> 20) + " MiB");
  if (Result == Status::Damaged ||
      (Result == Status::More && Out.size() == Room))
    return makeError("its compressed data is damaged or cut short");
  return Result == Status::More;
}

} // namespace llperf
