// The places where a binary's files may be, in the order in which to try them.
#pragma once

#include "Object/ObjectFiles.h"

namespace llperf {

/// Where the recording, or the user, says that the binary is.
Candidates binaryPaths(const SearchOptions &Options,
                       const WantedObject &Wanted);
/// The files of --binary, perf's cache and the debug folders.
Candidates pathsById(SearchContext &Search, const WantedObject &Wanted,
                     const BuildId &Id);
/// Debug links, and debug folders by path. Binary may be null.
Candidates pathsByName(const SearchOptions &Options, const WantedObject &Wanted,
                       const ElfImage *Binary);
/// The file that DebugFile shares with others.
Candidates supplementPaths(const SearchOptions &Options,
                           const ElfImage &DebugFile, const std::string &Path);

/// A file that debug information names: under --symfs, then where it says.
Candidates debugFilePaths(const SearchOptions &Options,
                          const std::string &Path);

/// perf's cached copies of a binary, and of a kernel's kallsyms.
std::vector<std::string> cachedBinaryPaths(const SearchOptions &Options,
                                           const WantedObject &Wanted);
std::vector<std::string> cachedKallsymsPaths(const SearchOptions &Options,
                                             const BuildId &Id);

/// Whether it ends in `.ko`, packed or not.
bool isKernelModulePath(std::string_view Path);
/// `snd_hda` for `[snd_hda]` or `/lib/modules/…/snd-hda.ko.xz`.
std::string kernelModuleName(std::string_view Path);

/// Whether a recording without ids may have been made on the running kernel.
bool mayBeRunningKernel(const SearchOptions &Options,
                        const WantedObject &Wanted);

} // namespace llperf
