#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace llperf {

enum class DwarfReader : uint8_t { Fast, Llvm };

/// Where to look for binaries. The tool fills in the defaults that come from
/// its environment; an empty member is not searched.
struct SearchOptions {
  std::string SymFs;
  /// perf's cache.
  std::string BuildIdDir;
  std::vector<std::string> DebugDirs;
  /// The usual ones, where the user gave others in their place.
  std::vector<std::string> DisplacedDebugDirs;
  /// Binaries, debug files and folders of them, under any names.
  std::vector<std::string> Binaries;
  std::string Vmlinux;
  std::string Kallsyms;
  /// A package of split DWARF to try before `BINARY.dwp`.
  std::string Dwp;
  /// The folder of indexes by build id.
  std::string IndexDir;
  /// With LLVM's, no index is used.
  DwarfReader Reader = DwarfReader::Fast;
  /// Whether to ask the servers in DEBUGINFOD_URLS.
  bool Debuginfod = false;
  /// Whether to look for nothing that a saved profile lacks.
  bool SavedNamesOnly = false;
  /// Hears, on any thread, of each list, jitdump and source file that is found.
  std::function<void(const std::string &Path)> OnRead = [](const auto &) {};
  /// Hears, on any thread, what debuginfod's client says of each download.
  std::function<void(std::string_view Text)> OnServerLog;
};

/// The places that the environment names, or else the usual ones.
std::vector<std::string> usualDebugDirs();
std::string usualIndexDir();

} // namespace llperf
