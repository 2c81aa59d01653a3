#pragma once

#include "Ingest/AddressSpaces.h"
#include "Object/MappingProbe.h"
#include "PerfData/Header.h"
#include "PerfData/Records.h"
#include "Profile/MappedObject.h"
#include "Profile/Query.h"

#include "absl/container/flat_hash_map.h"

#include <tuple>

namespace llperf {

class Recording;

/// Says which object a mapping is of, and keeps one entry for each.
class ObjectRegistry {
public:
  static constexpr ObjectId Unknown{0}, Kernel{1};

  ObjectRegistry(const Recording &Input, const SearchOptions &Search);

  const MappedObject &operator[](ObjectId Object) const {
    return Objects[Object];
  }

  /// Whether what some address means depends on the very time of a sample.
  bool hasTimedCode() const { return HasJitDump && Common.MonotonicClock; }

  /// Whether any Jit object is a JVM's.
  bool hasJava() const { return HasJava; }

  /// Both give nothing for an empty mapping.
  std::optional<Mapping> userMapping(const MmapRecord &Map, uint64_t Time);
  std::optional<Mapping> kernelMapping(const MmapRecord &Map);
  ObjectId kernelSymbol(const KsymbolRecord &Symbol);

  /// Whether Added, which is Map's, holds a copy of the code that it replaces.
  bool isMovedCode(const MmapRecord &Map, const Mapping &Added,
                   const Mapping &Replaced);

  /// In a pipe, an id can come after the mappings of its file.
  void addFileId(const Header::FileId &Entry);
  void noteFork(int32_t Child, int32_t Parent);
  void noteExec(int32_t Pid);
  void noteExit(int32_t Pid) { Processes[Pid].HasExited = true; }
  void notePidNamespace(int32_t Pid) { Processes[Pid].InPidNamespace = true; }

  Table<MappedObject> finish() &&;

private:
  struct AtPath {
    /// From the recording's table. Two mean that no mapping can claim one.
    std::vector<BuildId> Ids;
    /// The objects that take their id from that table, oldest first.
    std::vector<ObjectId> Objects;
  };
  struct Process {
    ObjectId Program, Jit;
    Language Runs = Language::Unknown;
    bool InPidNamespace = false, HasExited = false;
  };

  MappedObject blank(ObjectKind Kind, std::string_view Path) const;
  ObjectId intern(ObjectKind Kind, std::string_view Path,
                  const MmapRecord &Map);
  bool isIdOfAnotherFile(const BuildId &Listed,
                         const MappedObject &Object) const;
  ObjectId jitOf(int32_t Pid);
  BuildId listedId(std::string_view Path) const;
  bool holdsJitCode(int32_t Pid, const Mapping &Range);
  bool isJitFile(const MmapRecord &Map, std::string_view Path);
  std::optional<Mapping> fileMapping(const MmapRecord &Map,
                                     std::string_view Path);

  bool Is64Bit, WasRecordedHere, HasJitDump = false, HasJava = false;
  /// Of the samples; and the time of the mapping in hand.
  TimeRange Sampled;
  uint64_t Now = 0;
  std::string RecordedKallsyms;
  MappingProbe Probe;
  MappedObject Common;
  Table<MappedObject> Objects;
  /// By kind, path, id, inode and reference address.
  std::map<std::tuple<ObjectKind, std::string, std::string, uint64_t, uint64_t>,
           ObjectId>
      Known;
  std::map<std::string, AtPath, std::less<>> Paths;
  absl::flat_hash_map<int32_t, Process> Processes;
};

} // namespace llperf
