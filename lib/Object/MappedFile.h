#pragma once

#include "Support/Error.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace llperf {

/// Enough to tell that a path now leads to another file, or a rewritten one.
struct FileIdentity {
  uint64_t Device = 0, Inode = 0, Size = 0;
  /// In nanoseconds since 1970.
  int64_t ModifiedAt = 0, ChangedAt = 0;

  bool operator==(const FileIdentity &) const = default;

  /// Nothing if the path leads nowhere.
  static std::optional<FileIdentity> of(const std::string &Path);
};

/// When the file was made, in nanoseconds since 1970. Where its file system
/// does not say: when it or its attributes were last changed.
int64_t createdAt(const std::string &Path);

bool hasInode(const std::string &Path, uint64_t Inode);

/// A file's bytes, held without a descriptor. Copies share them.
class MappedFile {
public:
  /// Refuses all but regular files, since a path from a recording may name a
  /// device or a pipe. Errors give only the cause.
  static llvm::Expected<MappedFile> open(const std::string &Path);
  explicit MappedFile(std::string Contents, const FileIdentity &Origin = {});

  std::string_view bytes() const { return Bytes; }
  const FileIdentity &identity() const { return Identity; }
  /// What tells apart files that had one inode number in turn. Zero: unknown.
  uint32_t inodeGeneration() const { return Generation; }

  /// Those of its bytes, as a file with the same identity.
  MappedFile part(uint64_t Offset, uint64_t Size) const {
    MappedFile Part = *this;
    Part.Bytes = Bytes.substr(Offset, Size);
    return Part;
  }

  /// Lets pages that will not be read again leave this process's memory.
  void evict(std::string_view Part) const;

private:
  MappedFile() = default;

  std::shared_ptr<const void> Owner;
  std::string_view Bytes;
  FileIdentity Identity;
  uint32_t Generation = 0;
  bool IsMapped = false;
};

} // namespace llperf
