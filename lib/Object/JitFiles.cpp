#include "Object/JitFiles.h"

#include "Object/MappedFile.h"
#include "Object/RunningSystem.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <span>

namespace llperf {

static std::optional<std::string>
firstFound(const SearchOptions &Options, std::span<const std::string> Places) {
  for (const std::string &Place : Places)
    if (FileIdentity::of(Place)) {
      Options.OnRead(Place);
      return Place;
    }
  return std::nullopt;
}

std::string jitMapPath(int32_t Pid) {
  return "/tmp/perf-" + std::to_string(Pid) + ".map";
}

std::optional<std::string> findJitDump(const SearchOptions &Options,
                                       int32_t Pid, const std::string &Path) {
  // Every container's first process writes a jit-1.dump.
  const std::string InRoot = running::rootOf(Pid) + Path;
  const bool IsContained = running::ownNumberOf(Pid) != Pid;
  return firstFound(
      Options,
      {{Options.SymFs.empty() && IsContained ? InRoot : Options.SymFs + Path,
        Path, InRoot}});
}

std::optional<std::string> findJitMap(const SearchOptions &Options, int32_t Pid,
                                      const std::string &DumpPath) {
  int32_t Own = running::ownNumberOf(Pid);
  if (llvm::StringRef Name = llvm::sys::path::filename(DumpPath);
      Own == Pid && Name.consume_front("jit-") && Name.consume_back(".dump") &&
      Name.getAsInteger(10, Own))
    Own = Pid;
  std::vector<std::string> Places;
  if (!Options.SymFs.empty())
    Places = {Options.SymFs + jitMapPath(Pid), Options.SymFs + jitMapPath(Own)};
  // Here, a map with the recorded number is then another process's, or a copy.
  const std::string InRoot = running::rootOf(Pid) + jitMapPath(Own);
  if (Own != Pid)
    Places.push_back(InRoot);
  Places.insert(Places.end(), {jitMapPath(Pid), InRoot});
  return firstFound(Options, Places);
}

std::vector<std::string> jitMapsUnderSymFs(const SearchOptions &Options) {
  std::vector<std::string> Found;
  if (Options.SymFs.empty())
    return Found;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Options.SymFs + "/tmp", Failure),
       End;
       !Failure && Entry != End; Entry.increment(Failure))
    if (const llvm::StringRef Name = llvm::sys::path::filename(Entry->path());
        Name.starts_with("perf-") && Name.ends_with(".map"))
      Found.push_back(Entry->path());
  llvm::sort(Found);
  return Found;
}

} // namespace llperf
