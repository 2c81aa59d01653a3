// The kernel's list of its own symbols, and its modules'.
#pragma once

#include "Object/ObjectFiles.h"
#include "Object/SymbolTable.h"

#include <atomic>

namespace llperf {

/// Names that come from a list, not from an ELF file.
struct SymbolList {
  /// Null if no list was usable.
  std::shared_ptr<const SymbolTable> Table;
  std::string Path;
  /// What could not be read, if anything, to follow "PATH: ".
  std::string Damage;
};

/// A symbol's origin is its module.
struct Kallsyms : SymbolList {
  bool IsRunningKernel = false;
  /// Whether a list was refused for having only zeros as addresses.
  bool WasHidden = false;
  std::vector<Refusal> Refused;

  /// Where a module's code begins, if it is listed.
  std::optional<LinkAddress> moduleStart(std::string_view Name) const;
  /// Applies the build-id rule to a module loaded in the running kernel.
  std::optional<Refusal> refuseModule(const std::string &Name,
                                      const BuildId &Wanted) const;
};

enum class KallsymsOrder : uint8_t {
  /// A file is read in a tenth of the time that the kernel takes to list them.
  CacheFirst,
  /// Only the running kernel can vouch for its modules.
  RunningFirst,
  /// A cached list may have the addresses of an earlier boot.
  RunningOnly,
};

bool isRunningKallsyms(const std::string &Path);

/// From --kallsyms, perf's cache, or the running kernel if it is the one
/// wanted. Gives up soon after Abandon is set.
Kallsyms findKallsyms(const SearchOptions &Options, const WantedObject &Kernel,
                      KallsymsOrder Order,
                      const std::atomic<bool> &Abandon = false);

/// Whether to name the kernel from a vmlinux at hand, which knows the sizes of
/// functions, in place of kallsyms.
bool prefersVmlinux(ObjectFiles &Kernel);

} // namespace llperf
