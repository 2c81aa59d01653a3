// .eh_frame holds a frame description entry (FDE) for each function, with the
// instructions that say how to unwind it. Each FDE points to a common
// information entry (CIE), with what many functions share. .eh_frame_hdr lists
// the FDEs by address. .debug_frame differs in how it marks and points to a
// CIE, and has no such list. See section 6.4 of DWARF 5, and "Exception Frames"
// in the Linux Standard Base's core specification.
#include "Object/EhFrame.h"

#include "Object/Unpack.h"
#include "Support/ByteCursor.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/BinaryFormat/ELF.h"

#include <algorithm>

using namespace llvm::dwarf;

namespace llperf {
namespace {

constexpr uint8_t FormatMask = 0x0f, BaseMask = 0x70;
constexpr size_t TableRowSize = 8;

uint64_t readNumber(ByteCursor &In, uint8_t Encoding, unsigned AddressSize) {
  switch (Encoding & FormatMask) {
  case DW_EH_PE_absptr:
    return In.word(AddressSize);
  case DW_EH_PE_uleb128:
    return In.uleb();
  case DW_EH_PE_sleb128:
    return In.sleb();
  case DW_EH_PE_udata2:
    return In.u16();
  case DW_EH_PE_sdata2:
    return In.read<int16_t>();
  case DW_EH_PE_udata4:
    return In.u32();
  case DW_EH_PE_sdata4:
    return In.i32();
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return In.u64();
  default:
    return In.fail();
  }
}

/// What a CIE says, and how its FDEs are written.
struct DecodedCie {
  FrameDescription Rules;
  uint8_t PointerEncoding = DW_EH_PE_absptr;
  bool HasAugmentationData = false;
};

void readAugmentation(std::string_view Letters, ByteCursor Data,
                      unsigned AddressSize, DecodedCie &Common) {
  for (char Letter : Letters) {
    if (Letter == 'R')
      Common.PointerEncoding = Data.u8();
    else if (Letter == 'S')
      Common.Rules.IsSignalFrame = true;
    else if (Letter == 'L')
      Data.u8();
    else if (Letter == 'P')
      readNumber(Data, Data.u8(), AddressSize);
  }
}

std::optional<DecodedCie> decodeCie(std::string_view Body,
                                    const FrameEntries &All) {
  // It is read again for each of its FDEs. Compilers write about 30 bytes.
  constexpr size_t LargestCie = 1024;
  if (Body.size() > LargestCie) {
    if (All.Source)
      All.Source->warn(
          "a CIE of its call-frame rules is larger than the limit of " +
          llvm::Twine(LargestCie) + " bytes, so stacks end there");
    return std::nullopt;
  }
  ByteCursor In(Body, All.IsLittleEndian);
  DecodedCie Common;
  uint8_t Version = In.u8();
  std::string_view Letters = In.cString();
  if (Version >= 4)
    In.skip(2); // The sizes of an address and of a segment selector.
  Common.Rules.CodeAlignment = In.uleb();
  Common.Rules.DataAlignment = In.sleb();
  Common.Rules.ReturnAddressRegister = Version == 1 ? In.u8() : In.uleb();
  Common.HasAugmentationData = Letters.starts_with('z');
  // Without a length, there is no telling where unknown data ends.
  if (!Common.HasAugmentationData && !Letters.empty() && Letters != "S")
    return std::nullopt;
  std::string_view Data = In.take(Common.HasAugmentationData ? In.uleb() : 0);
  readAugmentation(Letters, {Data, All.IsLittleEndian}, All.AddressSize,
                   Common);
  Common.Rules.InitialInstructions = In.rest();
  return In ? std::optional(Common) : std::nullopt;
}

struct Entry {
  std::string_view Body;
  /// Absent in a CIE.
  std::optional<uint64_t> CieOffset;
  uint64_t NextOffset = 0;
};

std::optional<Entry> entryAt(const FrameEntries &All, uint64_t Offset) {
  ByteCursor In(All.Bytes, All.IsLittleEndian, Offset);
  uint64_t Length = In.u32();
  bool Is64 = Length == DW_LENGTH_DWARF64;
  if (Is64)
    Length = In.u64();
  uint64_t IdOffset = All.Bytes.size() - In.remaining();
  ByteCursor Content(In.take(Length), All.IsLittleEndian);
  uint64_t Id = Content.word(Is64 && All.IsDebugFrame ? 8 : 4);
  if (!In)
    return std::nullopt;

  Entry Result{Content.rest(), std::nullopt, IdOffset + Length};
  if (Content && All.IsDebugFrame && Id != (Is64 ? DW64_CIE_ID : DW_CIE_ID))
    Result.CieOffset = Id;
  else if (!All.IsDebugFrame && Id != 0)
    Result.CieOffset = IdOffset - Id;
  return Result;
}

} // namespace

uint64_t FrameEntries::readPointer(ByteCursor &In, uint8_t Encoding,
                                   const char *Base,
                                   LinkAddress BaseAddress) const {
  LinkAddress Here = BaseAddress + (In.position() - Base);
  uint64_t Value = readNumber(In, Encoding, AddressSize);
  if ((Encoding & BaseMask) == DW_EH_PE_pcrel)
    Value += Here.Value;
  else if ((Encoding & BaseMask) != 0)
    In.fail();
  return AddressSize == 4 ? static_cast<uint32_t>(Value) : Value;
}

std::optional<FrameDescription> FrameEntries::decodeFde(uint64_t Offset) const {
  std::optional<Entry> Fde = entryAt(*this, Offset);
  if (!Fde || !Fde->CieOffset)
    return std::nullopt;
  std::optional<Entry> Cie = entryAt(*this, *Fde->CieOffset);
  if (!Cie || Cie->CieOffset)
    return std::nullopt;
  std::optional<DecodedCie> Common = decodeCie(Cie->Body, *this);
  if (!Common)
    return std::nullopt;

  ByteCursor In(Fde->Body, IsLittleEndian);
  FrameDescription Result = Common->Rules;
  uint8_t Encoding = Common->PointerEncoding;
  LinkAddress Start(readPointer(In, Encoding, Bytes.data(), Address));
  Result.Range = {Start, Start + readNumber(In, Encoding, AddressSize)};
  if (Common->HasAugmentationData)
    In.skip(In.uleb());
  Result.Instructions = In.rest();
  Result.Source = Source;
  return In ? std::optional(Result) : std::nullopt;
}

void FrameEntries::forEachFde(
    llvm::function_ref<void(uint64_t, const FrameDescription &)> Visit) const {
  uint64_t Offset = 0;
  while (const std::optional<Entry> Next = entryAt(*this, Offset)) {
    if (const std::optional<FrameDescription> Fde = decodeFde(Offset))
      Visit(Offset, *Fde);
    Offset = Next->NextOffset;
  }
}

EhFrame::EhFrame(ImagePtr TheImage, Section Which)
    : Image(std::move(TheImage)),
      Entries{.IsLittleEndian = Image->isLittleEndian(),
              .IsDebugFrame = Which == Section::DebugFrame,
              .AddressSize = Image->addressSize(),
              .Source = Image.get()} {
  // There the entries' addresses are still to be filled in.
  if (Image->isRelocatable())
    return;
  if (const ElfSection *Found =
          Image->section(Entries.IsDebugFrame ? ".debug_frame" : ".eh_frame")) {
    Entries.Bytes = Found->Stored;
    Entries.Address = Found->Address;
    if (Found->Packing != Compression::None) {
      if (llvm::Error Failure = unpack(*Image, *Found).moveInto(Inflated))
        Image->warn(llvm::Twine(Found->Name) +
                    " is not used: " + llvm::toString(std::move(Failure)));
      Entries.Bytes = Inflated;
    }
  }
  if (!Entries.IsDebugFrame && Image->hasCode())
    readSearchTable();
}

void EhFrame::readSearchTable() {
  const ElfSegment *Segment = Image->segment(llvm::ELF::PT_GNU_EH_FRAME);
  if (!Segment)
    return;
  TableBase = Segment->Address;
  std::string_view Header =
      Image->bytesAt(TableBase).substr(0, Segment->FileSize);
  ByteCursor In(Header, Image->isLittleEndian());
  uint8_t Version = In.u8(), StartEncoding = In.u8(), CountEncoding = In.u8(),
          RowEncoding = In.u8();
  LinkAddress Start(
      Entries.readPointer(In, StartEncoding, Header.data(), TableBase));
  if (!In || Version != 1)
    return;
  if (Entries.Bytes.empty()) {
    Entries.Address = Start;
    Entries.Bytes = Image->bytesAt(Start);
  }
  uint64_t Rows = readNumber(In, CountEncoding, Image->addressSize());
  if (RowEncoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
      Rows <= In.remaining() / TableRowSize)
    SearchTable = In.take(Rows * TableRowSize);
}

std::optional<uint64_t> EhFrame::searchTable(LinkAddress Where) const {
  auto Cell = [&](size_t Row, size_t Column) {
    return TableBase + ByteCursor(SearchTable, Image->isLittleEndian(),
                                  (Row * TableRowSize) + (Column * 4))
                           .i32();
  };
  size_t Low = 0, High = SearchTable.size() / TableRowSize;
  while (Low < High) {
    size_t Middle = (Low + High) / 2;
    if (Cell(Middle, 0) <= Where)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Low == 0 ? std::nullopt
                  : std::optional(Cell(Low - 1, 1) - Entries.Address);
}

std::optional<uint64_t> EhFrame::searchIndex(LinkAddress Where) const {
  std::call_once(Indexed, [this] {
    Entries.forEachFde([&](uint64_t Offset, const FrameDescription &Fde) {
      if (Image->isLive(Fde.Range))
        Index.push_back({Fde.Range.Start, Offset});
    });
    std::ranges::stable_sort(Index, {}, &IndexRow::Start);
  });
  auto After = std::ranges::upper_bound(Index, Where, {}, &IndexRow::Start);
  return After == Index.begin() ? std::nullopt
                                : std::optional(After[-1].Offset);
}

std::vector<LinkRange> EhFrame::ranges() const {
  std::vector<LinkRange> Found;
  Entries.forEachFde([&](uint64_t, const FrameDescription &Fde) {
    if (Image->isLive(Fde.Range))
      Found.push_back(Fde.Range);
  });
  return Found;
}

std::optional<FrameDescription> EhFrame::find(LinkAddress Where) const {
  std::optional<uint64_t> Offset =
      SearchTable.empty() ? searchIndex(Where) : searchTable(Where);
  std::optional<FrameDescription> Fde =
      Offset ? Entries.decodeFde(*Offset) : std::nullopt;
  return Fde && Fde->Range.contains(Where) ? Fde : std::nullopt;
}

} // namespace llperf
