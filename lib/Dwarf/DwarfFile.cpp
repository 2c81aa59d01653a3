#include "Dwarf/DwarfFile.h"

#include "Dwarf/Unit.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"

#include <algorithm>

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
    size_t Kind = std::find(SectionNames.begin(), SectionNames.end(),
                            std::string_view(Name)) -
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

void DwarfFile::reportDamage(SectionKind Kind) const {
  Shared.reportDamage(*Image,
                      ".debug_" + std::string(SectionNames[size_t(Kind)]));
}

const char *DwarfFile::string(SectionKind Kind, uint64_t Offset) {
  if (const char *Found = section(Kind).stringAt(Offset))
    return Found;
  reportDamage(Kind);
  return "";
}

const char *DwarfFile::string(const Value &Stored) {
  switch (Stored.Form) {
  case dw::DW_FORM_string:
    return reinterpret_cast<const char *>(Stored.Data);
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
    if (std::unique_ptr<Unit> New = Unit::create(*this, Start, Data))
      Units.push_back(std::move(New));
  }
  auto Found = std::partition_point(
      Units.begin(), Units.end(),
      [&](const std::unique_ptr<Unit> &U) { return U->endOffset() <= Offset; });
  return Found != Units.end() && (*Found)->offset() <= Offset ? Found->get()
                                                              : nullptr;
}

std::vector<Unit *> DwarfFile::allUnits() {
  unitAt(section(SectionKind::Info).size() - 1);
  std::lock_guard Guard(UnitLock);
  std::vector<Unit *> Result;
  Result.reserve(Units.size());
  for (const std::unique_ptr<Unit> &Each : Units)
    Result.push_back(Each.get());
  return Result;
}

const AbbreviationTable &DwarfFile::abbreviations(uint64_t Offset,
                                                  dw::FormParams Params) {
  std::unique_lock Guard(AbbreviationLock);
  LazyAbbreviations &Lazy =
      Abbreviations[{Offset, Params.AddrSize, Params.getDwarfOffsetByteSize(),
                     Params.getRefAddrByteSize()}];
  Guard.unlock();
  std::call_once(Lazy.Parsed, [&] {
    if (!Lazy.Table.parse(cursor(SectionKind::Abbrev, Offset), Params,
                          Shared.arena()))
      reportDamage(SectionKind::Abbrev);
  });
  return Lazy.Table;
}

namespace {

struct SupplementLink {
  std::string Path;
  Bytes Checksum;
};

SupplementLink readDebugSup(DwarfFile &File) {
  // Past the version, and the flag that tells the two files apart.
  Cursor From = File.cursor(SectionKind::Sup, 3);
  const char *Path = From.string();
  return {Path, From.take(From.uleb())};
}

} // namespace

void DwarfFile::openSupplement() {
  SupplementLink Link;
  BuildId Id;
  if (const ElfSection *Alt = Image->section(".gnu_debugaltlink")) {
    auto [Path, Rest] = llvm::StringRef(Alt->Stored).split('\0');
    Link.Path = Path;
    Id = BuildId(Rest);
  } else {
    Link = readDebugSup(*this);
  }
  if (Link.Path.empty() || Purpose != Role::Main)
    return reportDamage(SectionKind::Info);

  if (ImagePtr Found = Shared.openSupplement(Link.Path, Id))
    Supplement = std::make_unique<DwarfFile>(Shared, Found, Role::Supplement);
  if (Supplement && Id.empty()) {
    Bytes Actual = readDebugSup(*Supplement).Checksum;
    if (!std::equal(Actual.begin(), Actual.end(), Link.Checksum.begin(),
                    Link.Checksum.end()))
      Supplement.reset();
  }
  if (!Supplement)
    Shared.report(Problem::Kind::MissingSupplement,
                  "shared debug file " + Link.Path +
                      (Id.empty() ? "" : " (build id " + Id.hex() + ")") +
                      " is missing or from another build, so some functions "
                      "have no names; install the package that holds it");
}

DwarfFile *DwarfFile::supplement() {
  std::call_once(SupplementOpened, [&] { openSupplement(); });
  return Supplement.get();
}

} // namespace llperf::dwarf
