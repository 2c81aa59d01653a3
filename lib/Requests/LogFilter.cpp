#include "Requests/LogFilter.h"

#include "Requests/FrameNamer.h"
#include "Requests/LogFrames.h"
#include "Requests/SymbolLookup.h"
#include "Support/Lines.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf::requests {
namespace {

/// The frames of as many lines as one batch can hold.
class FrameCollector {
public:
  FrameCollector(Targets &Modules, const Targets::Handler &Warn)
      : Modules(Modules), Warn(Warn) {}

  void addLine(std::string_view Line);
  /// Text is all the lines that were added.
  void write(std::string_view Text, const Format &How, Workers Threads,
             llvm::raw_ostream &Out);

private:
  struct Insertion {
    const char *At;
    AddressBatch::Index Which;
    /// What the log already calls the frame.
    std::string_view Symbol;
  };
  struct Origin {
    Module *In = nullptr;
    LinkAddress Address;
  };

  Origin userOrigin(const LogFrame &Frame);
  Origin kernelOrigin(const LogFrame &Frame);

  Targets &Modules;
  const Targets::Handler &Warn;
  AddressBatch Addresses;
  std::vector<Insertion> Insertions;
};

} // namespace

FrameCollector::Origin FrameCollector::userOrigin(const LogFrame &Frame) {
  const Target &In = Modules.named(Frame.Module);
  if (!In.Opened) {
    if (!In.Error.empty())
      Warn(In.Error);
    return {};
  }
  if (Frame.Symbol.empty())
    return {In.Opened.get(), LinkAddress()};
  // glibc takes its names from the exported symbols.
  auto Places = placesNamed(*In.Opened, Frame.Symbol, NameMatch::Exact);
  if (Places.size() > 1)
    llvm::erase_if(Places, [&](const SymbolEntry *Symbol) {
      return Symbol->Scope == Binding::Local || Frame.Value > Symbol->Size;
    });
  if (Places.size() != 1)
    return {};
  return {In.Opened.get(), Places[0]->Start};
}

/// Nothing in a frame says which kernel wrote it, but a symbol of another build
/// seldom has the same size.
FrameCollector::Origin FrameCollector::kernelOrigin(const LogFrame &Frame) {
  // The kernel counts the padding up to the next symbol.
  constexpr uint64_t MostPadding = 63;
  bool HasNamesake = false;
  auto FindIn = [&](const Target &In) -> Origin {
    if (!In.Opened)
      return {};
    auto Places = placesNamed(*In.Opened, Frame.Symbol, NameMatch::Exact);
    HasNamesake |= !Places.empty();
    llvm::erase_if(Places, [&](const SymbolEntry *Symbol) {
      return Frame.SymbolSize - Symbol->Size >
             (Symbol->HasOwnSize ? MostPadding : 0);
    });
    if (Places.size() != 1)
      return {};
    return {In.Opened.get(), Places[0]->Start};
  };

  Origin Found;
  if (Modules.options().namesFile())
    Found = FindIn(Modules.named({"", Frame.Module.HexId}));
  if (!Found.In && !Frame.Module.empty())
    Found = FindIn(
        Modules.open("[" + std::string(Frame.Module.Path) + "]",
                     BuildId::fromHex(Frame.Module.HexId).value_or(BuildId())));
  if (!Found.In && !HasNamesake && Frame.Module.HexId.empty()) {
    const Target &Kernel = Modules.kernel();
    if (!Kernel.Opened)
      Warn(Kernel.Error);
    Found = FindIn(Kernel);
  }
  if (!Found.In && HasNamesake)
    Warn("some kernel frames fit no symbol of their name, so the log may be of "
         "another kernel; name its image with --vmlinux");
  return Found;
}

void FrameCollector::addLine(std::string_view Line) {
  if (Line.size() > LongestLine) {
    Warn(std::string("some of the log is copied without naming its frames: ") +
         whyUnreadable(Line));
    return;
  }
  Line = withoutByteOrderMark(Line);
  for (const LogFrame &Frame : findLogFrames(Line)) {
    Origin From = Frame.FromKernel ? kernelOrigin(Frame) : userOrigin(Frame);
    if (!From.In)
      continue;
    LinkAddress Where =
        From.Address + Frame.Value - (Frame.IsReturnAddress ? 1 : 0);
    Insertions.push_back({Line.data() + Frame.End,
                          Addresses.add(*From.In, Where), Frame.Symbol});
  }
}

static std::string describeFrames(std::span<const ShownFrame> Frames) {
  std::string Text;
  for (const ShownFrame &Frame : Frames) {
    if (!Text.empty())
      Text += " (inlined by)";
    else if (!Frame.Function.empty())
      Text += " in";
    if (!Frame.Function.empty())
      Text += " " + terminalSafe(Frame.Function);
    if (Frame.Line != 0) {
      Text += " at ";
      appendFileAndLine(Text, Frame);
    }
  }
  return Text;
}

void FrameCollector::write(std::string_view Text, const Format &How,
                           Workers Threads, llvm::raw_ostream &Out) {
  Addresses.resolve(depthFor(How), Threads);
  NameCache Names = nameCacheFor(How, Addresses.size());
  FrameNamer Namer(How, Names);
  const char *Copied = Text.data();
  std::vector<ShownFrame> Frames;
  for (const Insertion &Each : Insertions) {
    Frames.clear();
    Namer.addFrames(Frames, Addresses[Each.Which]);
    if (Frames[0].Line == 0 && Frames[0].Function == Each.Symbol)
      continue;
    Out << std::string_view(Copied, Each.At) << describeFrames(Frames);
    Copied = Each.At;
  }
  Out << Text.substr(Copied - Text.data());
}

void filterLog(std::string_view Text, Targets &Modules, const Format &How,
               Workers Threads, const Targets::Handler &Warn,
               llvm::raw_ostream &Out) {
  constexpr std::string_view HexPrefixInUtf16("0\0x\0", 4);
  if (llvm::StringRef(Text).contains('\0') &&
      llvm::StringRef(Text).contains(HexPrefixInUtf16))
    Warn("the log is in UTF-16, so no frames are found in it; save it as "
         "UTF-8 text");
  while (!Text.empty()) {
    FrameCollector Frames(Modules, Warn);
    std::string_view Rest = Text;
    while (!Rest.empty() && !Modules.isFull())
      Frames.addLine(takeLine(Rest));
    Frames.write(Text.substr(0, Text.size() - Rest.size()), How, Threads, Out);
    Out.flush();
    Modules.endBatch();
    Text = Rest;
  }
}

} // namespace llperf::requests
