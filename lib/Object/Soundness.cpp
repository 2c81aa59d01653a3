#include "Object/Soundness.h"

#include "Object/ElfSymbols.h"
#include "Object/Unpack.h"
#include "Support/ByteCursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <array>

using namespace llvm::ELF;

namespace llperf {

Soundness judgeSymbols(const ElfImage &Image) {
  const ElfSection *Table = Image.sectionOfType(SHT_SYMTAB);
  if (!Table) {
    auto IsCutOff = [](const ElfSection &Section) {
      return Section.Type == SHT_SYMTAB && Section.Size != 0;
    };
    return llvm::any_of(Image.sections(), IsCutOff) ? Soundness::Damaged
                                                    : Soundness::Absent;
  }
  bool LacksName = false;
  for (size_t I = 1, Count = Image.symbolCount(*Table); I < Count; ++I) {
    ElfSymbol Symbol = Image.symbol(*Table, I);
    if (*Symbol.Name == '\0')
      LacksName |= Symbol.Type != STT_SECTION && Symbol.Type != STT_FILE;
    else if (namesAnAddress(Image, Symbol))
      return Soundness::Usable;
  }
  return LacksName ? Soundness::Damaged : Soundness::Absent;
}

Soundness judgeDwarf(const ElfImage &Image) {
  const ElfSection *Info = Image.section(".debug_info");
  if (!Info)
    return Soundness::Absent;
  std::array<char, 16> Inflated{};
  std::string_view Start = Info->Stored;
  if (Info->Packing != Compression::None) {
    std::span<char> Room = Inflated;
    if (auto Stream = llvm::expectedToOptional(startUnpacking(Image, *Info)))
      llvm::consumeError((*Stream)->inflate(Room).takeError());
    Start = {Inflated.data(), Inflated.size() - Room.size()};
  }
  ByteCursor Header(Start, Image.isLittleEndian());
  uint64_t Length = Header.u32();
  if (Length == UINT32_MAX)
    Length = Header.u64();
  uint64_t Version = Header.word(2);
  return Header && Length < Info->Size && Version >= 2 && Version <= 5
             ? Soundness::Usable
             : Soundness::Damaged;
}

} // namespace llperf
