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
#include "Unwind/CallFrameTable.h"

#include "Object/GoFunctions.h"
#include "Object/Plt.h"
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

  /// Runs the entry's instructions as far as Where. Gives nothing, and warns,
  /// if they are damaged. The rule points into the entry's bytes.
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
    if (Register < RegisterCount)
      Current.Registers[Register] = {uint8_t(Register), How, Operand,
                                     Expression};
  }
  void restore(uint64_t Register) {
    if (Register < RegisterCount)
      Current.Registers[Register] = Initial.Registers[Register];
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
    return set(Register, Kind::InRegister, static_cast<int64_t>(In.uleb()));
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

/// The dynamic loader's entry code, which has no rules, is shorter than this.
constexpr uint64_t EntryCodeSize = 128;

/// The rule after a call, when Pushed more words have gone on the stack.
FrameRule justCalled(const Architecture &Machine, int64_t Pushed) {
  FrameRule Rule;
  Rule.CfaRegister = Machine.StackPointer;
  Rule.CfaOffset = Pushed * Machine.WordSize;
  Rule.ReturnAddressRegister = Machine.LinkRegister;
  if (!Machine.hasLinkRegister()) {
    Rule.CfaOffset += Machine.WordSize;
    Rule.ReturnAddressRegister = Machine.ProgramCounter;
    Rule.Registers.push_back(
        {Machine.ProgramCounter, Kind::SavedAtCfaPlus, -Machine.WordSize});
  }
  return Rule;
}

/// The words that lazy binding has pushed, this far into .plt.
int64_t pushedInPlt(const Architecture &Machine, std::string_view Plt,
                    uint64_t Offset) {
  if (Machine.hasLinkRegister()) {
    constexpr std::string_view PushX16AndX30 = "\xf0\x7b\xbf\xa9";
    constexpr uint64_t HeaderSize = 32;
    size_t Push = Plt.substr(0, HeaderSize).find(PushX16AndX30);
    return Push < Offset && Offset < HeaderSize ? 2 : 0;
  }
  constexpr uint64_t EntrySize = 16, AfterHeaderPush = 6, PushSize = 5;
  constexpr char PushImmediate = 0x68;
  if (Offset < EntrySize) {
    bool HasHeader = Plt.starts_with("\xff\x35") || Plt.starts_with("\xff\xb3");
    return HasHeader ? 1 + (Offset >= AfterHeaderPush) : 0;
  }
  // The push follows a 6-byte jump or, with branch protection, a 4-byte endbr.
  uint64_t Entry = Offset - Offset % EntrySize;
  uint64_t Push = Entry + (Plt.substr(Entry).starts_with("\xf3") ? 4 : 6);
  return Push + PushSize <= Offset && Plt[Push] == PushImmediate;
}

} // namespace

CallFrameTable::CallFrameTable(ImagePtr Image,
                               std::function<ImagePtr()> FindDebugFrame)
    : Code(std::move(Image)),
      Machine(Code->isLittleEndian()
                  ? Architecture::ofElfMachine(Code->machine())
                  : nullptr),
      Frames(Code), FindDebugFrame(std::move(FindDebugFrame)) {}

std::optional<FrameRule>
CallFrameTable::signalTrampolineRule(LinkAddress Where) const {
  // mov x8, #__NR_rt_sigreturn; svc #0
  constexpr std::string_view Trampoline("\x68\x11\x80\xd2\x01\x00\x00\xd4", 8);
  // Past siginfo, the start of ucontext and the fault address lie x0 to x30,
  // sp and pc, which is also DWARF's order.
  constexpr int64_t SavedRegisters = 128 + 176 + 8;
  if (!Machine->hasLinkRegister() ||
      !Code->bytesAt(Where).starts_with(Trampoline))
    return std::nullopt;
  FrameRule Rule = justCalled(*Machine, 0);
  Rule.IsSignalFrame = true;
  Rule.ReturnAddressRegister = Machine->ProgramCounter;
  for (uint8_t Register = 0; Register < RegisterCount; ++Register)
    Rule.Registers.push_back({Register, Kind::SavedAtCfaPlus,
                              SavedRegisters + int64_t(8) * Register});
  return Rule;
}

std::optional<FrameRule> CallFrameTable::stubRule(LinkAddress Where) const {
  for (const ElfSection &Stubs : Code->sections())
    if (uint64_t Offset = Where - Stubs.Address;
        Offset < Stubs.Stored.size() && isPltSection(Stubs))
      return justCalled(*Machine,
                        Stubs.Name == ".plt"
                            ? pushedInPlt(*Machine, Stubs.Stored, Offset)
                            : 0);
  return std::nullopt;
}

std::optional<FrameDescription>
CallFrameTable::findInDebugFrame(LinkAddress Where) const {
  std::call_once(SearchedDebugFrame, [&] {
    if (ImagePtr Image = FindDebugFrame ? FindDebugFrame() : nullptr)
      DebugFrames.emplace(Image, EhFrame::Section::DebugFrame);
  });
  return DebugFrames ? DebugFrames->find(Where) : std::nullopt;
}

std::optional<FrameRule> CallFrameTable::ruleAt(FileOffset Offset,
                                                bool IsReturnAddress) const {
  std::optional<LinkAddress> Linked =
      Code->linkAddress(Offset - IsReturnAddress);
  if (!Machine || !Linked)
    return std::nullopt;
  LinkAddress Where = *Linked;
  if (auto Rule = signalTrampolineRule(Where + IsReturnAddress))
    return Rule;
  if (auto Entry = Frames.find(Where))
    return Interpreter(*Entry, Where).run(*Machine);
  if (auto Rule = stubRule(Where))
    return Rule;
  if (auto Entry = findInDebugFrame(Where)) {
    std::optional<FrameRule> Rule = Interpreter(*Entry, Where).run(*Machine);
    // The C code in a Go program has its rules in .eh_frame.
    if (Rule)
      Rule->IsOfGo = goFunctionTable(*Code) != nullptr;
    return Rule;
  }
  LinkAddress Start = Code->entryPoint();
  if (Start.Value == 0 || Where - Start >= EntryCodeSize ||
      !Code->section(".eh_frame"))
    return std::nullopt;
  FrameRule Outermost = justCalled(*Machine, 0);
  Outermost.Registers = {{Outermost.ReturnAddressRegister, Kind::Undefined}};
  return Outermost;
}

} // namespace llperf
