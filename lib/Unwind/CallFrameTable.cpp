#include "Unwind/CallFrameTable.h"

#include "Object/GoFunctions.h"
#include "Object/Plt.h"
#include "Unwind/FrameProgram.h"

namespace llperf {
namespace {

using Kind = RegisterRule::Kind;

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
    return runFrameProgram(*Entry, Where, *Machine);
  if (auto Rule = stubRule(Where))
    return Rule;
  if (auto Entry = findInDebugFrame(Where)) {
    std::optional<FrameRule> Rule = runFrameProgram(*Entry, Where, *Machine);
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
