#include "Profile/MappedObject.h"

namespace llperf {

std::string MappedObject::identity() const {
  std::string Key(1, static_cast<char>(Kind));
  if (!Id.empty()) {
    Key += Id.asRecorded().bytes();
    return isRelocated() ? Key + "@" + ReferenceSymbol : Key;
  }
  for (const uint64_t Number :
       {uint64_t(DeviceMajor) << 32 | DeviceMinor, Inode,
        ReferenceAddress.Value, uint64_t(Path.size())})
    Key.append(reinterpret_cast<const char *>(&Number), sizeof(Number));
  return Key + Path + Name;
}

std::vector<std::string_view> MappedObject::names() const {
  std::vector<std::string_view> All{Name, Path};
  // perf calls it that once it has found a vmlinux.
  if (Kind == ObjectKind::Kernel)
    All.emplace_back("[kernel.vmlinux]");
  // A library that was mapped from a zip file goes by that too.
  if (const size_t End = Path.find("!/"); End != std::string::npos) {
    const std::string_view Archive(Path.data(), End);
    All.insert(All.end(), {Archive, Archive.substr(Archive.rfind('/') + 1)});
  }
  return All;
}

void ObjectSources::fillFrom(const ObjectSources &Other) {
  for (const auto Member :
       {&ObjectSources::Code, &ObjectSources::Symbols, &ObjectSources::Dwarf,
        &ObjectSources::NameRemedy, &ObjectSources::LineRemedy,
        &ObjectSources::Replacement, &ObjectSources::Change})
    if ((this->*Member).empty())
      this->*Member = Other.*Member;
  HasDamagedSymbols |= Other.HasDamagedSymbols;
  if (Faults.empty())
    Faults = Other.Faults;
  if (Warnings.empty())
    Warnings = Other.Warnings;
}

} // namespace llperf
