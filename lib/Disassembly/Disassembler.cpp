#include "Disassembly/Disassembler.h"

#include "Support/TextList.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace llperf {
namespace {

struct MachineSpec {
  const char *Triple;
  /// A binary does not always say what it uses, so all that can be is on.
  const char *Features;
  /// What to skip when bytes do not decode.
  uint32_t Skip;
};

constexpr const char *ArmFeatures =
    "+neon,+crypto,+crc,+fp-armv8,+hwdiv,+hwdiv-arm";
constexpr const char *RiscVFeatures =
    "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh,+zicond,+zcb";

/// In the order of InstructionSet.
constexpr std::array<MachineSpec, 8> Specs{{
    {nullptr, "", 4},
    {"i386-unknown-linux", "", 1},
    {"x86_64-unknown-linux", "", 1},
    {"aarch64-unknown-linux", "+all", 4},
    {"armv8a-unknown-linux", ArmFeatures, 4},
    {"thumbv8a-unknown-linux", ArmFeatures, 2},
    {"riscv32-unknown-linux", RiscVFeatures, 2},
    {"riscv64-unknown-linux", RiscVFeatures, 2},
}};

void registerTargets() {
  for (auto *Register :
       {LLVMInitializeX86TargetInfo, LLVMInitializeX86TargetMC,
        LLVMInitializeX86Disassembler, LLVMInitializeAArch64TargetInfo,
        LLVMInitializeAArch64TargetMC, LLVMInitializeAArch64Disassembler,
        LLVMInitializeARMTargetInfo, LLVMInitializeARMTargetMC,
        LLVMInitializeARMDisassembler, LLVMInitializeRISCVTargetInfo,
        LLVMInitializeRISCVTargetMC, LLVMInitializeRISCVDisassembler})
    Register();
}

/// With single spaces between words, and none around them.
std::string tidied(llvm::StringRef Printed) {
  std::string Text(trimmed(Printed));
  std::replace_if(Text.begin(), Text.end(), llvm::isSpace, ' ');
  Text.erase(std::unique(Text.begin(), Text.end(),
                         [](char A, char B) { return A == ' ' && B == ' '; }),
             Text.end());
  return Text;
}

Decoded asData(std::string_view Bytes) {
  Decoded Result{.Size = static_cast<uint32_t>(Bytes.size()), .Text = ".byte"};
  llvm::ListSeparator Comma(",");
  for (const char Byte : Bytes)
    Result.Text += (llvm::StringRef(Comma) + " 0x" +
                    llvm::toHex({&Byte, 1}, /*LowerCase=*/true))
                       .str();
  return Result;
}

} // namespace

class Disassembler::Machine {
public:
  Machine(const MachineSpec &Spec, bool IntelSyntax) : Triple(Spec.Triple) {
    static std::once_flag Registered;
    std::call_once(Registered, registerTargets);
#if LLVM_VERSION_MAJOR >= 22
    const llvm::Triple &Name = Triple;
#else
    const std::string &Name = Triple.str();
#endif
    std::string Unused;
    const llvm::Target &Target =
        *llvm::TargetRegistry::lookupTarget(Name, Unused);
    Registers.reset(Target.createMCRegInfo(Name));
    Syntax.reset(Target.createMCAsmInfo(*Registers, Name, Options));
    Subtarget.reset(Target.createMCSubtargetInfo(Name, "", Spec.Features));
    Opcodes.reset(Target.createMCInstrInfo());
    Context.emplace(Triple, Syntax.get(), Registers.get(), Subtarget.get());
    Decoder.reset(Target.createMCDisassembler(*Subtarget, *Context));
    Analysis.reset(Target.createMCInstrAnalysis(Opcodes.get()));
    Printer.reset(Target.createMCInstPrinter(
        Triple, IntelSyntax && Triple.isX86() ? 1 : 0, *Syntax, *Opcodes,
        *Registers));
    Printer->setPrintImmHex(true);
    Printer->setPrintBranchImmAsAddress(true);
  }

  std::optional<Decoded> decode(std::string_view Bytes, uint64_t Where) const {
    llvm::MCInst Instruction;
    const uint64_t Size = read(Bytes, Where, Instruction);
    if (Size == 0)
      return std::nullopt;
    llvm::SmallString<64> Printed;
    llvm::raw_svector_ostream Out(Printed);
    // x86 counts from the end of an instruction.
    Printer->printInst(&Instruction, Triple.isX86() ? Where + Size : Where, "",
                       *Subtarget, Out);
    Decoded Result{static_cast<uint32_t>(Size), flowOf(Instruction),
                   tidied(Printed)};
    findAddresses(Instruction, Where, Result);
    return Result;
  }

