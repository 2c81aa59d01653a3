// What ran in one binary, by link address, for the tools that optimise it.
// These count samples and not periods, as the compilers' own converters do.
#pragma once

#include "View/View.h"

namespace llperf {

struct BinaryShare {
  /// One of the objects that are that binary.
  ObjectId Object;
  uint64_t Samples = 0;
};

/// The binaries that have files, with the busiest first.
std::vector<BinaryShare> rankBinaries(const View &Samples, EventId Event);

/// Each list is in order of address.
struct CodeCounts {
  /// Stands for any address outside the binary.
  static constexpr LinkAddress Elsewhere{UINT64_MAX};

  struct Hit {
    LinkAddress Where;
    uint64_t Count = 0;
  };
  struct Branch {
    LinkAddress From, To;
    /// As SampleContext::RunEnd.
    LinkAddress RunEnd;
    uint64_t Count = 0, Mispredicted = 0;
  };
  /// Two frames that follow each other in stacks.
  struct Call {
    LinkAddress ReturnAddress;
    /// The start of the function that was running. Elsewhere if a frame may be
    /// missing between the two.
    LinkAddress Callee;
    /// The samples that had it anywhere in their stacks.
    uint64_t Count = 0;
  };

  std::vector<Hit> Hits;
  std::vector<Branch> Branches;
  std::vector<Call> Calls;

  /// All the binary's samples, those in inputs that have no branch records, and
  /// those that lie in none of its file's segments.
  uint64_t Samples = 0, SamplesWithoutBranches = 0, SamplesOutside = 0;
  uint64_t BranchRecords = 0;

  /// A sample that has branch records has many. So this tells even when the
  /// inputs were added up before, as in a fleet's profile.
  bool mostlyLacksBranches() const { return BranchRecords < Samples / 2; }
};

CodeCounts countCode(const View &Samples, EventId Event, ObjectId Binary);

} // namespace llperf
