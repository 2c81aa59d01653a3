// LLVM MC, behind an interface that needs none of its headers.
#pragma once

#include "Profile/FunctionCode.h"

#include <map>
#include <memory>
#include <string_view>

namespace llperf {

/// Where control goes after an instruction.
enum class Flow : uint8_t { Next, Call, Jump, ConditionalJump, Stop };

struct Decoded {
  /// Never zero.
  uint32_t Size = 0;
  Flow Kind = Flow::Next;
  /// The mnemonic, a space and the operands.
  std::string Text;
  /// Of a direct call or jump. Text then ends with it, in hexadecimal.
  std::optional<LinkAddress> Target;
  /// An address counted from the program counter, or else an operand so large
  /// that it may be an address.
  std::optional<LinkAddress> Data, Constant;
};

class Disassembler {
public:
  explicit Disassembler(bool IntelSyntax);
  Disassembler(Disassembler &&) noexcept;
  ~Disassembler();

  /// The instruction that Bytes, which is not empty, starts with. Bytes that
  /// are none come back as a `.byte` directive.
  Decoded decode(InstructionSet Set, std::string_view Bytes, LinkAddress Where);

private:
  class Machine;
  bool IntelSyntax;
  std::map<InstructionSet, std::unique_ptr<Machine>> Machines;
};

} // namespace llperf
