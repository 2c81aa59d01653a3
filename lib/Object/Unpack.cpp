#include "Object/Unpack.h"

#include <algorithm>

namespace llperf {
namespace {

constexpr uint64_t MiB = 1 << 20;
constexpr uint64_t LargestFile = 1024 * MiB, LargestSection = 16384 * MiB;

/// Debug information grows about tenfold at most, while a run of zeros grows
/// thirty-thousandfold.
uint64_t inflatedLimit(uint64_t StoredSize, uint64_t Largest) {
  constexpr uint64_t MostGrowth = 256, AlwaysAllowed = 16 * MiB;
  return std::clamp(StoredSize * MostGrowth, AlwaysAllowed, Largest);
}

llvm::Error tooLarge(uint64_t Limit) {
  return makeError("it unpacks to more than the limit for its size, " +
                   llvm::Twine(Limit / MiB) + " MiB");
}

llvm::Expected<std::string> inflateAll(Inflater &Stream, uint64_t Limit) {
  constexpr size_t ChunkSize = 256 << 10;
  std::string Whole;
  for (bool HasMore = true; HasMore;) {
    Whole.resize(Whole.size() + ChunkSize);
    std::span<char> Room = std::span(Whole).last(ChunkSize);
    if (llvm::Error Failure = Stream.inflate(Room).moveInto(HasMore))
      return Failure;
    Whole.resize(Whole.size() - Room.size());
    if (Whole.size() > Limit)
      return tooLarge(Limit);
  }
  return Whole;
}

Compression compressionOf(std::string_view File) {
  return File.starts_with("\xfd\x37zXZ")        ? Compression::Xz
         : File.starts_with("\x28\xb5\x2f\xfd") ? Compression::Zstd
         : File.starts_with("\x1f\x8b")         ? Compression::Gzip
                                                : Compression::None;
}

/// In a file that was itself unpacked, growth counts from the size on disk.
uint64_t sectionLimit(const ElfImage &Image, const ElfSection &Section) {
  return inflatedLimit(
      std::min<uint64_t>(Section.Stored.size(), Image.identity().Size),
      LargestSection);
}

} // namespace

llvm::Expected<MappedFile> unpack(MappedFile File) {
  Compression Kind = compressionOf(File.bytes());
  if (Kind == Compression::None)
    return File;
  llvm::Expected<std::string> Whole =
      inflateAll(*llvm::cantFail(Inflater::create(Kind, File.bytes())),
                 inflatedLimit(File.bytes().size(), LargestFile));
  if (!Whole)
    return Whole.takeError();
  return MappedFile(std::move(*Whole), File.identity());
}

llvm::Expected<std::unique_ptr<Inflater>>
startUnpacking(const ElfImage &Image, const ElfSection &Section) {
  if (uint64_t Limit = sectionLimit(Image, Section); Section.Size > Limit)
    return tooLarge(Limit);
  return Inflater::create(Section.Packing, Section.Stored);
}

llvm::Expected<std::string> unpack(const ElfImage &Image,
                                   const ElfSection &Section) {
  auto Stream = startUnpacking(Image, Section);
  if (!Stream)
    return Stream.takeError();
  return inflateAll(**Stream, sectionLimit(Image, Section));
}

} // namespace llperf
