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
