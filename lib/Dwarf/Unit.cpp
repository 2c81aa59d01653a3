#include "Dwarf/Unit.h"

#include "Dwarf/LineTable.h"

namespace llperf::dwarf {

Unit::Unit(DwarfFile &File, uint64_t Offset, Bytes Data)
    : File(File), Offset(Offset), Data(Data),
      LittleEndian(File.isLittleEndian()) {}

Unit::~Unit() = default;

std::unique_ptr<Unit> Unit::create(DwarfFile &File, uint64_t Offset,
                                   Bytes Data) {
  std::unique_ptr<Unit> New(new Unit(File, Offset, Data));
  if (Data.size() < UINT32_MAX && New->readHeader())
    return New;
  // A length of zero is padding between units.
  if (Data.size() > sizeof(uint32_t))
    File.reportDamage(SectionKind::Info);
  return nullptr;
}

bool Unit::readHeader() {
  Cursor From(Data, 0, LittleEndian);
  From.initialLength(Params.Format);
  Params.Version = From.fixed(2);
  unsigned OffsetSize = Params.getDwarfOffsetByteSize();
  if (Params.Version >= 5) {
    Type = From.byte();
    Params.AddrSize = From.byte();
    AbbreviationOffset = From.fixed(OffsetSize);
    if (Type == dw::DW_UT_skeleton || Type == dw::DW_UT_split_compile)
      SplitId = From.fixed(8);
    else if (holdsOnlyTypes())
      From.skip(8 + OffsetSize);
  } else {
    AbbreviationOffset = From.fixed(OffsetSize);
    Params.AddrSize = From.byte();
  }
  Root.Offset = offsetOf(From);
  return !From.failed() && Params.Version >= 2 && Params.Version <= 5 &&
         (Params.AddrSize == 2 || Params.AddrSize == 4 || Params.AddrSize == 8);
}

Unit &Unit::prepare() {
  std::call_once(Prepared, [&] { readRoot(); });
  return *this;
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
    StringOffsetsBase = value(Root, Field::StringOffsetsBase).Number;
    RangesBase = value(Root, Field::RangesBase).Number;
  }
  AddressBase = value(Root, Field::AddressBase).Number;
  if (Value Id = value(Root, Field::SplitId))
    SplitId = Id.Number;
  if (!File.isSplit())
    BaseAddress = address(value(Root, Field::LowPc)).value_or(0);
}

void Unit::attachTo(Unit &Owner) {
  Skeleton = &Owner;
  if (Params.Version < 5)
    RangesBase = Owner.value(Owner.Root, Field::SplitRangesBase).Number;
}

const char *Unit::compilationFolder() const {
  return Root ? string(value(Root, Field::CompilationFolder)) : "";
}

LineTable *Unit::lineTable() {
  if (Skeleton != this)
    return Skeleton->lineTable();
  std::call_once(LinesRead, [&] {
    if (Root && Root.has(Field::LineTable) && !File.isSplit())
      Lines = std::make_unique<LineTable>(
          File,
          File.section(SectionKind::Line)
              .tableAt(value(Root, Field::LineTable).Number, LittleEndian),
          compilationFolder());
  });
  return Lines.get();
}

Entry Unit::damagedEntry(uint32_t At) const {
  File.reportDamage(SectionKind::Info);
  return {nullptr, At, size(), size()};
}

