// The code that an entry covers: one range, or a list in either format.
#include "Dwarf/Unit.h"

namespace llperf::dwarf {

std::pair<DwarfFile &, SectionKind> Unit::rangeLists() const {
  if (Params.Version < 5)
    return {Skeleton->File, SectionKind::Ranges};
  return {File, SectionKind::RngLists};
}

inline std::optional<uint64_t> Unit::rangeListOffset(const Value &List) const {
  if (Params.Version < 5)
    return RangesBase + List.Number;
  if (List.Form != dw::DW_FORM_rnglistx)
    return List.Number;
  std::optional<uint64_t> At =
      tableItem(File, SectionKind::RngLists, RangesBase, List.Number,
                Params.getDwarfOffsetByteSize());
  return At ? std::optional(RangesBase + *At) : std::nullopt;
}

uint64_t Unit::forEachRange(const Entry &Of, uint64_t BytesSoFar,
                            RangeVisitor Visit) const {
  Value List = value(Of, Attr::Ranges);
  if (!List) {
    if (Value High = value(Of, Attr::HighPc))
      if (std::optional<uint64_t> Low = address(value(Of, Attr::LowPc)))
        Visit(*Low, address(High).value_or(*Low + High.Number));
    return 0;
  }
  auto [Holder, Kind] = rangeLists();
  std::optional<uint64_t> At = rangeListOffset(List);
  if (!At || !Holder.mayRead(Kind, BytesSoFar))
    return 0;
  ByteCursor From = Holder.cursor(Kind, *At);
  size_t Before = From.remaining();
  if (Kind == SectionKind::Ranges)
    readOldRanges(From, Visit);
  else
    readRangeList(From, Visit);
  if (!From)
    Holder.reportDamage(Kind);
  return Before - From.remaining();
}

void Unit::forEachRangeToKeep(const Entry &Of, RangeVisitor Visit) const {
  auto [Holder, Kind] = rangeLists();
  std::atomic<uint64_t> &Total = Holder.bytesRead(Kind);
  if (uint64_t Size = forEachRange(Of, Total, Visit))
    Total += Size;
}

void Unit::readOldRanges(ByteCursor &From, RangeVisitor Visit) const {
  uint64_t Base = Skeleton->BaseAddress;
  while (true) {
    uint64_t Low = From.word(Params.AddrSize);
    uint64_t High = From.word(Params.AddrSize);
    if (!From || (Low == 0 && High == 0))
      return;
    if (Low == tombstone())
      Base = High;
    else if (Base < tombstone() - 1)
      Visit(Base + Low, Base + High);
  }
}

void Unit::readRangeList(ByteCursor &From, RangeVisitor Visit) const {
  uint64_t Base = Skeleton->BaseAddress;
  auto Indexed = [&](uint64_t Index) {
    return indexedAddress(Index).value_or(tombstone());
  };
  while (true) {
    uint64_t Low = 0, High = 0;
    uint8_t Kind = From.u8();
    switch (Kind) {
    case dw::DW_RLE_offset_pair:
      Low = Base + From.uleb();
      High = Base + From.uleb();
      if (Base == tombstone())
        continue;
      break;
    case dw::DW_RLE_base_address:
      Base = From.word(Params.AddrSize);
      continue;
    case dw::DW_RLE_base_addressx:
      Base = Indexed(From.uleb());
      continue;
    case dw::DW_RLE_start_end:
      Low = From.word(Params.AddrSize);
      High = From.word(Params.AddrSize);
      break;
    case dw::DW_RLE_start_length:
      Low = From.word(Params.AddrSize);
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
      if (Kind != dw::DW_RLE_end_of_list)
        From.fail();
      return;
    }
    if (From)
      Visit(Low, High);
  }
}

} // namespace llperf::dwarf
