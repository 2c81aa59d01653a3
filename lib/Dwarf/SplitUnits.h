#pragma once

#include "Dwarf/Unit.h"

namespace llperf::dwarf {

/// Finds the units that -gsplit-dwarf left in .dwo files and packages. Safe on
/// any thread.
class SplitUnits {
public:
  explicit SplitUnits(Context &Shared) : Shared(Shared) {}

  /// The unit that holds Skeleton's entries: its split unit, or else itself.
  /// Each call searches anew, so the caller keeps the answer.
  Unit &resolve(Unit &Skeleton);

private:
  std::unique_ptr<DwarfFile> open(const std::string &Path);
  std::unique_ptr<DwarfFile> partOfPackage(DwarfFile &Package, uint64_t Id);
  Unit *adopt(std::unique_ptr<DwarfFile> Candidate, Unit &Skeleton);

  Context &Shared;
  std::once_flag PackagesOpened;
  std::vector<std::unique_ptr<DwarfFile>> Packages;
  std::mutex Lock;
  std::vector<std::unique_ptr<DwarfFile>> Files;
  /// By device and inode.
  std::map<std::pair<uint64_t, uint64_t>, unsigned> Openings;
};

} // namespace llperf::dwarf
