#include "Requests/FrameNamer.h"

#include <cstring>

namespace llperf::requests {

dwarf::Depth depthFor(const Format &How) {
  bool ShowsFunctions = How.Functions != FunctionNames::None || How.Inlines ||
                        How.Verbose || How.Style == OutputStyle::Json;
  return ShowsFunctions ? dwarf::Depth::Inlines : dwarf::Depth::Lines;
}

void resolveFor(const Format &How, AddressBatch &Addresses, Workers Threads) {
  Addresses.resolve(depthFor(How), Threads);
  if (How.SkipLineZero)
    Addresses.approximate(Threads);
}

void FrameNamer::prefetch(std::span<const Resolved> Coming) const {
  constexpr size_t CacheLine = 64;
  // Each loop follows the pointers that the one before has fetched.
  for (const Resolved &Found : Coming) {
    __builtin_prefetch(Found.Symbol);
    std::span<const std::byte> Bytes = std::as_bytes(Found.Frames);
    for (size_t At = 0; At < Bytes.size(); At += CacheLine)
      __builtin_prefetch(&Bytes[At]);
    if (!Bytes.empty())
      __builtin_prefetch(&Bytes.back());
  }
  for (const Resolved &Found : Coming) {
    if (Found.Symbol)
      __builtin_prefetch(Found.Symbol->Name);
    for (const dwarf::Frame &Frame : Found.Frames) {
      __builtin_prefetch(Frame.Function);
      __builtin_prefetch(Frame.File);
    }
  }
  for (const Resolved &Found : Coming)
    for (const dwarf::Frame &Frame : Found.Frames) {
      if (Frame.File)
        __builtin_prefetch(Frame.File->Path.data());
      if (!Frame.Function)
        continue;
      __builtin_prefetch(Frame.Function->linkageOrName().data());
      if (!Frame.Function->LinkageName.empty())
        Names.prefetchSlot(&Frame.Function->LinkageName.front());
    }
  for (const Resolved &Found : Coming) {
    if (Found.Symbol &&
        looksMangled({Found.Symbol->Name, ::strnlen(Found.Symbol->Name, 2)}))
      Names.prefetchText(Found.Symbol->Name);
    for (const dwarf::Frame &Frame : Found.Frames)
      if (Frame.Function && !Frame.Function->LinkageName.empty())
        Names.prefetchText(&Frame.Function->LinkageName.front());
  }
}

std::string_view FrameNamer::shownName(std::string_view Name) {
  return How.Demangle && looksMangled(Name) ? Names.demangled(Name, Store)
                                            : Name;
}

std::string_view FrameNamer::shownPath(const dwarf::SourceFile *File) const {
  if (!File)
    return {};
  if (How.Paths == PathStyle::Absolute)
    return File->Path;
  return How.Paths == PathStyle::Relative ? File->RelativePath
                                          : File->baseName();
}

/// addr2line shows `f` for `f.cold`: it takes the symbol only where the debug
/// information has no name as good.
static bool addr2lineTakesSymbol(const SymbolEntry &Symbol,
                                 const dwarf::Declaration *Function) {
  return !Function || Function->linkageOrName().empty() ||
         (Function->LinkageName.empty() && looksMangled(Symbol.Name));
}

/// Outermost is null for an inlined frame, which no symbol names.
ShownFrame FrameNamer::shownFrame(const dwarf::Frame &Frame,
                                  const Resolved *Outermost) {
  ShownFrame Shown{.File = shownPath(Frame.File),
                   .Line = Frame.Line,
                   .Column = Frame.Column,
                   .Discriminator = Frame.Discriminator};
  if (Frame.Start != dwarf::Frame::NoStart)
    Shown.Start = Frame.Start.Value;
  std::string_view Name;
  if (const dwarf::Declaration *Function = Frame.Function) {
    Name = How.Functions == FunctionNames::Short ? Function->Name
                                                 : Function->linkageOrName();
    if (How.Verbose || How.Style == OutputStyle::Json) {
      if (How.Rules != Dialect::LlvmSymbolizer || !Function->FileIsImplicit)
        Shown.StartFile = shownPath(Function->File);
      Shown.StartLine = Function->Line;
    }
  }
  if (const SymbolEntry *Symbol = Outermost ? Outermost->Symbol : nullptr;
      Symbol && (How.Rules == Dialect::Addr2line
                     ? addr2lineTakesSymbol(*Symbol, Frame.Function)
                     : How.Functions == FunctionNames::Linkage)) {
    Name = Symbol->unversionedName();
    Shown.Start = Symbol->Start.Value;
    if (Shown.File.empty())
      Shown.File = Outermost->Owner->sourceFileOf(*Symbol);
  }
  if (How.Functions != FunctionNames::None)
    Shown.Function = shownName(Name);
  return Shown;
}

void FrameNamer::approximate(ShownFrame &Innermost,
                             const Resolved &Found) const {
  if (const dwarf::Frame *Row = Found.Approximate) {
    Innermost.File = shownPath(Row->File);
    Innermost.Line = Row->Line;
    Innermost.Column = Row->Column;
    Innermost.Discriminator = Row->Discriminator;
    Innermost.IsApproximate = true;
  }
}

ShownFrame FrameNamer::flatFrame(const Resolved &Found) {
  ShownFrame Shown = shownFrame(
      Found.Frames.empty() ? dwarf::Frame() : Found.Frames[0], &Found);
  approximate(Shown, Found);
  return Shown;
}

void FrameNamer::addFrames(std::vector<ShownFrame> &Out,
                           const Resolved &Found) {
  // Without inlines, GNU's style names the innermost function.
  if (Found.Frames.empty() || (!How.Inlines && How.Style != OutputStyle::Gnu)) {
    Out.push_back(flatFrame(Found));
    return;
  }
  const size_t Innermost = Out.size();
  for (const dwarf::Frame &Frame :
       How.Inlines ? Found.Frames : Found.Frames.first(1))
    Out.push_back(
        shownFrame(Frame, &Frame == &Found.Frames.back() ? &Found : nullptr));
  approximate(Out[Innermost], Found);
}

ShownFrame FrameNamer::declaration(const SymbolEntry &Symbol,
                                   const dwarf::Declaration *Declared) {
  ShownFrame Shown{.Function = shownName(Symbol.Name),
                   .Start = Symbol.Start.Value};
  if (Declared) {
    // llvm-symbolizer never shortens a variable's path.
    Shown.File = How.Rules == Dialect::LlvmSymbolizer && Declared->File
                     ? Declared->File->Path
                     : shownPath(Declared->File);
    Shown.Line = Declared->Line;
  }
  return Shown;
}

} // namespace llperf::requests
