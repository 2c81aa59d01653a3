// From a recording to a profile that is counted but not yet named.
#pragma once

#include "Object/SearchOptions.h"
#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Error.h"
#include "Support/Runtime.h"
#include "Tracepoints/Printer.h"

namespace llperf {

class CallFrameTable;
class ElfImage;
class JitLoads;
class Recording;

/// How counting gets at objects' files. Called on any thread.
struct CodeFinder {
  const SearchOptions &Search;
  /// Null if no file obeys the build-id rule.
  std::function<std::shared_ptr<const CallFrameTable>(const MappedObject &)>
      CallFrames;
  std::function<std::shared_ptr<const ElfImage>(const MappedObject &)> Image;
  /// Of a Jit object with a jitdump.
  std::function<JitLoads(const MappedObject &)> Loads;
  std::function<KernelNamer(const MappedObject &)> KernelNames;
  /// Told as soon as the recording has said which kernel ran.
  std::function<void(const MappedObject &)> AnnounceKernel;
  /// Whether what that set off still keeps a core busy.
  std::function<bool()> IsBusy;
  /// If set, told of the likely busiest object once a core is free.
  std::function<void(const MappedObject &)> AnnounceBusiest;
};

/// What the header alone tells: Inputs, without record counts, and Events.
Profile describe(const Recording &Input, std::span<const TraceFormat> Formats);

/// Likewise with the one event that stands for a measure. Fails if the
/// recording lacks what that needs.
llvm::Expected<Profile> describe(const Recording &Input,
                                 std::span<const TraceFormat> Formats,
                                 TimeMeasure Measure);

/// Reads the rest, and warns of what was lost or damaged.
llvm::Expected<Profile> ingest(Recording &Input,
                               std::span<const TraceFormat> Formats,
                               const Query &Wanted, const CodeFinder &Finder,
                               const Runtime &Run);

} // namespace llperf
