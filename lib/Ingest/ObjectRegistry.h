#pragma once

#include "Ingest/AddressSpaces.h"
#include "PerfData/Header.h"
#include "PerfData/Records.h"
#include "Profile/MappedObject.h"

#include <tuple>

namespace llperf {

/// Says which object a mapping is of, and keeps one entry for each.
class ObjectRegistry {
public:
  static constexpr ObjectId Unknown{0}, Kernel{1};

  ObjectRegistry(const Header &Head, int64_t RecordedAt);

  const MappedObject &operator[](ObjectId Object) const {
    return Objects[Object];
  }

  /// Whether what some address means depends on the very time of a sample.
  bool hasTimedCode() const { return HasJitDump && Common.MonotonicClock; }

  /// Both give nothing for an empty mapping.
  std::optional<Mapping> userMapping(const MmapRecord &Map);
  std::optional<Mapping> kernelMapping(const MmapRecord &Map);
  ObjectId kernelSymbol(const KsymbolRecord &Symbol);

  /// In a pipe, an id can come after the mappings of its file.
  void addFileId(const Header::FileId &Entry);

  Table<MappedObject> finish() &&;

private:
  struct AtPath {
    /// From the recording's table. Two mean that no mapping can claim one.
    std::vector<BuildId> Ids;
    /// The objects that take their id from that table, oldest first.
    std::vector<ObjectId> Objects;
  };

  MappedObject blank(ObjectKind Kind, std::string_view Path) const;
  ObjectId intern(ObjectKind Kind, std::string_view Path,
                  const MmapRecord &Map);
  ObjectId jitOf(int32_t Pid);

  bool Is64Bit, HasJitDump = false;
  MappedObject Common;
  Table<MappedObject> Objects;
  /// By kind, path, id, inode and reference address.
  std::map<std::tuple<ObjectKind, std::string, std::string, uint64_t, uint64_t>,
           ObjectId>
      Known;
  std::map<std::string, AtPath, std::less<>> Paths;
  std::map<int32_t, ObjectId> Jits;
};

} // namespace llperf
