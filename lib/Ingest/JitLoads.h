#pragma once

#include "Object/JitCode.h"
#include "Support/Address.h"

namespace llperf {

/// When a runtime put code where. A JIT address means nothing without a time,
/// yet if each sample kept its own, none could be counted with another.
class JitLoads {
public:
  /// Knows of no loads, and so changes no time.
  JitLoads() = default;
  /// A dump that is not Complete is still being written.
  JitLoads(JitCode Given, bool Complete);

  /// EM_*, or zero if no function has call-frame rules.
  uint32_t machineWithRules() const { return MachineWithRules; }
  /// The last that was loaded there by then, or null.
  const JitFunction *functionAt(RuntimeAddress Where, uint64_t Time) const;

  /// One time for all the times at which the same code was at Where.
  uint64_t standIn(RuntimeAddress Where, uint64_t Time) const;

private:
  struct Load {
    RuntimeAddress Start;
    uint64_t Size, Time, BlockNumber;
    const JitFunction *Function;
  };
  struct Block {
    uint64_t Number;
    size_t FirstLoad;
  };

  const Load *find(RuntimeAddress Where, uint64_t Time) const;

  std::optional<JitCode> Dump;
  uint32_t MachineWithRules = 0;
  /// Each once for every block of memory that it touches. By block, then time.
  std::vector<Load> Loads;
  /// Those with loads, in order, and one more that marks the end.
  std::vector<Block> Blocks;
  uint64_t KnownUntil = 0;
};

} // namespace llperf
