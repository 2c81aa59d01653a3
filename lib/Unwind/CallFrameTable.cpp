#include "Unwind/CallFrameTable.h"

#include "Object/GoTable.h"
#include "Object/Plt.h"
#include "Unwind/CallFrameProgram.h"

#include "llvm/Support/Endian.h"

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

FrameRule outermost(const Architecture &Machine) {
  FrameRule Rule = justCalled(Machine, 0);
  Rule.Registers = {{Rule.ReturnAddressRegister, Kind::Undefined}};
  return Rule;
}

/// Whether the code ends with what may be a call. It holds eight bytes.
bool endsWithCall(const Architecture &Machine, std::string_view Code) {
  if (Machine.hasLinkRegister()) {
    const uint32_t Last = llvm::support::endian::read32le(&Code[4]);
    // BL; and BLR, with or without authentication.
    return Last >> 26 == 0x25 || (Last & 0xfeff0000) == 0xd63f0000;
  }
  // A direct call has five bytes, and an indirect one from two to seven.
  for (size_t At = 1; At < 7; ++At)
    if (Code[At] == '\xff' && (Code[At + 1] & 0x38) == 0x10)
      return true;
  return Code[3] == '\xe8';
}

} // namespace

CallFrameTable::CallFrameTable(ImagePtr Image,
                               std::function<ImagePtr()> FindDebugFrame)
    : Code(std::move(Image)),
      Machine(Code->isLittleEndian()
                  ? Architecture::ofElfMachine(Code->machine())
                  : nullptr),
      Frames(Code), Go(GoTable::find(Code)),
      FindDebugFrame(std::move(FindDebugFrame)) {}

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
  for (uint8_t Register = 0; Register <= Machine->ProgramCounter; ++Register)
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

/// A function's frame is that many bytes below its return address or, with a
/// link register, has that at its bottom.
std::optional<FrameRule> CallFrameTable::goRule(const GoTable::Function &In,
                                                LinkAddress Where) const {
  if (Go->isOutermost(In))
    return outermost(*Machine);
  const int32_t Size =
      Go->valueAt(In, GoTable::Column::FrameSize, Where).value_or(-1);
  if (Size < 0 || Go->switchesStacks(In))
    return std::nullopt;
  FrameRule Rule = justCalled(*Machine, 0);
  Rule.IsOfGo = true;
  Rule.CfaOffset += Size;
  if (Machine->hasLinkRegister() && Size != 0)
    Rule.Registers = {{Machine->LinkRegister, Kind::SavedAtCfaPlus, -Size}};
  return Rule;
}

/// makecontext and its like put a function's address where a call would have
/// left one. Before is the entry that holds the byte before it.
bool CallFrameTable::startsFiber(
    LinkAddress Return, const std::optional<FrameDescription> &Before) const {
  if (Before && Before->Range.End != Return)
    return false;
  const std::optional<FrameDescription> Own = Frames.find(Return);
  if (!Own || Own->Range.Start != Return || Own->IsSignalFrame)
    return false;
  // A function can end with a call that never returns.
  const std::string_view Last = Code->bytesAt(Return - 8);
  if (Last.size() < 8 || endsWithCall(*Machine, Last))
    return false;
  if (!Before)
    return true;
  // glibc's __start_context says that it has no caller or, on x86-64, starts
  // with `mov %rbx,%rsp`, perhaps after an endbr64.
  const std::optional<FrameRule> Rule =
      runCallFrameProgram(*Own, Return, *Machine);
  return (Rule && Rule->isOutermost()) ||
         Last.substr(8, 7).find("\x48\x89\xdc") != std::string_view::npos;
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
  const std::optional<FrameDescription> Entry = Frames.find(Where);
  if (IsReturnAddress && startsFiber(Where + 1, Entry)) {
    FrameRule Rule = outermost(*Machine);
    Rule.StartsFiber = true;
    return Rule;
  }
  if (Entry)
    return runCallFrameProgram(*Entry, Where, *Machine);
  if (const auto Function = Go ? Go->functionAt(Where) : std::nullopt)
    return goRule(*Function, Where);
  if (auto Rule = stubRule(Where))
    return Rule;
  if (const auto Other = findInDebugFrame(Where)) {
    std::optional<FrameRule> Rule =
        runCallFrameProgram(*Other, Where, *Machine);
    // Its table may be of a release that we cannot read.
    if (Rule)
      Rule->IsOfGo = GoTable::mayBeIn(*Code);
    return Rule;
  }
  LinkAddress Start = Code->entryPoint();
  if (Start.Value == 0 || Where - Start >= EntryCodeSize ||
      !(Code->section(".eh_frame") || Code->lacksSectionHeaders()))
    return std::nullopt;
  return outermost(*Machine);
}

} // namespace llperf
