// Finds the names that a function's code refers to. Tools that save profiles do
// not link a disassembler, so this only looks for the few encodings that hold
// an address. On x86 it tries every byte, and so finds too many.
#pragma once

#include "Symbolize/Module.h"
#include "Symbolize/ProfileStrings.h"

namespace llperf {

class TargetFinder {
public:
  /// ObjectName is for naming stripped functions.
  TargetFinder(Module &Names, const ElfImage &Image,
               std::string_view ObjectName, ProfileStrings &Strings);

  /// Fills in Code's Targets and the References of its parts.
  void addTo(FunctionCode &Code);

private:
  std::optional<CodeTarget> targetAt(LinkAddress Where, bool IsCode);
  void addTarget(LinkAddress Where, bool IsCode);
  void addReference(CodePart &Part, size_t Offset, LinkAddress Where);
  void addRelocations(CodePart &Part, InstructionSet Machine);
  void scanX86(const CodePart &Part, bool Is64Bit);
  void scanAArch64(CodePart &Part);
  void scanArm(const CodePart &Part);
  void scanThumb(const CodePart &Part);
  void scanRiscV(CodePart &Part);

  struct Relocation {
    const ElfSection *Table;
    ElfRelocation Entry;
  };
  std::optional<ElfSymbol> symbolOf(const Relocation &Each) const;

  Module &Names;
  const ElfImage &Image;
  std::string_view ObjectName;
  ProfileStrings &Strings;
  /// By the address that they change: in a relocatable file those of its code,
  /// and in any other those of the global offset table.
  std::map<LinkAddress, Relocation> Relocations;
  /// Of the function being scanned.
  std::map<LinkAddress, CodeTarget> Found;
};

} // namespace llperf
