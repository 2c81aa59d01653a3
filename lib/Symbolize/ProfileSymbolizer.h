// The pass that names a profile's locations.
#pragma once

#include "Object/JitCode.h"
#include "Object/ObjectFiles.h"
#include "Object/SymbolTable.h"
#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Runtime.h"

#include <functional>

namespace llperf {

class Module;

/// Loads each binary once, and keeps it.
class ProfileSymbolizer {
public:
  ProfileSymbolizer(const SearchOptions &Options, const Runtime &Run);
  ProfileSymbolizer(const ProfileSymbolizer &) = delete;
  ProfileSymbolizer &operator=(const ProfileSymbolizer &) = delete;
  ~ProfileSymbolizer();

  /// Starts reading the kernel's names on another thread. That takes as long as
  /// counting a million samples, so call it early: only Id and KernelRelease
  /// need be known.
  void prefetch(const MappedObject &Kernel);
  /// Starts inflating one object's DWARF on another thread.
  void prefetchDebugInfo(const MappedObject &Object);
  /// Whether either still keeps a core busy.
  bool isPrefetching() const;
  /// Gives up on the kernel. Name no address of it after this.
  void stopPrefetching();

  const SearchOptions &searchOptions() const;
  /// The search for an object's files; null if it has none. Safe on any thread.
  /// It takes a lock, so ask once for each object.
  std::shared_ptr<ObjectFiles> filesOf(const MappedObject &Object);
  /// A Jit object's jitdump as it now stands. Safe on any thread, and silent.
  std::optional<JitCode> jitDumpFor(const MappedObject &Object) const;

  /// Finds the function at an address of the recorded kernel, with Start as it
  /// ran. Empty if no names obey the build-id rule. It takes no lock.
  std::function<std::optional<SymbolEntry>(RuntimeAddress)>
  kernelFunctions(MappedObject Kernel);

  /// A recording's locations have no names yet. A saved profile's may have, and
  /// only a build id can vouch for a file here, so the others are left alone.
  enum class Origin : uint8_t { Recording, SavedProfile };

  /// Fills in what Wanted asks for and the profile lacks: the locations,
  /// Symbols, Frames, Strings and each object's Sources. A return address keeps
  /// its own Address, and has the names of the byte before.
  void symbolize(Profile &Counted, const Query &Wanted, Origin From);

  /// After symbolize: the module of an object's binary. Null if no file was
  /// found that can be trusted to be it.
  std::shared_ptr<Module> moduleOf(const MappedObject &Object);

  /// After symbolize: gives each of Functions its Code, or what that lacks, and
  /// reads the source text that they lack if that is asked for.
  void loadCode(Profile &Named, std::span<const SymbolId> Functions,
                const SourceSearch &Sources);

private:
  struct State;
  std::unique_ptr<State> Self;
};

} // namespace llperf
