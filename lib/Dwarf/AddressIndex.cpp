#include "Dwarf/AddressIndex.h"

#include "Dwarf/Unit.h"
#include "Support/Parallel.h"

#include <algorithm>

namespace llperf::dwarf {

using Ranges = std::vector<RangeMap::Range>;

Ranges UnitIndex::readAranges() {
  Section &Sets = File.section(SectionKind::Aranges);
  Ranges Result;
  for (uint64_t Offset = 0; Offset < Sets.size();) {
    Bytes Set = Sets.tableAt(Offset, File.isLittleEndian());
    // Damage here loses nothing, since the units give their ranges too.
    if (Set.empty())
      break;
    Offset += Set.size();
    Cursor From(Set, 0, File.isLittleEndian());
    dw::DwarfFormat Format{};
    From.initialLength(Format);
    uint64_t Version = From.fixed(2);
    uint64_t Owner = From.fixed(dw::getDwarfOffsetByteSize(Format));
    unsigned AddressSize = From.byte(), SegmentSize = From.byte();
    if (Version != 2 || SegmentSize || (AddressSize != 4 && AddressSize != 8))
      continue;
    size_t HeaderSize = Set.size() - From.remaining();
    From.skip(llvm::alignTo(HeaderSize, 2 * AddressSize) - HeaderSize);
    // Discarded code can look like the terminator, so only the length counts.
    while (From.remaining() >= 2 * AddressSize) {
      uint64_t Low = From.fixed(AddressSize);
      uint64_t High = Low + From.fixed(AddressSize);
      if (File.context().isLive(Low, High))
        Result.push_back({Low, High, Owner});
    }
  }
  return Result;
}

Ranges UnitIndex::readRoots(unsigned Threads) {
  constexpr size_t UnitsPerThread = 64;

  std::vector<Unit *> Units = File.allUnits();
  std::vector<Ranges> ByUnit(Units.size());
  Threads = std::min<size_t>(Threads, 1 + Units.size() / UnitsPerThread);
  parallelFor(Threads, Units.size(), [&](size_t Task, unsigned) {
    Unit &Each = *Units[Task];
    if (Each.holdsOnlyTypes())
      return;
    const Entry &Root = Each.prepare().root();
    if (!Root || Root.tag() == dw::DW_TAG_partial_unit)
      return;
    auto Add = [&](uint64_t Low, uint64_t High) {
      if (File.context().isLive(Low, High))
        ByUnit[Task].push_back({Low, High, Each.offset()});
    };
    if (Root.has(Field::Ranges) || Root.has(Field::HighPc))
      Each.forEachRange(Root, Add);
    else if (LineTable *Lines = Each.lineTable())
      Lines->forEachRange(Add); // DWARF 2 cannot state several ranges.
  });
  Ranges Result;
  for (const Ranges &Some : ByUnit)
    Result.insert(Result.end(), Some.begin(), Some.end());
  return Result;
}

void UnitIndex::addLayers(Ranges Left) {
  // Deeper piles are copies of one inline function, which answer alike.
  constexpr unsigned MostLayers = 4;

  for (unsigned Count = 0; Count < MostLayers && !Left.empty(); ++Count) {
    Ranges Hidden;
    Layers.emplace_back(std::move(Left), &Hidden);
    Left = std::move(Hidden);
  }
}

void UnitIndex::addRoots(unsigned Threads) {
  HasRoots = true;
  addLayers(readRoots(Threads));
}

const RangeMap *UnitIndex::layer(size_t Index) {
  if (!std::exchange(HasAranges, true))
    addLayers(readAranges());

  return Index < Layers.size() ? &Layers[Index] : nullptr;
}

std::unique_ptr<LineIndex> LineIndex::create(DwarfFile &File,
                                             unsigned Threads) {
  Section &Lines = File.section(SectionKind::Line);
  // Running a byte of line program costs about as much as inflating one.
  const Section &Info = File.section(SectionKind::Info);
  if (Info.size() && Info.pending() < 2 * Lines.size())
    return nullptr;

  auto Index = std::make_unique<LineIndex>();
  std::mutex Lock;
  uint64_t Offset = 0;
  bool Usable = true;
  std::vector<RangeMap::Range> All;
  // A worker inflates the next table while the others run theirs.
  parallelFor(Threads, Threads, [&](size_t, unsigned) {
    std::unique_lock Guard(Lock);
    while (Usable && Offset < Lines.size()) {
      Bytes Data = Lines.tableAt(Offset, File.isLittleEndian());
      Offset += Data.size();
      size_t Number = Index->Tables.size();
      Index->Tables.emplace_back();
      Guard.unlock();

      auto Table = std::make_unique<LineTable>(File, Data, "");
      std::vector<RangeMap::Range> Covered;
      Table->forEachRange([&](uint64_t Low, uint64_t High) {
        Covered.push_back({Low, High, Number});
      });

      Guard.lock();
      Usable &= Table->version() == 5 || (!Info.size() && !Data.empty());
      All.insert(All.end(), Covered.begin(), Covered.end());
      Index->Tables[Number] = std::move(Table);
    }
  });
  if (!Usable && Info.size())
    return nullptr;
  Index->Ranges = RangeMap(std::move(All));
  return Index;
}

} // namespace llperf::dwarf
