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

/// As much of an instruction as following the flow of control needs.
struct Step {
  /// Never zero.
  uint32_t Size = 0;
  Flow Kind = Flow::Next;
  bool IsReturn = false;
  /// Of a direct call or jump.
  std::optional<LinkAddress> Target;
};

class Disassembler {
public:
  explicit Disassembler(bool IntelSyntax);
  Disassembler(Disassembler &&) noexcept;
  ~Disassembler();

  /// The instruction that Bytes, which is not empty, starts with. Bytes that
  /// are none come back as a `.byte` directive.
  Decoded decode(InstructionSet Set, std::string_view Bytes, LinkAddress Where);
  /// The same without its text, which takes most of the time. A `lock` prefix
  /// is a step of its own, as it is to LLVM's tools.
  Step step(InstructionSet Set, std::string_view Bytes, LinkAddress Where);

private:
  class Machine;

  /// Null for an unknown set.
  const Machine *machineFor(InstructionSet Set);

  bool IntelSyntax;
  std::map<InstructionSet, std::unique_ptr<Machine>> Machines;
};

} // namespace llperf
