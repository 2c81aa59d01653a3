// .debug_info is a run of units, usually one for each compiled file. A unit is
// a tree of entries, stored depth first. An entry is the code of an
// abbreviation and then bare values: the abbreviation, in .debug_abbrev, gives
// its tag and each value's attribute and form. So an entry's size is known only
// by going through its forms. See section 7.5 of DWARF 5, at
// https://dwarfstd.org.
#include "Dwarf/Unit.h"

namespace llperf::dwarf {

std::unique_ptr<Unit> Unit::create(DwarfFile &File, uint64_t Offset,
                                   Bytes Data) {
  if (Data.size() >= UINT32_MAX) {
    File.reportLimit(SectionKind::Info, 4, "GiB for a unit");
    return nullptr;
  }
  std::unique_ptr<Unit> New(new Unit(File, Offset, Data));
  if (New->readHeader())
    return New;
  File.reportDamage(SectionKind::Info);
  return nullptr;
}

bool Unit::readHeader() {
  ByteCursor From(Data, LittleEndian);
  readInitialLength(From, Params.Format);
  Params.Version = From.word(2);
  unsigned OffsetSize = Params.getDwarfOffsetByteSize();
  if (Params.Version >= 5) {
    Type = From.u8();
    Params.AddrSize = From.u8();
    AbbreviationOffset = From.word(OffsetSize);
    if (Type == dw::DW_UT_skeleton || Type == dw::DW_UT_split_compile)
      SplitId = From.u64();
    else if (holdsOnlyTypes())
      From.skip(8 + OffsetSize);
  } else {
    AbbreviationOffset = From.word(OffsetSize);
    Params.AddrSize = From.u8();
  }
  Root.Offset = offsetOf(From);
  return From && Params.Version >= 2 && Params.Version <= 5 &&
         (Params.AddrSize == 2 || Params.AddrSize == 4 || Params.AddrSize == 8);
}

void Unit::readRoot() {
  Abbreviations = &File.abbreviations(AbbreviationOffset, Params);
  Root = entryAt(Root.Offset);
  if (!Root)
    return;
  if (File.isSplit() && Params.Version >= 5) {
    // A split unit has the sections to itself, so its bases follow the headers.
    StringOffsetsBase = dw::getUnitLengthFieldByteSize(Params.Format) + 4;
    RangesBase = StringOffsetsBase + 4;
  } else {
    StringOffsetsBase = value(Root, Attr::StringOffsetsBase).Number;
    RangesBase = value(Root, Attr::RangesBase).Number;
  }
  AddressBase = value(Root, Attr::AddressBase).Number;
  if (Value Id = value(Root, Attr::SplitId))
    SplitId = Id.Number;
  if (!File.isSplit())
    BaseAddress = address(value(Root, Attr::LowPc)).value_or(0);
}

void Unit::attachTo(Unit &Owner) {
  Skeleton = &Owner;
  if (Params.Version < 5)
    RangesBase = Owner.value(Owner.Root, Attr::SplitRangesBase).Number;
}

const char *Unit::compilationFolder() const {
  return Root ? string(value(Root, Attr::CompilationFolder)) : "";
}

LineTable *Unit::lineTable() {
  if (Skeleton != this)
    return Skeleton->lineTable();
  std::call_once(LinesRead, [&] {
    if (Root && Root.has(Attr::LineTable) && !File.isSplit())
      Lines = &File.lineTable(value(Root, Attr::LineTable).Number,
                              compilationFolder());
  });
  return Lines;
}

Entry Unit::damagedEntry(uint32_t At) const {
  File.reportDamage(SectionKind::Info);
  return {nullptr, At, size(), size()};
}

Value Unit::valueInRun(const Entry &Of, const Placement &Place) const {
  ByteCursor From(Data, LittleEndian, Of.Values);
  skipRuns(From, *Of.Abbrev, Place.RunsBefore);
  From.skip(Place.Offset);
  if (Place.Size != Placement::Varies)
    return {Place.Form, From.word(Place.Size)};
  return readValue(From, Place.Form, Params);
}

uint32_t Unit::endOfTree(const Entry &Of) const {
  Entry Current = Of;
  for (size_t Depth = 0;;) {
    uint32_t Next = Current.End;
    if (!Current) {
      --Depth;
    } else if (Current.hasChildren()) {
      if (uint32_t Sibling = statedSibling(Current))
        Next = Sibling;
      else
        ++Depth;
    }
    if (Depth == 0 || Next == size())
      return Next;
    Current = entryAt(Next);
  }
}

std::optional<uint64_t> Unit::tableItem(DwarfFile &Holder, SectionKind Kind,
                                        uint64_t Base, uint64_t Index,
                                        unsigned Size) const {
  ByteCursor From = Holder.cursor(Kind, Base + Index * Size);
  uint64_t Item = From.word(Size);
  if (From)
    return Item;
  Holder.reportDamage(Kind);
  return std::nullopt;
}

const char *Unit::string(const Value &Stored) const {
  switch (Stored.Form) {
  case dw::DW_FORM_strx:
  case dw::DW_FORM_strx1:
  case dw::DW_FORM_strx2:
  case dw::DW_FORM_strx3:
  case dw::DW_FORM_strx4:
  case dw::DW_FORM_GNU_str_index: {
    std::optional<uint64_t> At =
        tableItem(File, SectionKind::StrOffsets, StringOffsetsBase,
                  Stored.Number, Params.getDwarfOffsetByteSize());
    return At ? File.string(SectionKind::Str, *At) : "";
  }
  default:
    return File.string(Stored);
  }
}

std::optional<uint64_t> Unit::indexedAddress(uint64_t Index) const {
  return tableItem(Skeleton->File, SectionKind::Addr, Skeleton->AddressBase,
                   Index, Params.AddrSize);
}

std::optional<uint64_t> Unit::address(const Value &Stored) const {
  switch (Stored.Form) {
  case dw::DW_FORM_addr:
    return Stored.Number;
  case dw::DW_FORM_addrx:
  case dw::DW_FORM_addrx1:
  case dw::DW_FORM_addrx2:
  case dw::DW_FORM_addrx3:
  case dw::DW_FORM_addrx4:
  case dw::DW_FORM_GNU_addr_index:
    return indexedAddress(Stored.Number);
  case dw::DW_FORM_LLVM_addrx_offset:
    if (std::optional<uint64_t> Base = indexedAddress(Stored.Number >> 32))
      return *Base + uint32_t(Stored.Number);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Reference Unit::reference(const Value &Stored) const {
  switch (Stored.Form) {
  case dw::DW_FORM_ref1:
  case dw::DW_FORM_ref2:
  case dw::DW_FORM_ref4:
  case dw::DW_FORM_ref8:
  case dw::DW_FORM_ref_udata:
    return {&File, Offset + Stored.Number};
  case dw::DW_FORM_ref_addr:
    return {&File, Stored.Number};
  case dw::DW_FORM_ref_sup4:
  case dw::DW_FORM_ref_sup8:
  case dw::DW_FORM_GNU_ref_alt:
    return {File.supplement(), Stored.Number};
  default:
    return {};
  }
}

std::optional<uint64_t> Unit::fixedLocation(const Entry &Of) const {
  Value Stored = value(Of, Attr::Location);
  if (!Stored.Data)
    return std::nullopt;
  ByteCursor From({Stored.Data, Stored.Number}, LittleEndian);
  std::optional<uint64_t> Result;
  uint8_t Operation = From.u8();
  if (Operation == dw::DW_OP_addr)
    Result = From.word(Params.AddrSize);
  else if (Operation == dw::DW_OP_addrx ||
           Operation == dw::DW_OP_GNU_addr_index)
    Result = indexedAddress(From.uleb());
  // Clang merges neighbouring globals, and finds each by an offset.
  if (Result && !From.atEnd()) {
    if (From.u8() != dw::DW_OP_plus_uconst)
      return std::nullopt;
    *Result += From.uleb();
  }
  return From.atEnd() && From ? Result : std::nullopt;
}

} // namespace llperf::dwarf
