// Call-frame instructions build a table with a row for each address: how to
// compute the canonical frame address (CFA), and where the caller's registers
// are saved. For an x86-64 function at 0x1130:
//
//     0x1130  push %rbp        CFA = rsp+8    return address at CFA-8
//     0x1131  mov %rsp,%rbp    CFA = rsp+16   and rbp at CFA-16
//     0x1134  ...              CFA = rbp+16
//
// See section 6.4 of DWARF 5. LLVM's UnwindTable builds every row, with a map
// in each, and differs between releases. An address needs only one row.
#include "Unwind/CallFrameProgram.h"

#include "Object/ElfImage.h"
#include "Support/ByteCursor.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/BinaryFormat/Dwarf.h"

#include <array>

namespace llperf {
namespace {

using namespace llvm::dwarf;
using Kind = RegisterRule::Kind;

constexpr size_t MostRememberedRows = 64;
constexpr uint8_t PrimaryOpcodeMask = 0xc0;
constexpr uint8_t AArch64NegateRaStateWithPc = 0x2c;

struct Row {
  uint64_t CfaRegister = NoRegister;
  int64_t CfaOffset = 0;
  std::string_view CfaExpression;
  std::array<RegisterRule, RegisterCount> Registers;
};

class Interpreter {
public:
  Interpreter(const FrameDescription &Entry, LinkAddress Where)
      : Entry(Entry), Distance(Where - Entry.Range.Start) {}

  std::optional<FrameRule> run(const Architecture &Machine);

private:
  bool execute(std::string_view Instructions);
  void executeExtended(uint8_t Opcode, ByteCursor &In);

  void advance(uint64_t Steps) { Reached += Steps * Entry.CodeAlignment; }
  int64_t scaled(uint64_t Offset) const {
    return static_cast<int64_t>(Offset * uint64_t(Entry.DataAlignment));
  }
  void set(uint64_t Register, Kind How, int64_t Operand = 0,
           std::string_view Expression = {}) {
    if (const uint8_t Slot = slotOf(Register); Slot != NoRegister)
      Current.Registers[Slot] = {Slot, How, Operand, Expression};
  }
  void restore(uint64_t Register) {
    if (const uint8_t Slot = slotOf(Register); Slot != NoRegister)
      Current.Registers[Slot] = Initial.Registers[Slot];
  }

