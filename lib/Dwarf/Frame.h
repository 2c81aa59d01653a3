// What the debug information says about an address. Every pointer and view
// here lives as long as the FrameSource that gave it.
#pragma once

#include "Support/Address.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace llperf::dwarf {

class Arena;
class Unit;

/// Two units that name one file may give two of these.
struct SourceFile {
  /// Joined to the compilation directory.
  std::string_view Path;
  /// Without the compilation directory, as for --relativenames.
  std::string_view RelativePath;
  /// The 16 bytes of its MD5, or empty.
  std::string_view Checksum;

  std::string_view baseName() const { return Path.substr(Path.rfind('/') + 1); }
};

/// A function or variable as declared. Frames of one function mostly share
/// one, so its address is a good key for a cache, but does not identify it.
struct Declaration {
  /// Mangled. Empty in C, and for many local C++ functions.
  std::string_view LinkageName;
  std::string_view Name;
  /// Null when unknown.
  const SourceFile *File = nullptr;
  uint32_t Line : 31 = 0;
  /// The abbreviation gives the file, which llvm-symbolizer then leaves out.
  bool FileIsImplicit : 1 = false;
  /// Where the entry is, for DebugInfo::qualifiedName.
  uint32_t EntryOffset = 0;
  Unit *Owner = nullptr;

  /// What llvm-symbolizer prints by default, before demangling.
  std::string_view linkageOrName() const {
    return LinkageName.empty() ? Name : LinkageName;
  }
};

struct Frame {
  static constexpr LinkAddress NoStart{~uint64_t(0)};

  /// Null for code that has lines only, such as assembly, and at Depth::Lines.
  const Declaration *Function = nullptr;
  /// Null when unknown.
  const SourceFile *File = nullptr;
  /// Where this copy of the function starts; NoStart if it is in pieces.
  LinkAddress Start = NoStart;
  uint32_t Line = 0;
  uint32_t Column = 0;
  uint32_t Discriminator = 0;
};

/// A variable or parameter of a function, or of one inlined into it.
struct Local {
  std::string Function, Name, File;
  uint64_t Line = 0;
  /// From the frame base, if it lives in the frame.
  std::optional<int64_t> FrameOffset;
  std::optional<uint64_t> Size;
  /// For HWASan's memory tags.
  std::optional<uint64_t> TagOffset;
};

/// The answers to one batch of addresses.
class FrameTable {
public:
  /// The frames of the batch's Index'th address, innermost first. Empty when
  /// the debug information does not cover it. Valid while this table lives.
  std::span<const Frame> operator[](size_t Index) const {
    return Answers[SlotOfRequest[Index]];
  }
  size_t size() const { return SlotOfRequest.size(); }

private:
  friend class Batch;

  std::vector<uint32_t> SlotOfRequest;
  std::vector<std::span<const Frame>> Answers;
  std::shared_ptr<Arena> Storage;
};

} // namespace llperf::dwarf
