// All that annotating a function takes, so that a saved profile needs no
// binary. Session::loadCode fills it in, only for the functions asked for.
#pragma once

#include "Support/Address.h"
#include "Support/Id.h"

#include <optional>
#include <string>

namespace llperf {

using StringId = Id<std::string>;

enum class InstructionSet : uint8_t {
  Unknown,
  X86,
  X86_64,
  AArch64,
  Arm,
  Thumb,
  RiscV32,
  RiscV64,
};

/// There is one for each distinct path and checksum.
struct SourceFile {
  /// As the debug information has it.
  std::string Path;
  /// The MD5 that the compiler recorded, in hexadecimal, or empty.
  std::string Checksum;
  /// Absent unless it was asked for and found.
  std::optional<std::string> Text;
};
using SourceId = Id<SourceFile>;

/// A line of the function, or of one inlined into it.
struct CodeLine {
  /// The line that holds the inlined call; it comes earlier in the table.
  /// Nothing for a line of the function itself.
  Id<CodeLine> Caller;
  /// Spelt as Frame::Function is. Either of these may be nothing.
  StringId Function;
  SourceId File;
  uint32_t Line = 0;
};
using CodeLineId = Id<CodeLine>;

/// The innermost line, or none, from Offset up to the next row's.
struct CodeRow {
  uint32_t Offset = 0;
  CodeLineId Line;
};

/// What the instruction that holds Offset refers to, where its own bytes do not
/// say: it awaits a relocation, or completes an address begun by another.
struct CodeReference {
  uint32_t Offset = 0;
  StringId Name;
  int64_t Addend = 0;
};

/// The range of one symbol. Offsets count from Start, and are in order.
struct CodePart {
  /// Not demangled.
  StringId Name;
  LinkAddress Start;
  uint64_t Size = 0;
  /// Shorter than Size, usually empty, where no file has the code.
  std::string Bytes;
  std::vector<CodeRow> Rows;
  std::vector<CodeReference> References;
};

/// A function, variable or stub that the code may refer to.
struct CodeTarget {
  LinkAddress Start;
  uint64_t Size = 0;
  /// Not demangled.
  StringId Name;
};

struct FunctionCode {
  InstructionSet Machine = InstructionSet::Unknown;
  /// The part with the entry, then any `.cold` parts by address.
  std::vector<CodePart> Parts;
  Table<CodeLine> Lines;
  /// By address. Found without a disassembler, so some are never referred to.
  std::vector<CodeTarget> Targets;
  /// Whether this session has made it, so that there is no more to find.
  bool IsLoadedHere = false;

  bool hasBytes() const { return !Parts.empty() && !Parts[0].Bytes.empty(); }
  bool isComplete() const { return hasBytes() && !Lines.empty(); }
  /// For a kernel whose names were given at other addresses.
  void moveBy(uint64_t Distance) {
    for (CodePart &Part : Parts)
      Part.Start = Part.Start + Distance;
    for (CodeTarget &Target : Targets)
      Target.Start = Target.Start + Distance;
  }
};
using CodeId = Id<FunctionCode>;

/// Whether and where to look for the text of source files.
struct SourceSearch {
  bool WithText = false;
  /// Leading folders to replace, each with what replaces it, tried in order.
  std::vector<std::pair<std::string, std::string>> Map;
  /// As in objdump: a folder to put before each absolute path, after taking
  /// that many folders off its front.
  std::string Prefix;
  unsigned PrefixStrip = 0;
};

} // namespace llperf
