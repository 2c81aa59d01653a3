// The relocations that compilers put in the debug sections of .o and .ko files.
// LLVM's resolver wants an ObjectFile, which aborts on some damaged files.
#include "Object/ElfImage.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <array>

using namespace llvm::ELF;

namespace llperf {
namespace {

enum class Action : uint8_t { Set, Add, Subtract };

/// A width that stands for a ULEB128 number, which keeps its length.
constexpr uint8_t Leb = 0;

struct Rule {
  uint16_t Machine;
  uint32_t Type;
  uint8_t Bits;
  Action What = Action::Set;
};

constexpr auto Rules = std::to_array<Rule>({
    {EM_X86_64, R_X86_64_32, 32},
    {EM_X86_64, R_X86_64_64, 64},
    {EM_X86_64, R_X86_64_32S, 32},
    {EM_X86_64, R_X86_64_DTPOFF32, 32},
    {EM_X86_64, R_X86_64_DTPOFF64, 64},
    {EM_386, R_386_32, 32},
    {EM_386, R_386_TLS_LDO_32, 32},
    {EM_AARCH64, R_AARCH64_ABS32, 32},
    {EM_AARCH64, R_AARCH64_ABS64, 64},
    {EM_ARM, R_ARM_ABS32, 32},
    {EM_ARM, R_ARM_TLS_LDO32, 32},
    {EM_PPC, R_PPC_ADDR32, 32},
    {EM_PPC64, R_PPC64_ADDR32, 32},
    {EM_PPC64, R_PPC64_ADDR64, 64},
    {EM_S390, R_390_32, 32},
    {EM_S390, R_390_64, 64},
    {EM_MIPS, R_MIPS_32, 32},
    {EM_MIPS, R_MIPS_64, 64},
    {EM_RISCV, R_RISCV_32, 32},
    {EM_RISCV, R_RISCV_64, 64},
    {EM_RISCV, R_RISCV_SET6, 6},
    {EM_RISCV, R_RISCV_SET8, 8},
    {EM_RISCV, R_RISCV_SET16, 16},
    {EM_RISCV, R_RISCV_SET32, 32},
    {EM_RISCV, R_RISCV_SET_ULEB128, Leb},
    {EM_RISCV, R_RISCV_ADD8, 8, Action::Add},
    {EM_RISCV, R_RISCV_ADD16, 16, Action::Add},
    {EM_RISCV, R_RISCV_ADD32, 32, Action::Add},
    {EM_RISCV, R_RISCV_ADD64, 64, Action::Add},
    {EM_RISCV, R_RISCV_SUB6, 6, Action::Subtract},
    {EM_RISCV, R_RISCV_SUB8, 8, Action::Subtract},
    {EM_RISCV, R_RISCV_SUB16, 16, Action::Subtract},
    {EM_RISCV, R_RISCV_SUB32, 32, Action::Subtract},
    {EM_RISCV, R_RISCV_SUB64, 64, Action::Subtract},
    {EM_RISCV, R_RISCV_SUB_ULEB128, Leb, Action::Subtract},
});

/// The bits to relocate, spread over bytes that may hold other bits too.
class Field {
public:
  Field(std::span<char> From, uint8_t Bits, bool LittleEndian)
      : BitsPerByte(Bits == Leb ? 7 : std::min<unsigned>(Bits, 8)),
        LowByteFirst(LittleEndian || Bits == Leb) {
    size_t Length = (Bits + 7) / 8;
    if (Bits == Leb)
      Length = llvm::find_if(From, [](char C) { return !(C & 0x80); }) -
               From.begin() + 1;
    if (Length <= From.size() && Length * BitsPerByte <= 70)
      Bytes = From.first(Length);
  }

  bool fits() const { return !Bytes.empty(); }

  uint64_t read() const {
    uint64_t Value = 0;
    for (size_t I = 0; I < Bytes.size(); ++I)
      Value |= (static_cast<uint8_t>(byte(I)) & mask()) << (I * BitsPerByte);
    return Value;
  }

  void write(uint64_t Value) const {
    for (size_t I = 0; I < Bytes.size(); ++I, Value >>= BitsPerByte)
      byte(I) = static_cast<char>((byte(I) & ~mask()) | (Value & mask()));
  }

private:
  uint64_t mask() const { return (1U << BitsPerByte) - 1; }
  char &byte(size_t I) const {
    return Bytes[LowByteFirst ? I : Bytes.size() - 1 - I];
  }

  std::span<char> Bytes;
  unsigned BitsPerByte;
  bool LowByteFirst;
};

bool relocates(const ElfSection &Table, const ElfSection &Target) {
  return (Table.Type == SHT_RELA || Table.Type == SHT_REL) &&
         Table.Info == Target.Index;
}

bool apply(const ElfImage &Image, const ElfSection &Table,
           const ElfRelocation &Relocation, std::span<char> Copy) {
  const auto *How = llvm::find_if(Rules, [&](const Rule &R) {
    return R.Machine == Image.machine() && R.Type == Relocation.Type;
  });
  std::optional<ElfSymbol> Symbol = Image.symbolOf(Table, Relocation);
  if (How == Rules.end() || Relocation.Offset >= Copy.size() || !Symbol)
    return false;
  Field Place(Copy.subspan(Relocation.Offset), How->Bits,
              Image.isLittleEndian());
  uint64_t Old = Place.read();
  uint64_t Value =
      Symbol->Address.Value + (Relocation.Addend ? *Relocation.Addend : Old);
  if (How->What != Action::Set)
    Value = How->What == Action::Add ? Old + Value : Old - Value;
  Place.write(Value);
  return Place.fits();
}

} // namespace

bool ElfImage::needsRelocation(const ElfSection &Target) const {
  return isRelocatable() && llvm::any_of(Sections, [&](const ElfSection &S) {
           return relocates(S, Target);
         });
}

llvm::Error ElfImage::relocate(const ElfSection &Target,
                               std::span<char> Copy) const {
  std::optional<uint32_t> Failed;
  for (const ElfSection &Table : Sections) {
    if (!relocates(Table, Target))
      continue;
    forEachRelocation(Table, [&](const ElfRelocation &Relocation) {
      // Type zero does nothing, on every machine.
      if (Relocation.Type != 0 && !apply(*this, Table, Relocation, Copy))
        Failed = Relocation.Type;
    });
  }
  if (Failed)
    return makeError("cannot apply a relocation of type " +
                     llvm::Twine(*Failed) + " to " + Target.Name);
  return llvm::Error::success();
}

} // namespace llperf
