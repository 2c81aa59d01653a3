#pragma once

#include "Support/Error.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace llperf {

/// A file or pipe. It is read, not mapped, so that memory does not follow its
/// size and a file cut short under us is an early end, not a signal.
class InputFile {
public:
  /// A path of `-` is standard input, and a folder stands for its file `data`.
  static llvm::Expected<std::unique_ptr<InputFile>>
  open(const std::string &Given);
  InputFile(const InputFile &) = delete;
  InputFile &operator=(const InputFile &) = delete;
  ~InputFile();

  /// As messages name it.
  const std::string &name() const { return Name; }
  /// Empty for standard input.
  const std::string &path() const { return Path; }
  bool isInFolder() const { return Path != Name && !Path.empty(); }
  /// Its first bytes, which say what it is. Reading leaves them to be read.
  std::span<const uint8_t> start() const { return Start; }
  bool isSeekable() const { return Seekable; }
  /// Of a pipe, how much has been read.
  uint64_t size() const { return Seekable ? Size : PipePosition; }
  /// In nanoseconds since 1970; zero for a pipe.
  int64_t modifiedAt() const { return ModifiedAt; }

  /// Fills Into unless the input ends, and returns how much it read. In a
  /// pipe, Offset may not lie before the end of the last read.
  llvm::Expected<size_t> read(uint64_t Offset, std::span<uint8_t> Into);

  /// Makes an unread pipe seekable, by copying it to a temporary file.
  llvm::Error spool();

private:
  InputFile(std::string Name, int Descriptor)
      : Name(std::move(Name)), Descriptor(Descriptor) {}

  std::string Name, Path;
  std::vector<uint8_t> Start;
  int Descriptor;
  bool Seekable = false;
  uint64_t Size = 0, PipePosition = 0;
  int64_t ModifiedAt = 0;
};

} // namespace llperf
