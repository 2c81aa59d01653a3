#include "Requests/ProcessMaps.h"

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <algorithm>
#include <optional>
#include <sys/stat.h>

using llvm::StringRef;

namespace llperf::requests {

/// `START-END PERMISSIONS OFFSET DEVICE INODE [PATH]`
static std::optional<ProcessMaps::Mapping> parseMapping(StringRef Line) {
  auto TakeWord = [&] {
    auto [Word, Rest] = llvm::getToken(Line);
    Line = Rest.ltrim();
    return Word;
  };
  auto [Start, End] = TakeWord().split('-');
  StringRef Permissions = TakeWord();
  StringRef Offset = TakeWord();
  StringRef Device = TakeWord();
  ProcessMaps::Mapping Mapped;
  if (Start.getAsInteger(16, Mapped.Start.Value) ||
      End.getAsInteger(16, Mapped.End.Value) || Permissions.size() != 4 ||
      Offset.getAsInteger(16, Mapped.Offset.Value) || !Device.contains(':') ||
      TakeWord().getAsInteger(10, Mapped.Inode))
    return std::nullopt;
  Mapped.Deleted = Line.consume_back(" (deleted)");
  Mapped.Path = Line;
  return Mapped;
}

llvm::Expected<ProcessMaps> ProcessMaps::read(const std::string &Path) {
  auto File = llvm::MemoryBuffer::getFileAsStream(Path);
  if (!File)
    return makeError("cannot read " + Path + ": " + File.getError().message());
  ProcessMaps Maps;
  for (std::string_view Line : contentLines((*File)->getBuffer()))
    if (std::optional<Mapping> Mapped = parseMapping(Line))
      Maps.Mappings.push_back(std::move(*Mapped));
  if (Maps.Mappings.empty())
    return makeError(Path + " holds no mappings; expected UTF-8 text in the "
                            "form of /proc/PID/maps");
  llvm::sort(Maps.Mappings, [](const Mapping &A, const Mapping &B) {
    return A.Start < B.Start;
  });
  return Maps;
}

const ProcessMaps::Mapping *ProcessMaps::find(RuntimeAddress Where) const {
  auto Above = llvm::partition_point(
      Mappings, [&](const Mapping &M) { return M.Start <= Where; });
  return Above != Mappings.begin() && Where < Above[-1].End ? &Above[-1]
                                                            : nullptr;
}

std::string pathInLiveProcess(unsigned Pid,
                              const ProcessMaps::Mapping &Mapped) {
  std::string Process = "/proc/" + std::to_string(Pid);
  if (!Mapped.Deleted) {
    // The plain path is better, since debug files are looked for by it.
    std::string Rooted = Process + "/root" + Mapped.Path;
    return llvm::sys::fs::equivalent(Rooted, Mapped.Path) ? Mapped.Path
                                                          : Rooted;
  }
  auto Hex = [](RuntimeAddress Where) {
    return llvm::utohexstr(Where.Value, /*LowerCase=*/true);
  };
  // Only a privileged user may follow map_files.
  for (const std::string &Link :
       {Process + "/exe",
        Process + "/map_files/" + Hex(Mapped.Start) + "-" + Hex(Mapped.End)})
    if (struct stat File = {};
        ::stat(Link.c_str(), &File) == 0 && File.st_ino == Mapped.Inode)
      return Link;
  return "";
}

} // namespace llperf::requests
