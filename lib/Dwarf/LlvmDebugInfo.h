#pragma once

#include "Dwarf/DebugInfo.h"

namespace llperf::dwarf {

/// One ELF file's DWARF as LLVM's DWARFContext reads it. That keeps whole
/// entries, so it is slower and larger than our reader, and knows more.
class LlvmDebugInfo : public FrameSource {
public:
  /// Of Others it uses the paths and Go's table. LLVM opens .dwo files by
  /// itself, and cannot read one that is shared through dwz.
  static std::unique_ptr<LlvmDebugInfo> create(ImagePtr Image,
                                               const Companions &Others);

  /// Those of the function whose code holds Address.
  virtual std::vector<Local> localsAt(LinkAddress Address) = 0;
};

} // namespace llperf::dwarf
