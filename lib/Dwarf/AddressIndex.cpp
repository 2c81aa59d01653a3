#include "Dwarf/AddressIndex.h"

#include "Dwarf/Unit.h"

#include "llvm/DebugInfo/DWARF/DWARFDataExtractor.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h"

namespace llperf::dwarf {

using Ranges = std::vector<RangeMap::Range>;

void UnitIndex::addAranges() {
  Section &Sets = File.section(SectionKind::Aranges);
  Ranges Result;
  llvm::DWARFDebugArangeSet Set;
  for (uint64_t Offset = 0; Offset < Sets.size();) {
    Bytes Data = Sets.tableAt(Offset, File.isLittleEndian());
    // Damage here loses nothing, since the units give their ranges too.
    if (Data.empty())
      break;
    Offset += Data.size();
    llvm::DWARFDataExtractor From(llvm::StringRef(Data), File.isLittleEndian(),
                                  /*AddressSize=*/0);
    uint64_t Start = 0;
    if (llvm::errorToBool(Set.extract(From, &Start, llvm::consumeError)))
      continue;
    for (const llvm::DWARFDebugArangeSet::Descriptor &Each : Set.descriptors())
      if (File.context().isLive(Each.Address, Each.getEndAddress()))
        Result.push_back({Each.Address, Each.getEndAddress(),
                          Set.getCompileUnitDIEOffset()});
  }
  addLayers(std::move(Result));
}

void UnitIndex::addRoots(Workers Threads) {
  constexpr size_t UnitsPerThread = 64;

  HasRoots = true;
  std::vector<Unit *> Units = File.allUnits();
  std::vector<Ranges> ByUnit(Units.size());
  Threads = Threads.atMost(1 + Units.size() / UnitsPerThread);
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
    if (Root.has(Attr::Ranges) || Root.has(Attr::HighPc))
      Each.forEachRangeToKeep(Root, Add);
    else if (LineTable *Lines = Each.lineTable())
      Lines->forEachRange(Add); // DWARF 2 cannot state several ranges.
  });
  Ranges Result;
  for (const Ranges &Some : ByUnit)
    llvm::append_range(Result, Some);
  addLayers(std::move(Result));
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

const RangeMap *UnitIndex::layer(size_t Index) {
  if (!std::exchange(HasAranges, true))
    addAranges();
  return Index < Layers.size() ? &Layers[Index] : nullptr;
}

std::unique_ptr<LineIndex> LineIndex::create(DwarfFile &File, Workers Threads) {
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
  parallelFor(Threads, Threads.count(), [&](size_t, unsigned) {
    std::unique_lock Guard(Lock);
    while (Usable && Offset < Lines.size()) {
      Bytes Data = Lines.tableAt(Offset, File.isLittleEndian());
      uint64_t Start = std::exchange(Offset, Offset + Data.size());
      Guard.unlock();

      auto Table = std::make_unique<LineTable>(File, Data, "");
      std::vector<RangeMap::Range> Covered;
      Table->forEachRange([&](uint64_t Low, uint64_t High) {
        Covered.push_back({Low, High, Start});
      });

      Guard.lock();
      Usable &= Table->version() == 5 || (!Info.size() && !Data.empty());
      llvm::append_range(All, Covered);
      if (!Covered.empty())
        Index->Tables[Start] = std::move(Table);
    }
  });
  if (!Usable && Info.size())
    return nullptr;
  Index->Ranges = RangeMap(std::move(All));
  return Index;
}

} // namespace llperf::dwarf
