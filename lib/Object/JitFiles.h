// Where the files are in which a runtime names its code.
#pragma once

#include "Object/SearchOptions.h"

#include <cstdint>
#include <optional>

namespace llperf {

/// Where runtimes write a process's perf map.
std::string jitMapPath(int32_t Pid);

/// Path is as the process saw it.
std::optional<std::string> findJitDump(const SearchOptions &Options,
                                       int32_t Pid, const std::string &Path);
/// A runtime names its files by the number that it has for itself, which in a
/// container is not the recorded one. DumpPath, which may be empty, shows it.
std::optional<std::string> findJitMap(const SearchOptions &Options, int32_t Pid,
                                      const std::string &DumpPath);
/// All those in the `/tmp` under --symfs.
std::vector<std::string> jitMapsUnderSymFs(const SearchOptions &Options);

} // namespace llperf
