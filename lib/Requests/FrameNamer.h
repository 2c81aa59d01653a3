#ifndef LLPERF_REQUESTS_FRAMENAMER_H
#define LLPERF_REQUESTS_FRAMENAMER_H

#include "Requests/AddressBatch.h"
#include "Requests/Answer.h"

#include <memory>
#include <string_view>
#include <vector>

namespace llperf::requests {

/// Chooses the frames, names and paths that a format shows, and demangles each
/// name once. Names are told apart by where they lie in memory, so a namer must
/// not outlive their modules. Safe on any thread.
class FrameNamer {
public:
  explicit FrameNamer(const Format &How);
  ~FrameNamer();

  /// How much debug information the format needs.
  dwarf::Depth depth() const;

  /// Adds at least one frame, innermost first.
  void addFrames(std::vector<ShownFrame> &Out, const Resolved &Found);
  /// The innermost line, under the name of the function that holds its code.
  ShownFrame flatFrame(const Resolved &Found);
  /// A symbol, and where it is declared if that is known.
  ShownFrame declaration(const SymbolEntry &Symbol,
                         const dwarf::Declaration *Declared);

private:
  struct Shard;

  std::string_view shownName(std::string_view Name);
  std::string_view shownPath(const dwarf::SourceFile *File) const;
  ShownFrame shownFrame(const dwarf::Frame &Frame, const Resolved *Outermost);

  const Format &How;
  std::unique_ptr<Shard[]> Shards;
};

} // namespace llperf::requests

#endif
