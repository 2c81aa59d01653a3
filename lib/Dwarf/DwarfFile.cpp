#include "Dwarf/DwarfFile.h"

#include "Dwarf/LineTable.h"
#include "Dwarf/Unit.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"

namespace llperf::dwarf {

static constexpr std::array<std::string_view, SectionKindCount> SectionNames = {
    "info", "abbrev", "line",     "str",     "line_str", "str_offsets",
    "addr", "ranges", "rnglists", "aranges", "sup",      "cu_index"};

DwarfFile::DwarfFile(Context &Shared, ImagePtr Opened, Role Purpose)
    : Shared(Shared), Image(std::move(Opened)), Purpose(Purpose),
      LittleEndian(Image->isLittleEndian()) {
  if (Purpose == Role::PartOfPackage)
    return;
  std::array<const ElfSection *, SectionKindCount> Chosen{};
  for (const ElfSection &Header : Image->sections()) {
    llvm::StringRef Name = Header.Name;
    if (Header.Stored.empty() ||
        !(Name.consume_front(".debug_") || Name.consume_front(".zdebug_")) ||
        (Name.consume_back(".dwo") != isSplit() && Name != "cu_index"))
      continue;
    size_t Kind = std::ranges::find(SectionNames, std::string_view(Name)) -
                  SectionNames.begin();
    // Before linking, each type unit has a .debug_info of its own: in a group,
    // or else ahead of the compile unit's.
    if (Kind < SectionKindCount &&
        !(Chosen[Kind] && Header.Flags & llvm::ELF::SHF_GROUP))
      Chosen[Kind] = &Header;
  }
  for (size_t Kind = 0; Kind < SectionKindCount; ++Kind)
    if (Chosen[Kind])
      Sections[Kind].open(Shared, *Image, *Chosen[Kind]);
}

DwarfFile::~DwarfFile() = default;

void DwarfFile::reportLoss(SectionKind Kind, const llvm::Twine &Fault) const {
  Shared.reportLoss(*Image, ".debug_" + std::string(SectionNames[size_t(Kind)]),
                    Fault);
}

void DwarfFile::reportLimit(SectionKind Kind, uint64_t Limit,
                            const char *Counted) const {
  reportLoss(Kind, "passes the limit of " + llvm::Twine(Limit) + " " + Counted);
}

bool DwarfFile::mayReadMuch(SectionKind Kind, uint64_t BytesSoFar) {
  constexpr uint64_t MostRereading = 16;
  if (BytesSoFar <= MostRereading * section(Kind).upTo(0).size())
    return true;
  reportLimit(Kind, MostRereading, "readings of its overlapping tables");
  return false;
}

const char *DwarfFile::string(SectionKind Kind, uint64_t Offset) {
  // A table holds the empty string once, so a run of them was wiped.
  constexpr Bytes Wiped("\0\0\0", 3);
  Section &Table = section(Kind);
  if (const char *Found = Table.stringAt(Offset);
      Found && (*Found || !Table.whole().substr(Offset).starts_with(Wiped)))
    return Found;
  reportDamage(Kind);
  return "";
}

const char *DwarfFile::string(const Value &Stored) {
  switch (Stored.Form) {
  case dw::DW_FORM_string:
    return Stored.Data;
  case dw::DW_FORM_strp:
    return string(SectionKind::Str, Stored.Number);
  case dw::DW_FORM_line_strp:
    return string(SectionKind::LineStr, Stored.Number);
  case dw::DW_FORM_strp_sup:
  case dw::DW_FORM_GNU_strp_alt:
    return supplement() ? Supplement->string(SectionKind::Str, Stored.Number)
                        : "";
  default:
    return "";
  }
}

Unit *DwarfFile::unitAt(uint64_t Offset) {
  Section &Info = section(SectionKind::Info);
  if (Offset >= Info.size())
    return nullptr;
  std::unique_lock Guard(UnitLock);
  while (NextUnitOffset <= Offset) {
    uint64_t Start = NextUnitOffset;
    // This may wait for inflation, while other threads want earlier units.
    Guard.unlock();
    Bytes Data = Info.tableAt(Start, LittleEndian);
    Guard.lock();
    if (Start != NextUnitOffset)
      continue;
    if (Data.empty()) {
      reportDamage(SectionKind::Info);
      NextUnitOffset = Info.size();
      break;
    }
    NextUnitOffset += Data.size();
    // A length of zero is padding between units, or what is left of one.
    if (Data.size() <= sizeof(uint32_t)) {
      HasPadding = true;
      continue;
    }
    if (std::unique_ptr<Unit> New = Unit::create(*this, Start, Data))
      Units.push_back(std::move(New));
  }
  auto Found = std::ranges::upper_bound(Units, Offset, {}, &Unit::endOffset);
  return Found != Units.end() && (*Found)->offset() <= Offset ? Found->get()
                                                              : nullptr;
}

std::vector<Unit *> DwarfFile::allUnits() {
  unitAt(section(SectionKind::Info).size() - 1);
  std::lock_guard Guard(UnitLock);
  if (Units.empty() && HasPadding)
    reportDamage(SectionKind::Info);
  auto Pointers = llvm::map_range(Units, [](auto &Each) { return Each.get(); });
  return {Pointers.begin(), Pointers.end()};
}

const AbbreviationTable &DwarfFile::abbreviations(uint64_t Offset,
                                                  dw::FormParams Params) {
  auto Parse = [&] {
    using Outcome = AbbreviationTable::Outcome;
    auto Table = std::make_unique<AbbreviationTable>();
    if (!mayRead(SectionKind::Abbrev))
      return Table;
    ByteCursor From = cursor(SectionKind::Abbrev, Offset);
    size_t Before = From.remaining();
    Outcome Result = Table->parse(From, Params, Shared.arena());
    bytesRead(SectionKind::Abbrev) += Before - From.remaining();
    if (Result == Outcome::Damaged)
      reportDamage(SectionKind::Abbrev);
    else if (Result == Outcome::TooManyAttributes)
      reportLimit(SectionKind::Abbrev, AbbreviationTable::MostAttributes,
                  "attributes for an entry");
    return Table;
  };
  return Abbreviations.get({Offset, Params.AddrSize,
                            Params.getDwarfOffsetByteSize(),
                            Params.getRefAddrByteSize()},
                           Parse);
}

LineTable &DwarfFile::lineTable(uint64_t Offset,
                                const char *CompilationFolder) {
  return LineTables.get({Offset, CompilationFolder}, [&] {
    return std::make_unique<LineTable>(
        *this, section(SectionKind::Line).tableAt(Offset, LittleEndian),
        CompilationFolder);
  });
}

/// The path of the other file, and the checksum that both hold.
static std::pair<std::string, Bytes> readDebugSup(DwarfFile &File) {
  // Past the version, and the flag that tells the two files apart.
  ByteCursor From = File.cursor(SectionKind::Sup, 3);
  return {std::string(From.cString()), From.take(From.uleb())};
}

void DwarfFile::openSupplement() {
  std::string Path;
  Bytes Checksum;
  BuildId Id;
  if (const ElfSection *Alt = Image->section(".gnu_debugaltlink")) {
    auto [Name, Rest] = llvm::StringRef(Alt->Stored).split('\0');
    Path = Name;
    Id = BuildId(Rest);
  } else {
    std::tie(Path, Checksum) = readDebugSup(*this);
  }
  if (Path.empty() || Purpose != Role::Main)
    return reportDamage(SectionKind::Info);

  if (ImagePtr Found = Shared.openSupplement(Path, Id))
    Supplement = std::make_unique<DwarfFile>(Shared, Found, Role::Supplement);
  if (Supplement && Id.empty() && readDebugSup(*Supplement).second != Checksum)
    Supplement.reset();
  if (!Supplement)
    Shared.report("shared debug file " + Path +
                  (Id.empty() ? "" : " (build id " + Id.hex() + ")") +
                  " is missing or from another build, so some functions "
                  "have no names; install the package that holds it");
}

DwarfFile *DwarfFile::supplement() {
  std::call_once(SupplementOpened, [&] { openSupplement(); });
  return Supplement.get();
}

} // namespace llperf::dwarf
