#ifndef LLPERF_SYMBOLIZE_MODULECACHE_H
#define LLPERF_SYMBOLIZE_MODULECACHE_H

#include "Symbolize/Module.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llperf {

/// The modules most recently used by a long-running process. For one thread.
/// A module that the caller still holds stays valid after it is dropped here.
class ModuleCache {
public:
  static constexpr size_t DefaultLimit = 64;

  explicit ModuleCache(SearchOptions Options, size_t Limit = DefaultLimit)
      : Context(std::make_shared<SearchContext>(std::move(Options))),
        Limit(Limit) {}

  /// Either of Path and Id may be empty. With both, the file is used only if it
  /// matches, and else the id is searched for. Path may be `[vdso]`,
  /// `[mac80211]`, `[kernel.kallsyms]` or a JIT map, as in reports. Pid is a
  /// live process in whose root the path is also tried.
  ///
  /// Each call checks whether the file was replaced, at the cost of a system
  /// call, so ask once for each batch. An error is a whole message; its code is
  /// ENOENT if no file was there at all.
  llvm::Expected<std::shared_ptr<Module>>
  open(const std::string &Path, const BuildId &Id, int32_t Pid = -1);

  /// The kernel and its modules, at the addresses of --kallsyms or else of the
  /// running kernel. Given only a --vmlinux of another kernel, at that file's.
  llvm::Expected<std::shared_ptr<Module>> openKernel();

private:
  struct Entry {
    std::string Path;
    BuildId Id;
    int32_t Pid;
    std::string UsedPath;
    /// Of what was at those two paths when they were opened.
    std::optional<FileIdentity> AtPath, Used;
    std::shared_ptr<Module> Opened;
  };

  std::shared_ptr<SearchContext> Context;
  size_t Limit;
  /// The most recently used is last.
  std::vector<Entry> Entries;
  std::shared_ptr<Module> Kernel;
};

} // namespace llperf

#endif
