// A location with inlined calls stands for several frames. Numbering them all
// lets every later step work on integers and plain arrays.
#ifndef LLPERF_KEYS_SITES_H
#define LLPERF_KEYS_SITES_H

#include "Profile/Profile.h"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace llperf {

/// A function, inlined or not, at a location.
struct Site {
  /// Nothing for the root of truncated stacks.
  LocationId Where;
  bool Inlined = false;
  /// Null where there is no debug information.
  const Frame *Source = nullptr;
};
using SiteId = Id<Site>;

class SiteTable {
public:
  /// Without Inlines, a location is one frame of a stack.
  SiteTable(const Profile &Data, bool Inlines);

  size_t size() const { return Sites.size(); }
  const Site &operator[](SiteId Which) const { return Sites[Which]; }

  /// What a sample at Where is charged to: the real function, at the innermost
  /// line.
  static SiteId sampled(LocationId Where) { return SiteId(Where.Index); }
  SiteId truncatedRoot() const { return SiteId(Data.Locations.size()); }

  /// The frames that Where puts on a stack, outermost first.
  std::span<const SiteId> frames(LocationId Where) const {
    return {Frames.data() + FrameStart[Where.Index],
            Frames.data() + FrameStart[Where.Index + 1]};
  }

  /// Not demangled. Empty when it has no name.
  std::string_view functionName(SiteId Which) const;

private:
  const Profile &Data;
  Table<Site> Sites;
  std::vector<SiteId> Frames;
  std::vector<uint32_t> FrameStart;
};

/// Whether Where has a true name, not one made up for stripped code.
inline bool isNamed(const Location &Where) {
  return Where.Function && Where.Reason == Unresolved::No;
}

/// Whether the positions of code in Object are offsets in its file.
inline bool hasFileOffsets(const MappedObject &Object) {
  return Object.Kind == ObjectKind::File || Object.Kind == ObjectKind::Vdso;
}

} // namespace llperf

#endif
