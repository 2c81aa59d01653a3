// Libraries that are mapped straight from a zip file, as Android's are. One is
// called `ARCHIVE!/MEMBER`.
#pragma once

#include "Object/MappedFile.h"

#include <vector>

namespace llperf {

inline constexpr std::string_view MemberSeparator = "!/";

struct ArchiveMember {
  std::string Name;
  /// Of its bytes in the archive.
  uint64_t Offset = 0, Size = 0;
};

/// The ELF files that are stored in it without compression. Empty for what is
/// no zip file.
std::vector<ArchiveMember> elfMembers(std::string_view Archive);

/// As MappedFile::open, for a path that may name a member.
llvm::Expected<MappedFile> openFileOrMember(const std::string &Path);

} // namespace llperf
