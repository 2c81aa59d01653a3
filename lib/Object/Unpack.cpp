#include "Object/Unpack.h"

#include "Object/ElfImage.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <algorithm>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <span>
#include <zstd.h>

namespace llperf {
namespace {

constexpr size_t UnpackedLimit = size_t(1) << 30;
constexpr size_t ChunkSize = size_t(1) << 18;

struct Progress {
  size_t Written = 0;
  bool Done = false, Failed = false;
};

llvm::Expected<std::string>
collect(llvm::function_ref<Progress(std::span<uint8_t>)> Fill) {
  std::string Out;
  while (Out.size() < UnpackedLimit) {
    size_t Used = Out.size();
    Out.resize(Used + ChunkSize);
    Progress Step =
        Fill({reinterpret_cast<uint8_t *>(Out.data()) + Used, ChunkSize});
    Out.resize(Used + Step.Written);
    if (Step.Failed || (!Step.Done && Step.Written == 0))
      return makeError("its compressed data is damaged or cut short");
    if (Step.Done)
      return Out;
  }
  return makeError("it unpacks to more than the limit of 1 GiB");
}

llvm::Expected<std::string> unpackXz(std::string_view In) {
  lzma_stream Stream = LZMA_STREAM_INIT;
  std::unique_ptr<lzma_stream, decltype(&lzma_end)> Guard(&Stream, lzma_end);
  if (lzma_stream_decoder(&Stream, UnpackedLimit, 0) != LZMA_OK)
    return makeError("out of memory");
  Stream.next_in = reinterpret_cast<const uint8_t *>(In.data());
  Stream.avail_in = In.size();
  return collect([&](std::span<uint8_t> Out) {
    Stream.next_out = Out.data();
    Stream.avail_out = Out.size();
    lzma_ret Result = lzma_code(&Stream, LZMA_FINISH);
    bool Done = Result == LZMA_STREAM_END;
    return Progress{Out.size() - Stream.avail_out, Done,
                    !Done && Result != LZMA_OK};
  });
}

llvm::Expected<std::string> unpackZstd(std::string_view In) {
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> Stream(ZSTD_createDCtx(),
                                                              ZSTD_freeDCtx);
  ZSTD_inBuffer Source = {In.data(), In.size(), 0};
  return collect([&](std::span<uint8_t> Out) {
    ZSTD_outBuffer Sink = {Out.data(), Out.size(), 0};
    size_t Result = ZSTD_decompressStream(Stream.get(), &Sink, &Source);
    return Progress{Sink.pos, Result == 0, ZSTD_isError(Result) != 0};
  });
}

template <uint32_t Wrapper>
llvm::Expected<std::string> inflate(std::string_view In) {
  auto Stream = std::make_unique<inflate_state>();
  isal_inflate_init(Stream.get());
  Stream->crc_flag = Wrapper;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only read.
  Stream->next_in = reinterpret_cast<uint8_t *>(const_cast<char *>(In.data()));
  Stream->avail_in = std::min(In.size(), UnpackedLimit);
  return collect([&](std::span<uint8_t> Out) {
    Stream->next_out = Out.data();
    Stream->avail_out = Out.size();
    int Result = isal_inflate(Stream.get());
    return Progress{Out.size() - Stream->avail_out,
                    Stream->block_state == ISAL_BLOCK_FINISH,
                    Result != ISAL_DECOMP_OK};
  });
}

} // namespace

llvm::Expected<MappedFile> unpack(MappedFile File) {
  std::string_view In = File.bytes();
  auto *Unpack = In.starts_with("\xfd\x37zXZ")        ? unpackXz
                 : In.starts_with("\x28\xb5\x2f\xfd") ? unpackZstd
                 : In.starts_with("\x1f\x8b")         ? inflate<ISAL_GZIP>
                                                      : nullptr;
  if (!Unpack)
    return File;
  llvm::Expected<std::string> Out = Unpack(In);
  if (!Out)
    return Out.takeError();
  return MappedFile(std::move(*Out), File.identity());
}

llvm::Expected<std::string> unpack(const ElfSection &Section) {
  return Section.Packing == Compression::Zstd
             ? unpackZstd(Section.Stored)
             : inflate<ISAL_ZLIB>(Section.Stored);
}

} // namespace llperf
