// The call graph under one row. It is grown from the top by splitting a list of
// chains, so a branch below the threshold is never looked into.
#pragma once

#include "Keys/KeyValue.h"
#include "View/Options.h"
#include "View/Traces.h"

namespace llperf {

/// A frame as a call graph tells it from others.
struct FrameLabel {
  KeyValue Function;
  /// Empty for GraphKey::Function.
  KeyValue Line;
  /// Zero except for GraphKey::Address.
  uint64_t Position = 0;

  auto operator<=>(const FrameLabel &) const = default;
  template <typename H> friend H AbslHashValue(H State, const FrameLabel &L) {
    return H::combine(std::move(State), L.Function, L.Line.Position,
                      L.Position);
  }
};

/// A run of frames along which no chain forks or ends.
struct CallBranch {
  /// Indices of labels. Empty for the root.
  std::vector<uint32_t> Frames;
  Weight Cost;
  /// The part of Cost whose chains end here.
  Weight Ending;
  /// Those that reach the threshold, heaviest first.
  std::vector<CallBranch> Branches;
};

/// The frames of a path that are still to be followed.
struct Chain {
  /// Indices of labels. Nothing for a frame known to be below the threshold.
  const ClassId *Next;
  /// At least one.
  uint32_t Left;
  Weight Cost;
};

struct CallTreeSource {
  std::span<const FrameLabel> Labels;
  /// In percent of Total or, when Fractal, of what leaves the fork.
  double Threshold;
  bool Fractal;
};

CallBranch growCallTree(std::vector<Chain> Chains, const CallTreeSource &Source,
                        uint64_t Total);

} // namespace llperf
