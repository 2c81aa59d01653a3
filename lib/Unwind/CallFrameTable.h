#pragma once

#include "Object/EhFrame.h"
#include "Object/GoTable.h"
#include "Unwind/FrameRule.h"

#include <functional>

namespace llperf {

/// The call-frame rules of one binary. Safe on any thread.
class CallFrameTable {
public:
  /// FindDebugFrame gives an image with .debug_frame, or null. It is called at
  /// most once, when .eh_frame first lacks an address.
  CallFrameTable(ImagePtr Image, std::function<ImagePtr()> FindDebugFrame);

  /// Null if we cannot unwind its machine's code.
  const Architecture *machine() const { return Machine; }

  /// Also knows Go's own table, and the code that is left without rules: PLT
  /// stubs, entry points, the roots of fibers and AArch64's signal trampoline.
  /// The rule lives no longer than the table. Nothing is cached here.
  std::optional<FrameRule> ruleAt(FileOffset Offset,
                                  bool IsReturnAddress) const;

private:
  std::optional<FrameRule> signalTrampolineRule(LinkAddress Where) const;
  std::optional<FrameRule> stubRule(LinkAddress Where) const;
  std::optional<FrameRule> goRule(const GoTable::Function &In,
                                  LinkAddress Where) const;
  bool startsFiber(LinkAddress Return,
                   const std::optional<FrameDescription> &Before) const;
  std::optional<FrameDescription> findInDebugFrame(LinkAddress Where) const;

  ImagePtr Code;
  const Architecture *Machine;
  EhFrame Frames;
  std::shared_ptr<const GoTable> Go;
  std::function<ImagePtr()> FindDebugFrame;
  mutable std::once_flag SearchedDebugFrame;
  mutable std::optional<EhFrame> DebugFrames;
};

} // namespace llperf
