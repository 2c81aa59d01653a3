#pragma once

#include "Object/Archive.h"
#include "Object/ObjectFiles.h"

namespace llperf {

/// Asks this machine's files what a recorded mapping is of, where the recording
/// alone does not tell. For one thread.
class MappingProbe {
public:
  explicit MappingProbe(const SearchOptions &Options) : Options(Options) {}

  /// perf fills its table of build ids as it ends, from the files then at the
  /// mapped paths. That is another file if the process saw other mounts, or if
  /// the file was replaced meanwhile. This tells whether Mapped has such an id.
  /// The recording must have been made on this machine, and ended at that time.
  bool hasIdOfAnotherFile(const WantedObject &Mapped, uint64_t InodeGeneration,
                          int64_t RecordedAt) const;

  /// Whether the very file that was mapped was written to between those times.
  bool wasOverwritten(const WantedObject &Mapped, int64_t MappedAt,
                      int64_t RecordedAt) const;

  /// The library that lies at that offset of a zip file, or null.
  const ArchiveMember *memberAt(const std::string &Path, FileOffset Offset);

  /// Whether the very file is still to be had, and is an ELF file.
  bool isElf(const WantedObject &Mapped) const;

  /// Whether the process's jitdump or perf map puts a function in the range.
  /// DumpPath may be empty.
  bool holdsJitCode(int32_t Pid, const std::string &DumpPath,
                    RuntimeAddress First, RuntimeAddress Last);

private:
  const SearchOptions &Options;
  std::map<std::string, std::vector<ArchiveMember>> Archives;
  /// Where its functions start, in order, by process and jitdump.
  std::map<std::pair<int32_t, std::string>, std::vector<RuntimeAddress>> Jits;
};

} // namespace llperf
