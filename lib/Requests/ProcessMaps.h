#pragma once

#include "Support/Address.h"
#include "Support/Error.h"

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

/// A path that opens the very file that a live process has mapped, though it be
/// deleted or in a container. Empty if there is none that we may read.
std::string pathInLiveProcess(int32_t Pid, const ProcessMaps::Mapping &Mapped);

} // namespace llperf::requests