Value Unit::valueInRun(const Entry &Of, const Placement &Place) const {
  Cursor From(Data, Of.Values, LittleEndian);
  skipRuns(From, *Of.Shape, Place.RunsBefore);
  From.skip(Place.Offset);
  if (Place.Size != Placement::Varies)
    return {Place.Form, From.fixed(Place.Size)};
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
  Cursor From = Holder.cursor(Kind, Base + Index * Size);
  uint64_t Item = From.fixed(Size);
  if (!From.failed())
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
  Value Stored = value(Of, Field::Location);
  if (!Stored.Data)
    return std::nullopt;
  Cursor From(Stored.Data, Stored.Data + Stored.Number, LittleEndian);
  std::optional<uint64_t> Result;
  uint8_t Operation = From.byte();
  if (Operation == dw::DW_OP_addr)
    Result = From.fixed(Params.AddrSize);
  else if (Operation == dw::DW_OP_addrx ||
           Operation == dw::DW_OP_GNU_addr_index)
    Result = indexedAddress(From.uleb());
  // Clang merges neighbouring globals, and finds each by an offset.
  if (Result && !From.atEnd()) {
    if (From.byte() != dw::DW_OP_plus_uconst)
      return std::nullopt;
    *Result += From.uleb();
  }
  return From.atEnd() && !From.failed() ? Result : std::nullopt;
}

void Unit::forEachRange(const Entry &Of, RangeVisitor Visit) const {
  if (Value List = value(Of, Field::Ranges)) {
    if (Params.Version < 5)
      return readOldRanges(RangesBase + List.Number, Visit);
    if (List.Form != dw::DW_FORM_rnglistx)
      return readRangeList(List.Number, Visit);
    if (std::optional<uint64_t> At =
            tableItem(File, SectionKind::RngLists, RangesBase, List.Number,
                      Params.getDwarfOffsetByteSize()))
      readRangeList(RangesBase + *At, Visit);
  } else if (Value High = value(Of, Field::HighPc)) {
    if (std::optional<uint64_t> Low = address(value(Of, Field::LowPc)))
      Visit(*Low, address(High).value_or(*Low + High.Number));
  }
}

void Unit::readOldRanges(uint64_t At, RangeVisitor Visit) const {
  Cursor From = Skeleton->File.cursor(SectionKind::Ranges, At);
  uint64_t Base = Skeleton->BaseAddress;
  while (true) {
    uint64_t Low = From.fixed(Params.AddrSize);
    uint64_t High = From.fixed(Params.AddrSize);
    if (From.failed())
      return Skeleton->File.reportDamage(SectionKind::Ranges);
    if (Low == 0 && High == 0)
      return;
    if (Low == tombstone())
      Base = High;
    else if (Base < tombstone() - 1)
      Visit(Base + Low, Base + High);
  }
}

void Unit::readRangeList(uint64_t At, RangeVisitor Visit) const {
  Cursor From = File.cursor(SectionKind::RngLists, At);
  uint64_t Base = Skeleton->BaseAddress;
  auto Indexed = [&](uint64_t Index) {
    return indexedAddress(Index).value_or(tombstone());
  };
  while (true) {
    uint64_t Low = 0, High = 0;
    uint8_t Kind = From.byte();
    switch (Kind) {
    case dw::DW_RLE_offset_pair:
      Low = Base + From.uleb();
      High = Base + From.uleb();
      if (Base == tombstone())
        continue;
      break;
    case dw::DW_RLE_base_address:
      Base = From.fixed(Params.AddrSize);
      continue;
    case dw::DW_RLE_base_addressx:
      Base = Indexed(From.uleb());
      continue;
    case dw::DW_RLE_start_end:
      Low = From.fixed(Params.AddrSize);
      High = From.fixed(Params.AddrSize);
      break;
    case dw::DW_RLE_start_length:
      Low = From.fixed(Params.AddrSize);
      High = Low + From.uleb();
      break;
    case dw::DW_RLE_startx_endx:
      Low = Indexed(From.uleb());
      High = Indexed(From.uleb());
      break;
    case dw::DW_RLE_startx_length:
      Low = Indexed(From.uleb());
      High = Low + From.uleb();
      break;
    default:
      if (Kind != dw::DW_RLE_end_of_list || From.failed())
        File.reportDamage(SectionKind::RngLists);
      return;
    }
    if (!From.failed())
      Visit(Low, High);
  }
}

} // namespace llperf::dwarf
