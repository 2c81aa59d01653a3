#pragma once

#include "Support/Error.h"
#include "Support/ZstdDecoder.h"

namespace llperf {

enum class Compression : uint8_t { None, Zlib, Zstd, Gzip, Xz, Unknown };

/// Undoes compression a piece at a time. Errors give only the cause.
class Inflater {
public:
  /// Input outlives the inflater.
  static llvm::Expected<std::unique_ptr<Inflater>>
  create(Compression Kind, std::string_view Input);
  virtual ~Inflater() = default;

  /// Writes to the start of Out, and drops from Out what it wrote, even before
  /// an error. Returns whether there is more. Input that is cut short is an
  /// error, and so is an empty Out unless the stream has only its end left.
  llvm::Expected<bool> inflate(std::span<char> &Out);

  size_t unread() const { return Input.size(); }

protected:
  using Status = InflateStatus;

  explicit Inflater(std::string_view Input) : Input(Input) {}
  /// Drops what it reads from Input, and what it writes from Out.
  virtual Status advance(std::span<char> &Out) = 0;

  std::string_view Input;
};

} // namespace llperf
