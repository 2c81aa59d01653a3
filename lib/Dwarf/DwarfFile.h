#pragma once

#include "Dwarf/Abbreviations.h"
#include "Dwarf/Context.h"
#include "Dwarf/OnceMap.h"
#include "Dwarf/Section.h"

namespace llperf::dwarf {

class LineTable;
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
  ~DwarfFile();

  Context &context() const { return Shared; }
  const ImagePtr &image() const { return Image; }
  bool isLittleEndian() const { return LittleEndian; }
  bool isSplit() const {
    return Purpose == Role::Split || Purpose == Role::PartOfPackage;
  }

  Section &section(SectionKind Kind) { return Sections[size_t(Kind)]; }
  ByteCursor cursor(SectionKind Kind, uint64_t Offset) {
    return {section(Kind).whole(), LittleEndian, Offset};
  }
  /// Empty, with the damage reported, if Offset is out of bounds.
  const char *string(SectionKind Kind, uint64_t Offset);
  /// Resolves the forms that need no unit. Never null.
  const char *string(const Value &Stored);

  void reportDamage(SectionKind Kind) const { reportLoss(Kind, "is damaged"); }
  /// Counted follows the number: "nested scopes".
  void reportLimit(SectionKind Kind, uint64_t Limit, const char *Counted) const;

  /// Every unit or entry could point into one long table, and so make a small
  /// file cost its size squared. Readers that keep what they read add it here,
  /// and ask mayRead first, which reports a refusal.
  std::atomic<uint64_t> &bytesRead(SectionKind Kind) {
    return BytesRead[size_t(Kind)];
  }
  bool mayRead(SectionKind Kind) { return mayRead(Kind, bytesRead(Kind)); }
  /// For a reader that keeps a count of its own.
  bool mayRead(SectionKind Kind, uint64_t BytesSoFar) {
    constexpr uint64_t AlwaysAllowed = 1 << 20;
    return BytesSoFar <= AlwaysAllowed || mayReadMuch(Kind, BytesSoFar);
  }

  /// The unit that holds an offset of .debug_info, or null. Inflates up to its
  /// end.
  Unit *unitAt(uint64_t Offset);
  std::vector<Unit *> allUnits();
  /// Whether zeros have been met where a unit could start.
  bool hasPadding() const { return HasPadding; }

  const AbbreviationTable &abbreviations(uint64_t Offset,
                                         dw::FormParams Params);
  /// Units may share one. Folders are told apart by address.
  LineTable &lineTable(uint64_t Offset, const char *CompilationFolder);

  /// The file that .gnu_debugaltlink or .debug_sup names, or null.
  DwarfFile *supplement();

private:
  void reportLoss(SectionKind Kind, const llvm::Twine &Fault) const;
  bool mayReadMuch(SectionKind Kind, uint64_t BytesSoFar);
  void openSupplement();

  Context &Shared;
  ImagePtr Image;
  Role Purpose;
  bool LittleEndian;
  std::array<Section, SectionKindCount> Sections;
  std::array<std::atomic<uint64_t>, SectionKindCount> BytesRead{};

  std::mutex UnitLock;
  std::vector<std::unique_ptr<Unit>> Units;
  uint64_t NextUnitOffset = 0;
  std::atomic<bool> HasPadding = false;

  /// By offset, and by the sizes of addresses, offsets and references.
  OnceMap<std::tuple<uint64_t, uint8_t, uint8_t, uint8_t>, AbbreviationTable>
      Abbreviations;
  OnceMap<std::pair<uint64_t, const char *>, LineTable> LineTables;

  std::once_flag SupplementOpened;
  std::unique_ptr<DwarfFile> Supplement;
};

} // namespace llperf::dwarf