  std::optional<Step> step(std::string_view Bytes, uint64_t Where) const {
    llvm::MCInst Instruction;
    Step Result{static_cast<uint32_t>(read(Bytes, Where, Instruction))};
    if (Result.Size == 0)
      return std::nullopt;
    Result.Kind = flowOf(Instruction);
    Result.IsReturn = Analysis->isReturn(Instruction);
    if (uint64_t Target = 0;
        Result.Kind != Flow::Next &&
        Analysis->evaluateBranch(Instruction, Where, Result.Size, Target))
      Result.Target = wrapped(Target);
    return Result;
  }

private:
  /// Gives its size, or zero if the bytes are no instruction.
  uint64_t read(std::string_view Bytes, uint64_t Where,
                llvm::MCInst &Into) const {
    uint64_t Size = 0;
    return Decoder->getInstruction(Into, Size,
                                   llvm::arrayRefFromStringRef(Bytes), Where,
                                   llvm::nulls()) == llvm::MCDisassembler::Fail
               ? 0
               : Size;
  }

  Flow flowOf(const llvm::MCInst &Instruction) const {
    const llvm::MCInstrDesc &Opcode = Opcodes->get(Instruction.getOpcode());
    if (Analysis->isCall(Instruction))
      return Flow::Call;
    if (Analysis->isReturn(Instruction) || Opcode.isTrap())
      return Flow::Stop;
    if (Analysis->isConditionalBranch(Instruction))
      return Flow::ConditionalJump;
    return Analysis->isBranch(Instruction) ? Flow::Jump : Flow::Next;
  }

  LinkAddress wrapped(uint64_t Address) const {
    return LinkAddress(Triple.isArch32Bit() ? static_cast<uint32_t>(Address)
                                            : Address);
  }

  void findAddresses(const llvm::MCInst &Instruction, uint64_t Where,
                     Decoded &Result) const {
    // Where programs that are not position-independent start.
    constexpr uint64_t LowestFixedAddress = 0x400000;

    // These give only the upper part of an address.
    if (Result.Text.starts_with("adrp") || Result.Text.starts_with("auipc"))
      return;
    if (uint64_t Target = 0;
        Analysis->evaluateBranch(Instruction, Where, Result.Size, Target))
      (Result.Kind == Flow::Next ? Result.Data : Result.Target) =
          wrapped(Target);
    else if (std::optional<uint64_t> Data =
                 Analysis->evaluateMemoryOperandAddress(
                     Instruction, Subtarget.get(), Where, Result.Size))
      Result.Data = wrapped(*Data);
    else if (Triple.isX86())
      for (const llvm::MCOperand &Operand : Instruction)
        if (Operand.isImm() && !Result.Constant &&
            wrapped(Operand.getImm()).Value >= LowestFixedAddress)
          Result.Constant = wrapped(Operand.getImm());
  }

  llvm::Triple Triple;
  llvm::MCTargetOptions Options;
  std::unique_ptr<llvm::MCRegisterInfo> Registers;
  std::unique_ptr<llvm::MCAsmInfo> Syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  std::unique_ptr<llvm::MCInstrInfo> Opcodes;
  std::optional<llvm::MCContext> Context;
  std::unique_ptr<llvm::MCDisassembler> Decoder;
  std::unique_ptr<llvm::MCInstrAnalysis> Analysis;
  std::unique_ptr<llvm::MCInstPrinter> Printer;
};

Disassembler::Disassembler(bool IntelSyntax) : IntelSyntax(IntelSyntax) {}

Disassembler::Disassembler(Disassembler &&) noexcept = default;

Disassembler::~Disassembler() = default;

const Disassembler::Machine *Disassembler::machineFor(InstructionSet Set) {
  const MachineSpec &Spec = Specs[static_cast<size_t>(Set)];
  std::unique_ptr<Machine> &Target = Machines[Set];
  if (!Target && Spec.Triple)
    Target = std::make_unique<Machine>(Spec, IntelSyntax);
  return Target.get();
}

Step Disassembler::step(InstructionSet Set, std::string_view Bytes,
                        LinkAddress Where) {
  const Machine *Target = machineFor(Set);
  const std::optional<Step> Found =
      Target ? Target->step(Bytes, Where.Value) : std::nullopt;
  return Found.value_or(Step{Specs[static_cast<size_t>(Set)].Skip});
}

Decoded Disassembler::decode(InstructionSet Set, std::string_view Bytes,
                             LinkAddress Where) {
  const MachineSpec &Spec = Specs[static_cast<size_t>(Set)];
  const Machine *Target = machineFor(Set);
  std::optional<Decoded> First =
      Target ? Target->decode(Bytes, Where.Value) : std::nullopt;
  if (!First)
    return asData(Bytes.substr(0, Spec.Skip));
  // LLVM takes this prefix for an instruction of its own.
  if (First->Text == "lock")
    if (std::optional<Decoded> Rest = Target->decode(
            Bytes.substr(First->Size), Where.Value + First->Size)) {
      Rest->Size += First->Size;
      Rest->Text.insert(0, "lock ");
      return *Rest;
    }
  return *First;
}

} // namespace llperf