  const FrameDescription &Entry;
  /// From the function's start.
  uint64_t Distance, Reached = 0;
  Row Current, Initial;
  llvm::SmallVector<Row, 0> Remembered;
};

bool Interpreter::execute(std::string_view Instructions) {
  ByteCursor In(Instructions, /*LittleEndian=*/true);
  while (!In.atEnd() && Reached <= Distance) {
    uint8_t Opcode = In.u8();
    uint8_t Operand = Opcode & ~PrimaryOpcodeMask;
    switch (Opcode & PrimaryOpcodeMask) {
    case DW_CFA_advance_loc:
      advance(Operand);
      break;
    case DW_CFA_offset:
      set(Operand, Kind::SavedAtCfaPlus, scaled(In.uleb()));
      break;
    case DW_CFA_restore:
      restore(Operand);
      break;
    default:
      executeExtended(Opcode, In);
    }
  }
  if (!Entry.Source)
    return bool(In);
  if (Remembered.size() > MostRememberedRows)
    Entry.Source->warn(
        "its call-frame rules remember more states than the limit of " +
        llvm::Twine(MostRememberedRows) + ", so stacks end there");
  else if (!In)
    Entry.Source->warn("some of its call-frame rules are damaged or unknown, "
                       "so stacks end there");
  return bool(In);
}

/// Fails the cursor if it cannot go on.
void Interpreter::executeExtended(uint8_t Opcode, ByteCursor &In) {
  switch (Opcode) {
  case DW_CFA_nop:
  // Signatures are stripped from every return address, signed or not.
  case DW_CFA_AARCH64_negate_ra_state:
  case AArch64NegateRaStateWithPc:
    return;
  case DW_CFA_GNU_args_size:
    In.uleb();
    return;
  case DW_CFA_advance_loc1:
    return advance(In.u8());
  case DW_CFA_advance_loc2:
    return advance(In.u16());
  case DW_CFA_advance_loc4:
    return advance(In.u32());
  case DW_CFA_remember_state:
    Remembered.push_back(Current);
    if (Remembered.size() > MostRememberedRows)
      In.fail();
    return;
  case DW_CFA_restore_state:
    if (Remembered.empty())
      In.fail();
    else
      Current = Remembered.pop_back_val();
    return;
  case DW_CFA_def_cfa:
  case DW_CFA_def_cfa_sf:
  case DW_CFA_def_cfa_register:
    Current.CfaRegister = In.uleb();
    Current.CfaExpression = {};
    if (Opcode == DW_CFA_def_cfa_register)
      return;
    [[fallthrough]];
  case DW_CFA_def_cfa_offset:
  case DW_CFA_def_cfa_offset_sf:
    Current.CfaOffset =
        Opcode == DW_CFA_def_cfa || Opcode == DW_CFA_def_cfa_offset
            ? static_cast<int64_t>(In.uleb())
            : scaled(In.sleb());
    return;
  case DW_CFA_def_cfa_expression:
    Current.CfaExpression = In.take(In.uleb());
    return;
  default:
    break;
  }

  uint64_t Register = In.uleb();
  switch (Opcode) {
  case DW_CFA_restore_extended:
    return restore(Register);
  case DW_CFA_undefined:
    return set(Register, Kind::Undefined);
  case DW_CFA_same_value:
    return set(Register, Kind::Unchanged);
  case DW_CFA_register:
    return set(Register, Kind::InRegister, slotOf(In.uleb()));
  case DW_CFA_offset_extended:
    return set(Register, Kind::SavedAtCfaPlus, scaled(In.uleb()));
  case DW_CFA_offset_extended_sf:
    return set(Register, Kind::SavedAtCfaPlus, scaled(In.sleb()));
  case DW_CFA_val_offset:
    return set(Register, Kind::CfaPlus, scaled(In.uleb()));
  case DW_CFA_val_offset_sf:
    return set(Register, Kind::CfaPlus, scaled(In.sleb()));
  case DW_CFA_expression:
    return set(Register, Kind::SavedAtExpression, 0, In.take(In.uleb()));
  case DW_CFA_val_expression:
    return set(Register, Kind::Expression, 0, In.take(In.uleb()));
  default:
    In.fail();
  }
}

std::optional<FrameRule> Interpreter::run(const Architecture &Machine) {
  // Where calls push it, a return address with no rule is nowhere.
  if (!Machine.hasLinkRegister())
    set(Entry.ReturnAddressRegister, Kind::Undefined);
  if (!execute(Entry.InitialInstructions))
    return std::nullopt;
  Initial = Current;
  if (!execute(Entry.Instructions) ||
      Entry.ReturnAddressRegister >= RegisterCount ||
      (Current.CfaExpression.empty() && Current.CfaRegister >= RegisterCount))
    return std::nullopt;

  FrameRule Rule;
  Rule.Source = Entry.Source;
  Rule.CfaRegister =
      Current.CfaExpression.empty() ? Current.CfaRegister : NoRegister;
  Rule.ReturnAddressRegister = Entry.ReturnAddressRegister;
  Rule.IsSignalFrame = Entry.IsSignalFrame;
  Rule.CfaOffset = Current.CfaOffset;
  Rule.CfaExpression = Current.CfaExpression;
  for (const RegisterRule &Saved : Current.Registers)
    if (Saved.How != Kind::Unchanged)
      Rule.Registers.push_back(Saved);
  return Rule;
}

} // namespace

std::optional<FrameRule> runCallFrameProgram(const FrameDescription &Entry,
                                             LinkAddress Where,
                                             const Architecture &Machine) {
  return Interpreter(Entry, Where).run(Machine);
}

} // namespace llperf
