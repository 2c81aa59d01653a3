// The pass that names a profile's locations.
#ifndef LLPERF_SYMBOLIZE_PROFILESYMBOLIZER_H
#define LLPERF_SYMBOLIZE_PROFILESYMBOLIZER_H

#include "Object/ElfImage.h"
#include "Object/JitCode.h"
#include "Object/SearchOptions.h"
#include "Object/SymbolTable.h"
#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Runtime.h"

#include <functional>
#include <memory>

namespace llperf {

/// What an unwinder needs of an object, verified by build id.
struct CodeFiles {
  /// Null if no file with the code was found.
  ImagePtr Code;
  /// Searches on, for an image with .debug_frame, and gives null if there is
  /// none. Safe on any thread. Empty for objects that are not files.
  std::function<ImagePtr()> FindDebugFrame;
};

/// Opens each object once, and keeps it.
class ProfileSymbolizer {
public:
  ProfileSymbolizer(const SearchOptions &Options, const Runtime &Run);
  ProfileSymbolizer(const ProfileSymbolizer &) = delete;
  ProfileSymbolizer &operator=(const ProfileSymbolizer &) = delete;
  ~ProfileSymbolizer();

  /// Starts reading the kernel's names on another thread. That takes as long as
  /// counting a million samples, so call it early: only Id and KernelRelease
  /// need be known. The work is abandoned if no kernel address turns up.
  void prefetch(const MappedObject &Kernel);
  /// Starts inflating one object's DWARF on another thread.
  void prefetchDebugInfo(const MappedObject &Object);
  /// Whether either still keeps a core busy.
  bool isPrefetching() const;

  /// Safe on any thread. It takes a lock, so ask once for each object.
  CodeFiles codeFor(const MappedObject &Object);
  /// A Jit object's jitdump as it now stands. Safe on any thread, and silent.
  std::optional<JitCode> jitDumpFor(const MappedObject &Object) const;

  /// Finds the function at an address of the recorded kernel, with Start as it
  /// ran. Empty if no names obey the build-id rule. It takes no lock.
  std::function<std::optional<SymbolEntry>(RuntimeAddress)>
  kernelFunctions(MappedObject Kernel);

  /// Fills in the locations, Symbols, Frames, Strings and each object's
  /// Sources; then warns of what is unnamed or doubtful. A return address keeps
  /// its own Address, and has the names of the byte before.
  void symbolize(Profile &Counted, Detail Depth);

  /// After symbolize: gives a Code to each of Functions that has none, and
  /// reads the source text that they lack if that is asked for.
  void loadCode(Profile &Named, std::span<const SymbolId> Functions,
                const SourceSearch &Sources);

private:
  struct State;
  std::unique_ptr<State> Self;
};

} // namespace llperf

#endif
