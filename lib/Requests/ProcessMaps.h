#pragma once

#include "Support/Address.h"
#include "Support/Error.h"

#include <set>
#include <string>
#include <vector>

namespace llperf::requests {

/// The address space of a process, as /proc/PID/maps gives it.
class ProcessMaps {
public:
  struct Mapping {
    RuntimeAddress Start, End;
    FileOffset Offset;
    uint64_t Inode = 0;
    /// Empty for anonymous memory, or a name in brackets such as `[vdso]`.
    std::string Path;
    /// The file was removed or replaced after it was mapped.
    bool Deleted = false;

    bool isFile() const {
      return Path.starts_with('/') && !Path.starts_with("/memfd:");
    }
    FileOffset offsetOf(RuntimeAddress Where) const {
      return Offset + (Where - Start);
    }
  };

  /// Lines that start with no range are passed over, so smaps and crash logs
  /// will do.
  static llvm::Expected<ProcessMaps> read(const std::string &Path);

  /// A whole message about the lines that could not be read, if any.
  const std::string &damage() const { return Damage; }

  /// Null when nothing is mapped there.
  const Mapping *find(RuntimeAddress Where) const;

private:
  std::vector<Mapping> Mappings;
  std::string Damage;
};

/// The maps of a live process. Reading them takes as long as there are
/// mappings, so they are read again only when the one that is asked about has
/// changed.
class LiveMaps {
public:
  explicit LiveMaps(int32_t Pid) : Pid(Pid) {}

  /// If it fails, as it does once the process has ended, the last maps stay.
  llvm::Error read();
  /// The process may have changed since the last call of find.
  void doubt() {
    Confirmed.clear();
    AreFresh = false;
  }
  /// Null when nothing is mapped there. It is valid until the next call.
  const ProcessMaps::Mapping *find(RuntimeAddress Where);

private:
  bool isStillMapped(const ProcessMaps::Mapping &Mapped) const;

  int32_t Pid;
  ProcessMaps Maps;
  /// As footprintOf gave it just before Maps were read.
  std::string Footprint;
  bool AreFresh = false;
  std::set<RuntimeAddress> Confirmed;
};

/// A path that opens the very file that a live process has mapped, though it be
/// deleted or in a container. Once it has ended, only the inode can vouch for a
/// file. Empty if there is none that we may read.
std::string pathInLiveProcess(int32_t Pid, const ProcessMaps::Mapping &Mapped);

} // namespace llperf::requests
