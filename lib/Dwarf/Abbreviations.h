// Abbreviations, compiled so that an entry is stepped over in about one
// addition, and an attribute is found without decoding those before it.
#pragma once

#include "Dwarf/Forms.h"
#include "Dwarf/Memory.h"

#include <array>

namespace llperf::dwarf {

/// The attributes that we read.
enum class Attr : uint8_t {
  Sibling,
  Name,
  LinkageName,
  AbstractOrigin,
  Specification,
  LowPc,
  HighPc,
  Ranges,
  CallFile,
  CallLine,
  CallColumn,
  Discriminator,
  DeclFile,
  DeclLine,
  DeclColumn,
  Location,
  Language,
  LineTable,
  CompilationFolder,
  StringOffsetsBase,
  AddressBase,
  RangesBase,
  SplitRangesBase,
  SplitName,
  SplitId,
  Ignored,
};

/// A run of fixed-size values, and the value of varying size that ends it.
struct Run {
  uint16_t FixedSize;
  dw::Form Last;
};

/// Where an attribute lies: Offset bytes after that many runs. With the forms
/// data4, string, data1, data2, the one run is 4 bytes and the string, and the
/// data2 lies 1 byte after it.
struct Placement {
  static constexpr uint8_t Varies = 0xff;

  dw::Form Form;
  /// At most 8, or Varies.
  uint8_t Size;
  uint8_t RunsBefore;
  /// For DW_FORM_implicit_const, the value.
  uint32_t Offset;
};

struct Abbreviation {
  uint32_t Code;
  dw::Tag Tag;
  /// The size of the fixed-size values after the last run.
  uint16_t TailSize;
  uint32_t FirstRun, FirstPlacement;
  uint8_t RunCount;
  bool HasChildren;
  /// Counted from one at FirstPlacement; zero if absent.
  std::array<uint8_t, size_t(Attr::Ignored)> Places;

  bool has(Attr Which) const { return Places[size_t(Which)] != 0; }
};

class AbbreviationTable {
public:
  /// Compilers use a tenth as many. The limit lets the counts fit in bytes.
  static constexpr unsigned MostAttributes = 250;
  enum class Outcome : uint8_t { Intact, Damaged, TooManyAttributes };

  /// Keeps the abbreviations before any fault.
  Outcome parse(ByteCursor &From, dw::FormParams Params, Arena &Memory);

  const Abbreviation *find(uint64_t Code) const {
    if (Code - 1 < ByCode.size() && ByCode[Code - 1].Code == Code) [[likely]]
      return &ByCode[Code - 1];
    return search(Code);
  }
  bool refersToOtherUnits() const { return RefersToOtherUnits; }
  const Run *runs(const Abbreviation &Of) const { return Runs + Of.FirstRun; }
  /// The abbreviation has that attribute.
  const Placement &placement(const Abbreviation &Of, Attr Which) const {
    return Placements[Of.FirstPlacement + Of.Places[size_t(Which)] - 1];
  }

private:
  const Abbreviation *search(uint64_t Code) const;

  std::span<Abbreviation> ByCode;
  const Run *Runs = nullptr;
  const Placement *Placements = nullptr;
  bool RefersToOtherUnits = false;
};

} // namespace llperf::dwarf
