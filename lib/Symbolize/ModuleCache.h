#pragma once

#include "Symbolize/KernelLists.h"
#include "Symbolize/Module.h"

#include <random>

namespace llperf {

class JitMapSymbols;

/// The modules that a long-running process has open. For one thread.
/// A module that the caller still holds stays valid after it is dropped here.
class ModuleCache {
public:
  /// Modules hold no descriptors, and little memory but what was asked of them.
  /// Each maps a few files, and Linux allows a process 65,530 mappings.
  static constexpr size_t Limit = 8192;

  // NOLINTNEXTLINE(bugprone-random-generator-seed): any seed will do to evict.
  explicit ModuleCache(SearchOptions Options)
      : Context(std::make_shared<SearchContext>(std::move(Options))),
        Lists(Context->Options) {}

  const SearchOptions &options() const { return Context->Options; }

  /// Either of Path and Id may be empty. With both, the file is used only if it
  /// matches, and else the id is searched for. Path may be `[vdso]`,
  /// `[mac80211]`, `[kernel.kallsyms]` or a JIT map, as in reports.
  ///
  /// Each call checks whether its files have changed, at the cost of a few
  /// system calls, so ask once for each batch. An error is a whole message.
  llvm::Expected<std::shared_ptr<Module>> open(const std::string &Path,
                                               const BuildId &Id);

  /// The kernel and its modules, at the addresses of --kallsyms or else of the
  /// running kernel. Given only a --vmlinux of another kernel, at that file's.
  llvm::Expected<std::shared_ptr<Module>> openKernel();

private:
  struct Entry {
    /// Of what was at the path asked for, on opening.
    std::optional<FileIdentity> AtPath;
    std::shared_ptr<Module> Opened;
    /// If it is of a JIT map, which may be read on from where it ended.
    std::shared_ptr<JitMapSymbols> JitMap;
  };
  using Key = std::pair<std::string, BuildId>;

  llvm::Expected<Entry> openAnew(const Key &Wanted, const Entry *Stale);
  void keep(const Key &Wanted, Entry Opened);

  /// An open module of a file with the same build id, size and debug files, or
  /// else Fresh. So one binary under many paths is loaded once.
  std::shared_ptr<Module> share(std::shared_ptr<Module> Fresh);

  std::shared_ptr<SearchContext> Context;
  KernelLists Lists;
  std::map<Key, Entry> Entries;
  /// Every entry, so that one can be picked at random.
  std::vector<std::map<Key, Entry>::iterator> Slots;
  std::minstd_rand Chance;
  std::map<std::pair<BuildId, size_t>, std::weak_ptr<Module>> Copies;
  std::shared_ptr<Module> Kernel;
};

} // namespace llperf
