// Decides which module a request means, and which address in it.
#pragma once

#include "Requests/ProcessMaps.h"
#include "Requests/Request.h"
#include "Symbolize/ModuleCache.h"

namespace llperf::requests {

/// What the command line says about every request.
struct TargetOptions {
  std::string Object;
  BuildId Id;
  bool Kernel = false;
  /// Addresses are those of this live process, or of this copy of its maps.
  int32_t Pid = 0;
  std::string MapsPath;
  bool FileOffsets = false;
  /// Addresses count from this section of Object.
  std::string Section;
  uint64_t AdjustVma = 0;
  bool ReturnAddresses = false;

  bool namesFile() const { return !Object.empty() || !Id.empty(); }
  bool namesProcess() const { return Pid != 0 || !MapsPath.empty(); }
  bool namesAnything() const { return namesFile() || Kernel || namesProcess(); }
};

struct Target {
  /// As answers show it.
  std::string Name;
  /// Null when there is none to use, and then Error says why.
  std::shared_ptr<Module> Opened;
  std::string Error;
};

/// Holds the modules of one batch at a time. Each batch opens its own afresh
/// through the cache, and so notices files that were replaced.
class Targets {
public:
  using Handler = std::function<void(const std::string &)>;

  Targets(TargetOptions Options, SearchOptions Search, Handler Warn)
      : Options(std::move(Options)), Cache(std::move(Search)),
        Warn(std::move(Warn)), Live(this->Options.Pid) {}

  /// Fails if what the command line names is unusable.
  llvm::Error checkGiven();
  const TargetOptions &options() const { return Options; }
  const SearchOptions &search() const { return Cache.options(); }

  /// The module or kernel that the command line names.
  const Target &given();
  const Target &kernel();
  const Target &open(const std::string &Path, const BuildId &Id);
  /// The given module stands in for one of the same file name, or none.
  const Target &named(const ModuleName &Name);

  struct Place {
    const Target *In = nullptr;
    /// Absent when the address is no part of the module.
    std::optional<LinkAddress> Address;
    bool IsInJitMemory = false;
  };
  Place locate(const ModuleName &Name, uint64_t Address, bool IsFileOffset);

  /// Whether the batch holds as many modules as it should.
  bool isFull() const { return InBatch.size() >= ModuleCache::Limit; }
  /// Reports the modules' problems and lets them go. Targets become invalid.
  void endBatch();

private:
  const Target &
  keep(std::string Name, const BuildId &Id,
       llvm::function_ref<llvm::Expected<std::shared_ptr<Module>>()> Open);
  const Target &jitMap();
  bool isJitMemory(const ProcessMaps::Mapping &Mapping) const;
  const Target &mapped(const ProcessMaps::Mapping &Mapping);
  Place locateInProcess(RuntimeAddress Where);
  llvm::Error readMaps();

  TargetOptions Options;
  ModuleCache Cache;
  Handler Warn;
  std::map<std::pair<std::string, BuildId>, Target> InBatch;
  const Target *Given = nullptr;
  const Target Nothing;
  /// Requests for one module come in runs.
  ModuleName LastName;
  const Target *LastNamed = nullptr;

  LiveMaps Live;
  std::string JitMapPath;
  ProcessMaps Saved;
  /// By the mapping's start and inode, each with whether it is a JIT's memory.
  std::map<std::pair<RuntimeAddress, uint64_t>, std::pair<const Target *, bool>>
      ByMapping;
  std::optional<LinkRange> SectionRange;
};

} // namespace llperf::requests
