#pragma once

#include "Object/ElfImage.h"

namespace llperf {

/// Finds the link addresses of a binary's code when only its debug file is at
/// hand. That has lost the offsets of the segments, or has those from before a
/// tool such as patchelf moved them. But it has their addresses and sizes, and
/// the recorded mappings show which segment lay at which offset.
class DebugFileLayout {
public:
  DebugFileLayout(const ElfImage &DebugFile,
                  std::span<const MappedRange> Mappings);

  /// Nothing unless that is in a segment of code.
  std::optional<LinkAddress> linkAddress(FileOffset Offset) const;

private:
  std::optional<uint64_t> findSlide() const;
  bool isInCode(LinkAddress Where) const;

  const ElfImage &DebugFile;
  std::span<const MappedRange> Mappings;
  std::vector<LinkRange> Code;
  /// How far above its link addresses the binary was loaded.
  std::optional<uint64_t> Slide;
};

} // namespace llperf
