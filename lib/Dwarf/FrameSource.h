#pragma once

#include "Dwarf/Frame.h"
#include "Support/Parallel.h"

#include <stop_token>
#include <string>

namespace llperf::dwarf {

enum class Depth : uint8_t {
  /// At most one frame: the innermost file and line, with no function. Much
  /// cheaper, since it reads little besides line tables.
  Lines,
  /// The same, but a row for line zero gives way to the last row before it
  /// that has a line.
  NonzeroLines,
  /// A frame for the function and for each call inlined into it.
  Inlines,
};

/// Gives the lines and inlined calls of one binary. There are three: our reader
/// of DWARF, LLVM's, and an index. Nothing is read until it is needed.
///
/// One thread at a time may use a source; different sources share nothing.
class FrameSource {
public:
  virtual ~FrameSource() = default;

  /// Addresses may come in any order, and repeat. Small batches start no
  /// threads unless there is much to inflate.
  virtual FrameTable lookup(std::span<const LinkAddress> Addresses,
                            Depth Wanted, Workers Threads) = 0;

  /// Start, and in order each later address of a function's code where its
  /// frames may change. Start must have been looked up with Depth::Inlines.
  virtual std::vector<LinkAddress> changesIn(LinkAddress Start,
                                             uint64_t Size) = 0;

  /// The function, not counting inlined ones, whose code holds Address, or
  /// null.
  const Declaration *functionAt(LinkAddress Address) {
    const FrameTable Table = lookup({&Address, 1}, Depth::Inlines, {});
    return Table[0].empty() ? nullptr : Table[0].back().Function;
  }
  /// The static variable that starts at Address (as its symbol gives it), or
  /// null. In DWARF, the first call reads every unit.
  virtual const Declaration *variableAt(LinkAddress Address) = 0;

  /// The name within its namespaces, classes and functions, for an entry of
  /// this source with no linkage name:
  /// "run::{lambda at app.cc:3:16}::operator()".
  virtual std::string qualifiedName(const Declaration &Entry) = 0;

  /// The problems met since the last call, each once, in a fixed order. Each
  /// gives the cause and any remedy, to follow "PATH: ".
  virtual std::vector<std::string> takeProblems() = 0;

  /// Inflates what a lookup at Depth::Inlines may need. Unlike the other
  /// members, it may run beside them.
  virtual void inflateAhead(const std::stop_token &) {}
  /// The same on a thread of its own, if there is enough to inflate.
  virtual void startInflating() {}
};

} // namespace llperf::dwarf
