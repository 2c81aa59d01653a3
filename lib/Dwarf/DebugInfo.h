#pragma once

#include "Dwarf/Frame.h"
#include "Object/ElfImage.h"
#include "Support/Parallel.h"

#include <functional>
#include <stop_token>

namespace llperf {
class GoTable;
}

namespace llperf::dwarf {

/// How to reach the files that hold the rest of the debug information. The
/// callbacks may be empty, and may run on any thread, one at a time.
struct Companions {
  /// The file shared through dwz, or null. Path is as recorded: if relative,
  /// it starts from the real folder of the debug file. If Id is not empty, the
  /// file must have that build id. It is empty for .debug_sup, whose checksum
  /// DebugInfo compares itself.
  std::function<ImagePtr(const std::string &Path, const BuildId &Id)>
      OpenSupplement;
  /// A .dwo or .dwp file, or null. DebugInfo compares the units' ids itself.
  std::function<ImagePtr(const std::string &Path)> OpenSplit;
  /// Packages to try, in order: --dwp, or the binary's path with ".dwp" added.
  std::vector<std::string> PackagePaths;
  /// Where to look for a .dwo that is not at its recorded path, such as the
  /// binary's folder.
  std::vector<std::string> SplitFolders;
  /// Answers for the code that the DWARF leaves out. May be null.
  std::shared_ptr<const GoTable> Go;
};

enum class Depth : uint8_t {
  /// At most one frame: the innermost file and line, with no function. Much
  /// cheaper, since it reads little besides line tables.
  Lines,
  /// A frame for the function and for each call inlined into it.
  Inlines,
};

/// The DWARF of one ELF file. Nothing is read until it is needed, and what has
/// been read is kept, so repeated small lookups are cheap. Damage costs only
/// the answers that depend on the damaged part.
///
/// One thread at a time may use an object; different objects share nothing.
class DebugInfo {
public:
  explicit DebugInfo(const ImagePtr &Image, Companions Others = {});
  ~DebugInfo();

  /// Inflates what a lookup at Depth::Inlines may need. Unlike the other
  /// members, it may run beside them.
  void inflateAhead(const std::stop_token &Stop);
  /// The same on a thread of its own, if there is enough to inflate.
  void startInflating();

  /// Addresses may come in any order, and repeat. Small batches start no
  /// threads unless there is much to inflate.
  FrameTable lookup(std::span<const LinkAddress> Addresses, Depth Wanted,
                    Workers Threads = {});

  /// Start, and in order each later address of a function's code where its
  /// frames may change. Start must have been looked up with Depth::Inlines.
  std::vector<LinkAddress> changesIn(LinkAddress Start, uint64_t Size);

  /// The function, not counting inlined ones, whose code holds Address, or
  /// null.
  const Declaration *functionAt(LinkAddress Address);
  /// The static variable that starts at Address (as its symbol gives it), or
  /// null. The first call reads every unit.
  const Declaration *variableAt(LinkAddress Address);

  /// The name within its namespaces, classes and functions, for an entry with
  /// no linkage name: "run::{lambda at app.cc:3:16}::operator()".
  std::string qualifiedName(const Declaration &Entry);

  /// The problems met since the last call, each once, in a fixed order. Each
  /// gives the cause and any remedy, to follow "PATH: ".
  std::vector<std::string> takeProblems();

private:
  struct State;
  std::unique_ptr<State> Self;
};

} // namespace llperf::dwarf
