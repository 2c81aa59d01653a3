// A DWARF expression is a program for a stack machine (section 2.5 of DWARF 5).
// Call-frame rules use one where a register and an offset will not do, as in
// signal frames, PLT stubs and functions that realign the stack.
#include "Unwind/Expression.h"

#include "Object/ElfImage.h"
#include "Support/ByteCursor.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace llperf {
namespace {

using namespace llvm::dwarf;

/// Expressions can jump backwards.
constexpr unsigned MostSteps = 1000;
constexpr size_t MostValues = 32;

/// Any fault makes the whole result void.
class ValueStack {
public:
  explicit ValueStack(uint8_t WordSize) : Bits(WordSize * 8) {}

  bool ok() const { return Ok; }
  bool isFull() const { return Depth == Values.size(); }
  void push(std::optional<uint64_t> Value) {
    if (!Value || isFull())
      Ok = false;
    else
      Values[Depth++] = *Value & llvm::maskTrailingOnes<uint64_t>(Bits);
  }
  uint64_t peek(size_t FromTop) {
    Ok &= FromTop < Depth;
    return Ok ? Values[Depth - 1 - FromTop] : 0;
  }
  uint64_t pop() {
    uint64_t Top = peek(0);
    Depth -= Ok;
    return Top;
  }
  int64_t asSigned(uint64_t Value) const {
    return llvm::SignExtend64(Value, Bits);
  }

private:
  std::array<uint64_t, MostValues> Values{};
  size_t Depth = 0;
  unsigned Bits;
  bool Ok = true;
};

std::optional<uint64_t> constant(uint8_t Opcode, ByteCursor &In) {
  if (Opcode >= DW_OP_lit0 && Opcode <= DW_OP_lit31)
    return Opcode - DW_OP_lit0;
  switch (Opcode) {
  case DW_OP_const1u:
    return In.u8();
  case DW_OP_const1s:
    return llvm::SignExtend64<8>(In.u8());
  case DW_OP_const2u:
    return In.u16();
  case DW_OP_const2s:
    return In.read<int16_t>();
  case DW_OP_const4u:
    return In.u32();
  case DW_OP_const4s:
    return In.i32();
  case DW_OP_const8u:
  case DW_OP_const8s:
    return In.u64();
  case DW_OP_constu:
    return In.uleb();
  case DW_OP_consts:
    return In.sleb();
  default:
    return std::nullopt;
  }
}

std::optional<uint64_t> binaryOperation(uint8_t Opcode, ValueStack &Stack) {
  uint64_t Right = Stack.pop(), Left = Stack.pop();
  int64_t SignedRight = Stack.asSigned(Right);
  int64_t SignedLeft = Stack.asSigned(Left);
  switch (Opcode) {
  case DW_OP_and:
    return Left & Right;
  case DW_OP_or:
    return Left | Right;
  case DW_OP_xor:
    return Left ^ Right;
  case DW_OP_plus:
    return Left + Right;
  case DW_OP_minus:
    return Left - Right;
  case DW_OP_mul:
    return Left * Right;
  case DW_OP_div:
    if (Right == 0)
      return std::nullopt;
    return SignedRight == -1 ? -Left : SignedLeft / SignedRight;
  case DW_OP_mod:
    return Right == 0 ? std::nullopt : std::optional(Left % Right);
  case DW_OP_shl:
    return Right < 64 ? Left << Right : 0;
  case DW_OP_shr:
    return Right < 64 ? Left >> Right : 0;
  case DW_OP_shra:
    return SignedLeft >> std::min<uint64_t>(Right, 63);
  case DW_OP_eq:
    return Left == Right;
  case DW_OP_ne:
    return Left != Right;
  case DW_OP_lt:
    return SignedLeft < SignedRight;
  case DW_OP_le:
    return SignedLeft <= SignedRight;
  case DW_OP_gt:
    return SignedLeft > SignedRight;
  case DW_OP_ge:
    return SignedLeft >= SignedRight;
  default:
    return std::nullopt;
  }
}

void operate(uint8_t Opcode, ByteCursor &In, ValueStack &Stack) {
  switch (Opcode) {
  case DW_OP_nop:
    return;
  case DW_OP_drop:
    Stack.pop();
    return;
  case DW_OP_dup:
    return Stack.push(Stack.peek(0));
  case DW_OP_over:
    return Stack.push(Stack.peek(1));
  case DW_OP_pick:
    return Stack.push(Stack.peek(In.u8()));
  case DW_OP_swap: {
    uint64_t First = Stack.pop(), Second = Stack.pop();
    Stack.push(First);
    return Stack.push(Second);
  }
  case DW_OP_rot: {
    uint64_t First = Stack.pop(), Second = Stack.pop(), Third = Stack.pop();
    Stack.push(First);
    Stack.push(Third);
    return Stack.push(Second);
  }
  case DW_OP_abs: {
    uint64_t Value = Stack.pop();
    return Stack.push(Stack.asSigned(Value) < 0 ? -Value : Value);
  }
  case DW_OP_neg:
    return Stack.push(-Stack.pop());
  case DW_OP_not:
    return Stack.push(~Stack.pop());
  case DW_OP_plus_uconst:
    return Stack.push(Stack.pop() + In.uleb());
  default:
    std::optional<uint64_t> Value = constant(Opcode, In);
    return Stack.push(Value ? Value : binaryOperation(Opcode, Stack));
  }
}

} // namespace

std::optional<uint64_t>
evaluateExpression(std::string_view Expression, std::optional<uint64_t> Pushed,
                   uint8_t WordSize, const RegisterFile &Registers,
                   StackCopy &Memory, const ElfImage *Source) {
  ValueStack Stack(WordSize);
  if (Pushed)
    Stack.push(Pushed);
  ByteCursor In(Expression, /*LittleEndian=*/true);
  for (unsigned Step = 0; !In.atEnd() && Stack.ok(); ++Step) {
    if (Step == MostSteps || Stack.isFull()) {
      if (Source)
        Source->warn("a call-frame expression passes the limit of " +
                     llvm::Twine(MostSteps) + " steps or " +
                     llvm::Twine(MostValues) + " values, so stacks end there");
      return std::nullopt;
    }
    uint8_t Opcode = In.u8();
    if ((Opcode >= DW_OP_breg0 && Opcode <= DW_OP_breg31) ||
        Opcode == DW_OP_bregx) {
      std::optional<uint64_t> Base = Registers.get(
          slotOf(Opcode == DW_OP_bregx ? In.uleb() : Opcode - DW_OP_breg0));
      Stack.push(Base ? std::optional(*Base + In.sleb()) : std::nullopt);
    } else if (Opcode == DW_OP_deref || Opcode == DW_OP_deref_size) {
      uint8_t Size = Opcode == DW_OP_deref ? WordSize : In.u8();
      Stack.push(Memory.read(Stack.pop(), std::min(Size, WordSize)));
    } else if (Opcode == DW_OP_skip || Opcode == DW_OP_bra) {
      int64_t Distance = In.read<int16_t>();
      if (In && (Opcode == DW_OP_skip || Stack.pop() != 0))
        In = ByteCursor(Expression, /*LittleEndian=*/true,
                        Expression.size() - In.remaining() + Distance);
    } else {
      operate(Opcode, In, Stack);
    }
  }
  uint64_t Result = Stack.pop();
  return Stack.ok() && In ? std::optional(Result) : std::nullopt;
}

} // namespace llperf
