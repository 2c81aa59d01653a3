#pragma once

#include "Dwarf/FrameSource.h"
#include "Object/ElfImage.h"

#include <functional>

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

/// Our own reader of one ELF file's DWARF. What has been read is kept, so
/// repeated small lookups are cheap. Damage costs only the answers that depend
/// on the damaged part.
class DebugInfo final : public FrameSource {
public:
  explicit DebugInfo(const ImagePtr &Image, Companions Others = {});
  ~DebugInfo() override;

  FrameTable lookup(std::span<const LinkAddress> Addresses, Depth Wanted,
                    Workers Threads) override;
  std::vector<LinkAddress> changesIn(LinkAddress Start, uint64_t Size) override;
  const Declaration *variableAt(LinkAddress Address) override;
  std::string qualifiedName(const Declaration &Entry) override;
  std::vector<std::string> takeProblems() override;
  void inflateAhead(const std::stop_token &Stop) override;
  void startInflating() override;

  /// In order, every address in the file at which the frames may change.
  std::vector<LinkAddress> allChanges(Workers Threads);
  /// In order, every address that variableAt knows.
  std::vector<LinkAddress> allVariables(Workers Threads);

private:
  struct State;
  std::unique_ptr<State> Self;
};

} // namespace llperf::dwarf
