#include "Requests/FrameNamer.h"

#include "Support/Demangle.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"

#include <mutex>

namespace llperf::requests {

static constexpr size_t ShardCount = 32;

struct alignas(64) FrameNamer::Shard {
  std::mutex Lock;
  llvm::DenseMap<const char *, llvm::StringRef> Names;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, size_t{64} << 10> Text;
};

FrameNamer::FrameNamer(const Format &How)
    : How(How), Shards(std::make_unique<Shard[]>(ShardCount)) {}

FrameNamer::~FrameNamer() = default;

dwarf::Depth FrameNamer::depth() const {
  bool ShowsFunctions = How.Functions != FunctionNames::None || How.Inlines ||
                        How.Verbose || How.Style == OutputStyle::Json;
  return ShowsFunctions ? dwarf::Depth::Inlines : dwarf::Depth::Lines;
}

std::string_view FrameNamer::shownName(std::string_view Name) {
  if (!How.Demangle || !looksMangled(Name))
    return Name;
  Shard &Home =
      Shards[reinterpret_cast<uintptr_t>(Name.data()) / 16 % ShardCount];
  std::scoped_lock Guard(Home.Lock);
  llvm::StringRef &Shown = Home.Names[Name.data()];
  if (Shown.empty()) {
    std::string Demangled = demangle(
        Name, NameStyle::Full,
        How.Rules == Dialect::Addr2line ? Spelling::Gnu : Spelling::Llvm);
    Shown = llvm::StringRef(Demangled).copy(Home.Text);
  }
  return Shown;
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
    Name = Symbol->Name;
    Shown.Start = Symbol->Start.Value;
    if (Shown.File.empty())
      Shown.File = Outermost->SymbolFile;
  }
  if (How.Functions != FunctionNames::None)
    Shown.Function = shownName(Name);
  return Shown;
}

ShownFrame FrameNamer::flatFrame(const Resolved &Found) {
  return shownFrame(Found.Frames.empty() ? dwarf::Frame() : Found.Frames[0],
                    &Found);
}

void FrameNamer::addFrames(std::vector<ShownFrame> &Out,
                           const Resolved &Found) {
  // Without inlines, GNU's style names the innermost function.
  if (Found.Frames.empty() || (!How.Inlines && How.Style != OutputStyle::Gnu)) {
    Out.push_back(flatFrame(Found));
    return;
  }
  for (const dwarf::Frame &Frame :
       How.Inlines ? Found.Frames : Found.Frames.first(1))
    Out.push_back(
        shownFrame(Frame, &Frame == &Found.Frames.back() ? &Found : nullptr));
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
