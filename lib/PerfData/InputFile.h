#ifndef LLPERF_PERFDATA_INPUTFILE_H
#define LLPERF_PERFDATA_INPUTFILE_H

#include "Support/Error.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace llperf {

/// A file or pipe. It is read, not mapped, so that memory does not follow its
/// size and a file cut short under us is an early end, not a signal.
class InputFile {
public:
  /// A path of `-` is standard input.
  static llvm::Expected<std::unique_ptr<InputFile>>
  open(const std::string &Path);
  InputFile(const InputFile &) = delete;
  InputFile &operator=(const InputFile &) = delete;
  ~InputFile();

  /// As messages name it.
  const std::string &name() const { return Name; }
  bool isSeekable() const { return Seekable; }
  /// Of a seekable file.
  uint64_t size() const { return Size; }
  /// In nanoseconds since 1970; zero for a pipe.
  int64_t modifiedAt() const { return ModifiedAt; }

  /// Fills Into unless the input ends, and returns how much it read. In a
  /// pipe, Offset may not lie before the end of the last read.
  llvm::Expected<size_t> read(uint64_t Offset, std::span<uint8_t> Into);

  /// Makes a pipe seekable by copying it to a temporary file. Start is all
  /// that was read so far.
  llvm::Error spool(std::span<const uint8_t> Start);

private:
  InputFile(std::string Name, int Descriptor)
      : Name(std::move(Name)), Descriptor(Descriptor) {}

  std::string Name;
  int Descriptor;
  bool Seekable = false;
  uint64_t Size = 0, PipePosition = 0;
  int64_t ModifiedAt = 0;
};

} // namespace llperf

#endif
