#pragma once

#include "Requests/AddressBatch.h"
#include "Requests/Answer.h"
#include "Requests/NameCache.h"

namespace llperf::requests {

/// How much debug information a format needs.
dwarf::Depth depthFor(const Format &How);
/// Looks up all that a format needs.
void resolveFor(const Format &How, AddressBatch &Addresses, Workers Threads);

/// Chooses the frames, names and paths that a format shows. Each thread needs
/// its own, which must last as long as any that shares its cache.
class FrameNamer {
public:
  FrameNamer(const Format &How, NameCache &Names) : How(How), Names(Names) {}

  /// Starts to read what these answers will need. Requests come in no order,
  /// so waiting for each read in turn would take most of the time.
  void prefetch(std::span<const Resolved> Coming) const;

  /// Adds at least one frame, innermost first.
  void addFrames(std::vector<ShownFrame> &Out, const Resolved &Found);
  /// The innermost line, under the name of the function that holds its code.
  ShownFrame flatFrame(const Resolved &Found);
  /// A symbol, and where it is declared if that is known.
  ShownFrame declaration(const SymbolEntry &Symbol,
                         const dwarf::Declaration *Declared);

private:
  std::string_view shownName(std::string_view Name);
  std::string_view shownPath(const dwarf::SourceFile *File) const;
  ShownFrame shownFrame(const dwarf::Frame &Frame, const Resolved *Outermost);
  /// Innermost is the shown form of Found's first frame.
  void approximate(ShownFrame &Innermost, const Resolved &Found) const;

  const Format &How;
  NameCache &Names;
  NameCache::Memory Store;
};

} // namespace llperf::requests
