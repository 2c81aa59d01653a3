// Which unit, or which line table, describes an address.
#pragma once

#include "Dwarf/LineTable.h"
#include "Support/Parallel.h"

#include <deque>

namespace llperf::dwarf {

/// Maps from addresses to the offsets of units, to be tried in turn until a
/// unit has an answer. The first are made from .debug_aranges, which is cheap
/// but may be partial, and the rest from every unit's root entry. Where units
/// overlap, the earlier is in the earlier map.
class UnitIndex {
public:
  explicit UnitIndex(DwarfFile &File) : File(File) {}

  /// Null after the last so far.
  const RangeMap *layer(size_t Index);
  bool hasRoots() const { return HasRoots; }
  void addRoots(Workers Threads);

private:
  void addAranges();
  void addLayers(std::vector<RangeMap::Range> Left);

  DwarfFile &File;
  std::deque<RangeMap> Layers;
  bool HasAranges = false, HasRoots = false;
};

/// Finds lines without .debug_info, by running every line table. That is far
/// cheaper than inflating the units to learn which table is whose.
class LineIndex {
public:
  /// Null if it would not be cheaper, or if a table is older than DWARF 5 and
  /// so needs the compilation folder from its unit.
  static std::unique_ptr<LineIndex> create(DwarfFile &File, Workers Threads);

  /// Its values are for table().
  const RangeMap &ranges() const { return Ranges; }
  LineTable &table(uint64_t Offset) { return *Tables.at(Offset); }

private:
  std::map<uint64_t, std::unique_ptr<LineTable>> Tables;
  RangeMap Ranges;
};

} // namespace llperf::dwarf
