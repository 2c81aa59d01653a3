#pragma once

#include "Dwarf/DwarfFile.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llperf::dwarf {

/// A debugging information entry, decoded only as far as its size.
struct Entry {
  /// Null for the entry that ends a list of children, and past damage.
  const Abbreviation *Abbrev = nullptr;
  /// From the start of the unit: the entry, its values, and what follows.
  uint32_t Offset = 0, Values = 0, End = 0;

  explicit operator bool() const { return Abbrev != nullptr; }
  dw::Tag tag() const { return Abbrev->Tag; }
  bool has(Attr Which) const { return Abbrev->has(Which); }
  bool hasChildren() const { return Abbrev->HasChildren; }
};

/// An offset in some file's .debug_info.
struct Reference {
  DwarfFile *File = nullptr;
  uint64_t Offset = 0;

  explicit operator bool() const { return File != nullptr; }
};

using RangeVisitor = llvm::function_ref<void(uint64_t Low, uint64_t High)>;

/// A unit of .debug_info. It keeps no entries: they are read in place. Safe on
/// any thread.
class Unit {
public:
  /// Null if the header is damaged or unknown.
  static std::unique_ptr<Unit> create(DwarfFile &File, uint64_t Offset,
                                      Bytes Data);

  DwarfFile &file() const { return File; }
  uint64_t offset() const { return Offset; }
  uint64_t endOffset() const { return Offset + Data.size(); }
  uint32_t size() const { return Data.size(); }
  bool holdsOnlyTypes() const {
    return Type == dw::DW_UT_type || Type == dw::DW_UT_split_type;
  }

  /// Reads the abbreviations and the root entry, which all that follows needs.
  Unit &prepare() {
    std::call_once(Prepared, [&] { readRoot(); });
    return *this;
  }

  const Entry &root() const { return Root; }
  bool refersToOtherUnits() const {
    return Abbreviations->refersToOtherUnits();
  }
  /// What ties a split unit to its skeleton.
  std::optional<uint64_t> splitId() const { return SplitId; }
  /// Makes this split unit take addresses and lines from its skeleton.
  void attachTo(Unit &Owner);

  const char *compilationFolder() const;
  /// Null if it has none.
  LineTable *lineTable();

  void prefetch(uint32_t At) const {
    __builtin_prefetch(Data.data() + std::min(At, size()));
  }

  /// Past the unit's end or damage, gives a null entry that ends the unit.
  [[gnu::always_inline]] Entry entryAt(uint32_t At) const {
    ByteCursor From(Data, LittleEndian, At);
    uint64_t Code = From.uleb();
    Entry Result{nullptr, At, offsetOf(From), offsetOf(From)};
    if (Code == 0)
      return Result;
    Result.Abbrev = Abbreviations->find(Code);
    if (!Result.Abbrev) [[unlikely]]
      return damagedEntry(At);
    skipRuns(From, *Result.Abbrev, Result.Abbrev->RunCount);
    From.skip(Result.Abbrev->TailSize);
    if (!From) [[unlikely]]
      return damagedEntry(At);
    Result.End = offsetOf(From);
    return Result;
  }

  [[gnu::always_inline]] Value value(const Entry &Of, Attr Which) const {
    if (!Of.has(Which))
      return {};
    const Placement &Place = Abbreviations->placement(*Of.Abbrev, Which);
    if (Place.Size == 0)
      return {Place.Form, Place.Offset};
    if (Place.RunsBefore != Of.Abbrev->RunCount)
      return valueInRun(Of, Place);
    size_t At = size_t(Of.End) - Of.Abbrev->TailSize + Place.Offset;
    ByteCursor From({Data.data() + At, Data.size() - At}, LittleEndian);
    return {Place.Form, From.word(Place.Size)};
  }

  /// Where DW_AT_sibling says that the entry's children end, or zero.
  [[gnu::always_inline]] uint32_t statedSibling(const Entry &Of) const {
    Value Stored = value(Of, Attr::Sibling);
    uint64_t At =
        Stored.Number - (Stored.Form == dw::DW_FORM_ref_addr ? Offset : 0);
    return At >= Of.End && At <= Data.size() ? At : 0;
  }
  /// Where the entry and all its descendants end.
  uint32_t endOfTree(const Entry &Of) const;

  /// Never null.
  const char *string(const Value &Stored) const;
  std::optional<uint64_t> address(const Value &Stored) const;
  Reference reference(const Value &Stored) const;
  /// The address in a DW_AT_location that holds nothing else.
  std::optional<uint64_t> fixedLocation(const Entry &Of) const;
  /// Visits the entry's code, live or not, and returns the size of the list
  /// that it read. BytesSoFar is the caller's sum of those, for mayRead.
  uint64_t forEachRange(const Entry &Of, uint64_t BytesSoFar,
                        RangeVisitor Visit) const;
  /// The same, with the file's own sum: for entries that are indexed once.
  void forEachRangeToKeep(const Entry &Of, RangeVisitor Visit) const;

private:
  Unit(DwarfFile &File, uint64_t Offset, Bytes Data)
      : File(File), Offset(Offset), Data(Data) {}
  bool readHeader();
  void readRoot();

  uint32_t offsetOf(const ByteCursor &At) const {
    return At.position() - Data.data();
  }
  [[gnu::always_inline]] void
  skipRuns(ByteCursor &From, const Abbreviation &Abbrev, unsigned Count) const {
    const Run *Next = Abbreviations->runs(Abbrev);
    for (; Count; --Count, ++Next) {
      From.skip(Next->FixedSize);
      if (Next->Last == dw::DW_FORM_exprloc) {
        From.skip(From.uleb());
      } else {
        // A copy, so that the caller's cursor can stay in registers.
        ByteCursor Copy = From;
        readValue(Copy, Next->Last, Params);
        From = Copy;
      }
    }
  }
  Entry damagedEntry(uint32_t At) const;
  Value valueInRun(const Entry &Of, const Placement &Place) const;
  std::optional<uint64_t> tableItem(DwarfFile &Holder, SectionKind Kind,
                                    uint64_t Base, uint64_t Index,
                                    unsigned Size) const;
  std::optional<uint64_t> indexedAddress(uint64_t Index) const;
  uint64_t tombstone() const {
    return dw::computeTombstoneAddress(Params.AddrSize);
  }
  std::pair<DwarfFile &, SectionKind> rangeLists() const;
  std::optional<uint64_t> rangeListOffset(const Value &List) const;
  void readOldRanges(ByteCursor &From, RangeVisitor Visit) const;
  void readRangeList(ByteCursor &From, RangeVisitor Visit) const;

  DwarfFile &File;
  uint64_t Offset;
  Bytes Data;
  bool LittleEndian = File.isLittleEndian();
  uint8_t Type = dw::DW_UT_compile;
  dw::FormParams Params{};
  uint64_t AbbreviationOffset = 0;
  std::optional<uint64_t> SplitId;

  std::once_flag Prepared;
  const AbbreviationTable *Abbreviations = nullptr;
  Entry Root;
  uint64_t StringOffsetsBase = 0, AddressBase = 0, RangesBase = 0;
  uint64_t BaseAddress = 0;
  /// The unit in the main file: this one, unless it is split.
  Unit *Skeleton = this;

  std::once_flag LinesRead;
  LineTable *Lines = nullptr;
};

} // namespace llperf::dwarf
