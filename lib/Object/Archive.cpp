// A zip file ends with a record that points to its directory. Each entry there
// points to a local header, which the member's bytes follow. A script may stand
// before the archive, and then the offsets may count from after it.
//
// See sections 4.3.7, 4.3.12 and 4.3.16 of PKWARE's APPNOTE.TXT.
#include "Object/Archive.h"

#include "Support/ByteCursor.h"

#include "llvm/BinaryFormat/ELF.h"

namespace llperf {

std::vector<ArchiveMember> elfMembers(std::string_view Archive) {
  constexpr size_t LongestEnd = 22 + UINT16_MAX;
  constexpr uint16_t Stored = 0;
  const auto At = [&](uint64_t Offset) {
    return ByteCursor(Archive, /*LittleEndian=*/true, Offset);
  };
  std::vector<ArchiveMember> Members;
  const size_t Tail = Archive.size() - std::min(Archive.size(), LongestEnd);
  const size_t InTail = Archive.substr(Tail).rfind("PK\5\6");
  if (InTail == std::string_view::npos)
    return Members;
  ByteCursor End = At(Tail + InTail + 12);
  const uint64_t Directory = Tail + InTail - End.u32();
  const uint64_t Prefix = Directory - End.u32();
  for (ByteCursor Entry = At(Directory); Entry.take(4) == "PK\1\2";) {
    Entry.skip(6); // Two versions, and flags.
    const uint16_t Method = Entry.u16();
    Entry.skip(8); // The date and a checksum.
    const uint64_t Size = Entry.u32();
    Entry.skip(4);
    const uint64_t NameSize = Entry.u16(), ExtraSize = Entry.u16();
    const uint64_t CommentSize = Entry.u16();
    Entry.skip(8); // A disk's number, and attributes.
    ByteCursor Local = At(Prefix + Entry.u32() + 26);
    const std::string_view Name = Entry.take(NameSize);
    Entry.skip(ExtraSize + CommentSize);
    const uint64_t LocalNameSize = Local.u16(), LocalExtraSize = Local.u16();
    Local.skip(LocalNameSize + LocalExtraSize);
    const std::string_view Bytes = Local.take(Size);
    if (Method == Stored && Bytes.starts_with(llvm::ELF::ElfMagic))
      Members.push_back(
          {std::string(Name), uint64_t(Bytes.data() - Archive.data()), Size});
  }
  return Members;
}

llvm::Expected<MappedFile> openFileOrMember(const std::string &Path) {
  const size_t Separator = Path.find(MemberSeparator);
  if (Separator == std::string::npos || FileIdentity::of(Path))
    return MappedFile::open(Path);
  llvm::Expected<MappedFile> Archive =
      MappedFile::open(Path.substr(0, Separator));
  if (!Archive)
    return Archive;
  for (const ArchiveMember &Member : elfMembers(Archive->bytes()))
    if (Member.Name == Path.substr(Separator + MemberSeparator.size()))
      return Archive->part(Member.Offset, Member.Size);
  return makeError("the archive stores no such ELF file without compression");
}

} // namespace llperf
