#ifndef LLPERF_DWARF_DWARFFILE_H
#define LLPERF_DWARF_DWARFFILE_H

#include "Dwarf/Abbreviations.h"
#include "Dwarf/Context.h"
#include "Dwarf/Section.h"

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

namespace llperf::dwarf {

class Unit;

enum class SectionKind : uint8_t {
  Info,
  Abbrev,
  Line,
  Str,
  LineStr,
  StrOffsets,
  Addr,
  Ranges,
  RngLists,
  Aranges,
  Sup,
  CuIndex,
};
constexpr size_t SectionKindCount = size_t(SectionKind::CuIndex) + 1;

/// One set of debug sections and the units in them: the main file, a file
/// shared through dwz, a .dwo, or one unit's parts of a package. Safe on any
/// thread.
class DwarfFile {
public:
  enum class Role : uint8_t { Main, Supplement, Split, PartOfPackage };

  /// The sections of a PartOfPackage are left for the caller to open.
  DwarfFile(Context &Shared, ImagePtr Opened, Role Purpose);
  DwarfFile(const DwarfFile &) = delete;
  DwarfFile &operator=(const DwarfFile &) = delete;
  ~DwarfFile();

  Context &context() const { return Shared; }
  const ImagePtr &image() const { return Image; }
  bool isLittleEndian() const { return LittleEndian; }
  bool isSplit() const {
    return Purpose == Role::Split || Purpose == Role::PartOfPackage;
  }

  Section &section(SectionKind Kind) { return Sections[size_t(Kind)]; }
  Cursor cursor(SectionKind Kind, uint64_t Offset) {
    return {section(Kind).whole(), Offset, LittleEndian};
  }
  /// Empty, with the damage reported, if Offset is out of bounds.
  const char *string(SectionKind Kind, uint64_t Offset);
  /// Resolves the forms that need no unit. Never null.
  const char *string(const Value &Stored);
  void reportDamage(SectionKind Kind) const;

  /// The unit that holds an offset of .debug_info, or null. Inflates up to its
  /// end.
  Unit *unitAt(uint64_t Offset);
  std::vector<Unit *> allUnits();

  const AbbreviationTable &abbreviations(uint64_t Offset,
                                         dw::FormParams Params);

  /// The file that .gnu_debugaltlink or .debug_sup names, or null.
  DwarfFile *supplement();

private:
  struct LazyAbbreviations {
    std::once_flag Parsed;
    AbbreviationTable Table;
  };

  void openSupplement();

  Context &Shared;
  ImagePtr Image;
  Role Purpose;
  bool LittleEndian;
  std::array<Section, SectionKindCount> Sections;

  std::mutex UnitLock;
  std::vector<std::unique_ptr<Unit>> Units;
  uint64_t NextUnitOffset = 0;

  std::mutex AbbreviationLock;
  /// By offset, and by the sizes of addresses, offsets and references.
  std::map<std::tuple<uint64_t, uint8_t, uint8_t, uint8_t>, LazyAbbreviations>
      Abbreviations;

  std::once_flag SupplementOpened;
  std::unique_ptr<DwarfFile> Supplement;
};

} // namespace llperf::dwarf

#endif
