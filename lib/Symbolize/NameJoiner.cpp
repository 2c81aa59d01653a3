#include "Symbolize/NameJoiner.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

/// A kernel's names are found by sliding them, and a saved profile may not say
/// enough to get that right. Its own names show whether it was.
static bool agreesWithSaved(const ObjectNames &Work, const Profile &Named) {
  ptrdiff_t Votes = 0;
  for (const auto &[Fresh, Saved] : llvm::zip(Work.Locations, Work.Saved))
    if (isNamed(Saved))
      Votes += isNamed(Fresh) &&
                       Fresh.Address - Work.Symbols[Fresh.Function].Start ==
                           Saved.Address - Named.Symbols[Saved.Function].Start
                   ? 1
                   : -1;
  return Votes >= 0;
}

NameJoiner::NameJoiner(Profile &Named, Detail Depth)
    : Named(Named), Depth(Depth), Strings(Named) {
  std::vector<bool> IsKnown(Named.Objects.size());
  for (const auto [Number, Function] : llvm::enumerate(Named.Symbols)) {
    if (!IsKnown[Function.Object.Index])
      Owners.emplace(Named.Objects[Function.Object].identity(),
                     Function.Object);
    IsKnown[Function.Object.Index] = true;
    Symbols.try_emplace({Function.Object, Function.Start, Function.Name},
                        Number);
  }
}

void NameJoiner::addFrames(const ObjectNames &Work, size_t Index) {
  Location &Where = Work.Locations[Index];
  Where.FirstFrame = Named.Frames.size();
  if (Index < Work.Frames.size() && Where.Reason != Unresolved::OutsideSegments)
    for (const dwarf::Frame &Source : Work.Frames[Index])
      Named.Frames.push_back(
          {Strings.nameOf(Source.Function, *Work.Names->debugInfo()),
           Strings.pathOf(Source.File), Source.Line, Source.Column});
  else if (Index < Work.JitLines.size() && Depth >= Detail::Lines)
    if (const JitLine *Row = Work.JitLines[Index])
      Named.Frames.push_back(
          {{}, Strings.intern(Row->File), Row->Line, Row->Column});
  Where.FrameCount = Named.Frames.size() - Where.FirstFrame;
}

SymbolId NameJoiner::addSymbol(Symbol Function, ObjectId Owner) {
  Function.Object = Owner;
  // A JIT can compile one function twice to the same place.
  if (Named.Objects[Owner].Kind == ObjectKind::Jit)
    return Named.Symbols.add(std::move(Function));
  SymbolId &Known = Symbols[{Owner, Function.Start, Function.Name}];
  if (!Known)
    Known = Named.Symbols.add(Function);
  // Sizes from kallsyms include padding.
  Named.Symbols[Known].Size =
      std::max(Named.Symbols[Known].Size, Function.Size);
  if (Function.Code)
    Named.Symbols[Known].Code = Function.Code;
  return Known;
}

/// Returns whether the location knows more than it did.
bool NameJoiner::keepSaved(const ObjectNames &Work, size_t Index,
                           ObjectId Owner) {
  Location &Fresh = Work.Locations[Index];
  const Location &Saved = Work.Saved[Index];
  // Without its file, a variable was saved with no place in it.
  if ((Saved.IsData && Saved.Position == 0) ||
      (Fresh.Reason == Unresolved::OutsideSegments && hasAddress(Saved))) {
    Fresh = Saved;
    return false;
  }
  Fresh.IsDoubtful |= Saved.IsDoubtful;
  const auto Richness = [&](const Location &Of) {
    return std::pair(Of.FrameCount, Of.FrameCount != 0 &&
                                        Named.Frames[Of.FirstFrame].Function);
  };
  const bool GainsFrames = Richness(Fresh) > Richness(Saved);
  if (!GainsFrames)
    std::tie(Fresh.FirstFrame, Fresh.FrameCount) =
        std::tie(Saved.FirstFrame, Saved.FrameCount);
  if (!isNamed(Saved) && (isNamed(Fresh) || !hasAddress(Saved)))
    return true;

  Fresh.Reason = Saved.Reason;
  const SymbolId Found = std::exchange(Fresh.Function, Saved.Function);
  // Names from kallsyms were at their host's addresses, not the linker's.
  if (const uint64_t Moved = Fresh.Address - Saved.Address;
      Moved != 0 && Saved.Function) {
    Symbol Function = Named.Symbols[Saved.Function];
    Function.Start = Function.Start + Moved;
    if (Found && Named.Symbols[Found].Start == Function.Start)
      Function.Size = Named.Symbols[Found].Size;
    if (Function.Code && MovedCode.insert(Function.Code).second)
      Named.Code[Function.Code].moveBy(Moved);
    Fresh.Function = addSymbol(std::move(Function), Owner);
  }
  return GainsFrames;
}

bool NameJoiner::add(ObjectNames &Work) {
  if (!Work.Saved.empty() && (!Work.Names || (Work.Object->isInKernel() &&
                                              !agreesWithSaved(Work, Named)))) {
    llvm::copy(Work.Saved, Work.Locations.begin());
    Work.Names = nullptr;
    return false;
  }
  const ObjectId Owner =
      Owners.emplace(Work.Object->identity(), Work.Id).first->second;
  std::vector<SymbolId> NewIds;
  for (Symbol &Function : Work.Symbols)
    NewIds.push_back(addSymbol(std::move(Function), Owner));
  bool Gains = Work.Saved.empty();
  for (size_t I = 0; I < Work.Locations.size(); ++I) {
    if (SymbolId &Function = Work.Locations[I].Function)
      Function = NewIds[Function.Index];
    addFrames(Work, I);
    if (!Work.Saved.empty())
      Gains |= keepSaved(Work, I, Owner);
  }
  return Gains;
}

} // namespace llperf
