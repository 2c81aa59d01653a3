#include "Requests/ProcessMaps.h"

#include "Object/MappedFile.h"
#include "Object/RunningSystem.h"
#include "Support/TextList.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <algorithm>
#include <filesystem>

using llvm::StringRef;

namespace llperf::requests {

/// Removes `START-END` from the start of Line.
static bool takeRange(std::string_view &Line, ProcessMaps::Mapping &Mapped) {
  auto [Start, End] = StringRef(takeWord(Line)).split('-');
  return parseHex(Start, Mapped.Start.Value) && parseHex(End, Mapped.End.Value);
}

/// `PERMISSIONS OFFSET DEVICE INODE [PATH]`
static bool parseBacking(std::string_view Line, ProcessMaps::Mapping &Mapped) {
  if (takeWord(Line).size() != 4 ||
      !parseHex(takeWord(Line), Mapped.Offset.Value) ||
      !StringRef(takeWord(Line)).contains(':') ||
      StringRef(takeWord(Line)).getAsInteger(10, Mapped.Inode))
    return false;
  StringRef Path = Line;
  Mapped.Deleted = Path.consume_back(" (deleted)");
  Mapped.Path = Path;
  return true;
}

llvm::Expected<ProcessMaps> ProcessMaps::read(const std::string &Path) {
  ProcessMaps Maps;
  llvm::Expected<std::string> Skipped =
      readListFile(Path, "START-END PERMISSIONS OFFSET DEVICE INODE [PATH]",
                   [&](std::string_view Line) {
                     Mapping Mapped;
                     if (!takeRange(Line, Mapped))
                       return true;
                     if (!parseBacking(Line, Mapped))
                       return false;
                     Maps.Mappings.push_back(std::move(Mapped));
                     return true;
                   });
  if (!Skipped)
    return makeError("cannot read " + Path + ": " +
                     llvm::toString(Skipped.takeError()));
  if (Maps.Mappings.empty())
    return makeError(Path + " holds no mappings" +
                     (Skipped->empty()
                          ? "; expected text in the form of /proc/PID/maps"
                          : ": " + *Skipped));
  if (!Skipped->empty())
    Maps.Damage = Path + ": " + *Skipped;
  std::ranges::sort(Maps.Mappings, {}, &Mapping::Start);
  return Maps;
}

const ProcessMaps::Mapping *ProcessMaps::find(RuntimeAddress Where) const {
  auto Above = std::ranges::upper_bound(Mappings, Where, {}, &Mapping::Start);
  return Above != Mappings.begin() && Where < Above[-1].End ? &Above[-1]
                                                            : nullptr;
}

/// The size of a process's mappings, and of the writable ones, which are the
/// first and sixth words of `statm`. The kernel keeps both as running sums.
static std::string footprintOf(int32_t Pid) {
  const auto File =
      llvm::MemoryBuffer::getFileAsStream(running::procPath(Pid, "statm"));
  llvm::SmallVector<StringRef, 8> Words;
  if (File)
    (*File)->getBuffer().split(Words, ' ');
  return Words.size() > 5 ? (Words[0] + " " + Words[5]).str() : "";
}

llvm::Error LiveMaps::read() {
  AreFresh = true;
  Footprint = footprintOf(Pid);
  return ProcessMaps::read(running::procPath(Pid, "maps")).moveInto(Maps);
}

bool LiveMaps::isStillMapped(const ProcessMaps::Mapping &Mapped) const {
  // Only mappings of files can be asked about one at a time.
  if (!Mapped.Path.starts_with('/'))
    return !Footprint.empty() && footprintOf(Pid) == Footprint;
  std::error_code IsGone;
  const std::string Now = std::filesystem::read_symlink(
      running::procPath(Pid, "map_files/" +
                                 llvm::utohexstr(Mapped.Start.Value, true) +
                                 "-" + llvm::utohexstr(Mapped.End.Value, true)),
      IsGone);
  return Mapped.Deleted
             ? Now == Mapped.Path + " (deleted)"
             : Now == Mapped.Path &&
                   hasInode(running::rootOf(Pid) + Mapped.Path, Mapped.Inode);
}

const ProcessMaps::Mapping *LiveMaps::find(RuntimeAddress Where) {
  const ProcessMaps::Mapping *Known = Maps.find(Where);
  if (AreFresh || (Known && (!Confirmed.insert(Known->Start).second ||
                             isStillMapped(*Known))))
    return Known;
  llvm::consumeError(read());
  return Maps.find(Where);
}

std::string pathInLiveProcess(int32_t Pid, const ProcessMaps::Mapping &Mapped) {
  if (!Mapped.Deleted) {
    // The plain path is better, since debug files are looked for by it.
    std::string Rooted = running::rootOf(Pid) + Mapped.Path;
    if (!running::hasEnded(Pid))
      return llvm::sys::fs::equivalent(Rooted, Mapped.Path) ? Mapped.Path
                                                            : Rooted;
    return hasInode(Mapped.Path, Mapped.Inode) ? Mapped.Path : "";
  }
  return running::pathToMappedFile(Pid, Mapped.Path, Mapped.Inode);
}

} // namespace llperf::requests
