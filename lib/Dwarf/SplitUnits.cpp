// With -gsplit-dwarf, a binary keeps only a "skeleton" of each unit, with its
// addresses and lines. The entries are in a .dwo file, or in a .dwp package of
// many, whose hash table leads from the unit's 64-bit id to its part of each
// section. See section 7.3.5 of DWARF 5.
#include "Dwarf/SplitUnits.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace llperf::dwarf {

namespace path = llvm::sys::path;

namespace {

/// A package's .debug_cu_index, read in place. llvm::DWARFUnitIndex trusts the
/// row numbers in it, and writes out of bounds on a damaged one.
class PackageIndex {
public:
  explicit PackageIndex(DwarfFile &Package)
      : Package(Package), Columns(word(4)), Rows(word(8)), Slots(word(12)) {}

  /// GNU's version 2 fills four bytes, and DWARF 5's only the first two.
  bool isGnu() const { return word(0) == 2; }

  bool isIntact() const {
    uint64_t Size = Package.section(SectionKind::CuIndex).whole().size();
    return Columns < 256 && table() + 4 * Columns * (1 + 2 * Rows) <= Size;
  }

  /// Counted from one; zero if absent.
  uint64_t rowOf(uint64_t Id) const {
    for (uint64_t Probe = 0; Probe < Slots; ++Probe) {
      uint64_t Slot = (Id + Probe * (Id >> 32 | 1)) & (Slots - 1);
      uint64_t Row = word(HeaderSize + 8 * Slots + 4 * Slot);
      if (Row == 0 || word(HeaderSize + 8 * Slot, 8) == Id)
        return Row <= Rows ? Row : 0;
    }
    return 0;
  }

  /// Empty if the row has no such part.
  Bytes part(uint64_t Row, SectionKind Kind, uint32_t ColumnId) const {
    for (uint64_t Column = 0; Column < Columns; ++Column) {
      auto Cell = [&](uint64_t At) {
        return word(table() + 4 * (At * Columns + Column));
      };
      if (Cell(0) != ColumnId)
        continue;
      uint64_t Offset = Cell(Row), Size = Cell(Rows + Row);
      return ByteCursor(Package.section(Kind).upTo(Offset + Size),
                        Package.isLittleEndian(), Offset)
          .take(Size);
    }
    return {};
  }

private:
  static constexpr uint64_t HeaderSize = 16;

  uint64_t table() const { return HeaderSize + 12 * Slots; }
  uint64_t word(uint64_t Offset, unsigned Size = 4) const {
    return Package.cursor(SectionKind::CuIndex, Offset).word(Size);
  }

  DwarfFile &Package;
  uint64_t Columns, Rows, Slots;
};

enum PackageColumn : uint8_t {
#define HANDLE_DW_SECT(ID, NAME) Column##NAME = (ID),
#include "llvm/BinaryFormat/Dwarf.def"
};

std::string join(llvm::StringRef Folder, llvm::StringRef Name) {
  llvm::SmallString<256> Path(path::is_absolute(Name) ? "" : Folder);
  path::append(Path, Name);
  return std::string(Path);
}

} // namespace

std::unique_ptr<DwarfFile> SplitUnits::partOfPackage(DwarfFile &Package,
                                                     uint64_t Id) {
  PackageIndex Index(Package);
  if (!Index.isIntact()) {
    Package.reportDamage(SectionKind::CuIndex);
    return nullptr;
  }
  uint64_t Row = Index.rowOf(Id);
  if (!Row)
    return nullptr;
  auto Part = std::make_unique<DwarfFile>(Shared, Package.image(),
                                          DwarfFile::Role::PartOfPackage);
  auto Open = [&](SectionKind Kind, PackageColumn Column) {
    if (!Package.mayRead(Kind))
      return;
    Bytes Data = Index.part(Row, Kind, Column);
    Package.bytesRead(Kind) += Data.size();
    Part->section(Kind).open(Data);
  };
  Open(SectionKind::Info, ColumnINFO);
  Open(SectionKind::Abbrev, ColumnABBREV);
  Open(SectionKind::StrOffsets, ColumnSTR_OFFSETS);
  if (!Index.isGnu())
    Open(SectionKind::RngLists, ColumnRNGLISTS);
  Part->section(SectionKind::Str)
      .open(Package.section(SectionKind::Str).whole());
  return Part;
}

Unit *SplitUnits::adopt(std::unique_ptr<DwarfFile> Candidate, Unit &Skeleton) {
  if (!Candidate)
    return nullptr;
  for (Unit *Each : Candidate->allUnits()) {
    if (Each->holdsOnlyTypes() ||
        Each->prepare().splitId() != Skeleton.splitId())
      continue;
    Each->attachTo(Skeleton);
    std::lock_guard Guard(Lock);
    Files.push_back(std::move(Candidate));
    return Each;
  }
  return nullptr;
}

std::unique_ptr<DwarfFile> SplitUnits::open(const std::string &Path) {
  // Every skeleton could name one large file. A real one is named once.
  constexpr unsigned MostOpenings = 64;

  ImagePtr Image = Shared.openSplit(Path);
  if (!Image)
    return nullptr;
  auto File =
      std::make_unique<DwarfFile>(Shared, Image, DwarfFile::Role::Split);
  std::lock_guard Guard(Lock);
  if (++Openings[{Image->identity().Device, Image->identity().Inode}] <=
      MostOpenings)
    return File;
  File->reportLimit(SectionKind::Info, MostOpenings,
                    "units that name one split file");
  return nullptr;
}

Unit &SplitUnits::resolve(Unit &Skeleton) {
  std::optional<uint64_t> Id = Skeleton.splitId();
  if (!Id || !Skeleton.root())
    return Skeleton;

  std::call_once(PackagesOpened, [&] {
    for (const std::string &Path : Shared.companions().PackagePaths)
      if (std::unique_ptr<DwarfFile> Package = open(Path))
        Packages.push_back(std::move(Package));
  });
  for (const std::unique_ptr<DwarfFile> &Package : Packages)
    if (Unit *Found = adopt(partOfPackage(*Package, *Id), Skeleton))
      return *Found;

  llvm::StringRef Name =
      Skeleton.string(Skeleton.value(Skeleton.root(), Attr::SplitName));
  std::vector<std::string> Paths = {join(Skeleton.compilationFolder(), Name)};
  for (const std::string &Folder : Shared.companions().SplitFolders) {
    Paths.push_back(join(Folder, Name));
    Paths.push_back(join(Folder, path::filename(Name)));
  }
  for (const std::string &Path : Paths)
    if (Unit *Found = adopt(open(Path), Skeleton))
      return *Found;
  Shared.reportMissingSplitFile(Paths.front());
  return Skeleton;
}

} // namespace llperf::dwarf
