#pragma once

#include "Dwarf/FrameSource.h"
#include "Profile/Profile.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace llperf {

/// Adds to Profile::Strings, keeping each string there once.
class ProfileStrings {
public:
  explicit ProfileStrings(Profile &Named) : Strings(Named.Strings) {
    for (size_t I = 0; I < Strings.size(); ++I)
      Interned.try_emplace(Strings[I], I);
  }

  StringId intern(std::string_view Text) {
    auto [Slot, IsNew] = Interned.try_emplace(Text, Strings.size());
    if (IsNew)
      Strings.emplace_back(Text);
    return Slot->second;
  }

  StringId nameOf(const dwarf::Declaration *Function,
                  dwarf::FrameSource &Dwarf) {
    return internOnce(Function, [&] {
      return Function->LinkageName.empty() ? Dwarf.qualifiedName(*Function)
                                           : std::string(Function->LinkageName);
    });
  }

  StringId pathOf(const dwarf::SourceFile *File) {
    return internOnce(File, [&] { return File->Path; });
  }

private:
  template <typename Maker>
  StringId internOnce(const void *Key, Maker MakeText) {
    if (!Key)
      return {};
    StringId &Slot = BySource[Key];
    if (!Slot)
      Slot = intern(MakeText());
    return Slot;
  }

  Table<std::string> &Strings;
  llvm::StringMap<StringId> Interned;
  llvm::DenseMap<const void *, StringId> BySource;
};

} // namespace llperf
