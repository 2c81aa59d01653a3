// An inlined call is a DW_TAG_inlined_subroutine inside its caller's entry,
// with the addresses of its code and the position of the call. The line table
// gives only the innermost position. So if main calls f at a.c:20, f is inlined
// from 0x1130 to 0x1140, and the row for 0x1134 says f.h:3, the frames are f at
// f.h:3 and main at a.c:20. See section 3.3.8 of DWARF 5.
#include "Dwarf/UnitCode.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

namespace llperf::dwarf {

/// Without Thorough, looks only where compilers put most functions.
RangeMap UnitCode::indexFunctions(bool Thorough) {
  const Context &Shared = Owner.file().context();
  std::vector<RangeMap::Range> Ranges;
  for (uint32_t At = Owner.root().End, End = Owner.size(); At < End;) {
    Owner.prefetch(At + 1024);
    Entry Current = Owner.entryAt(At);
    At = Current.End;
    if (!Current)
      continue;
    dw::Tag Tag = Current.tag();
    if ((Current.has(Attr::HighPc) || Current.has(Attr::Ranges)) &&
        Tag == dw::DW_TAG_subprogram) {
      // Inverted so that the later entry wins, as a nested function must.
      Owner.forEachRangeToKeep(Current, [&](uint64_t Low, uint64_t High) {
        if (Shared.isLive(Low, High))
          Ranges.push_back({Low, High, ~uint64_t(Current.Offset)});
      });
    }
    if (Current.has(Attr::Sibling) && !Thorough &&
        Tag != dw::DW_TAG_namespace && Tag != dw::DW_TAG_module) {
      At = std::max(At, Owner.statedSibling(Current));
      SkippedEntries = true;
    }
  }
  return RangeMap(std::move(Ranges));
}

void UnitCode::index() {
  if (Functions)
    return;
  Functions = indexFunctions(false);
  if (LineTable *Lines = Owner.lineTable())
    Lines->index();
}

const RangeMap::Range *UnitCode::findFunction(uint64_t Address) {
  const RangeMap::Range *Found = Functions->find(Address);
  if (Found || !SkippedEntries)
    return Found;
  // GCC defines a lambda's body inside the function that holds it.
  if (!NestedFunctions)
    NestedFunctions = indexFunctions(true);
  return NestedFunctions->find(Address);
}

static bool isBlock(dw::Tag Tag) {
  return Tag == dw::DW_TAG_lexical_block || Tag == dw::DW_TAG_try_block ||
         Tag == dw::DW_TAG_catch_block || Tag == dw::DW_TAG_with_stmt;
}

/// Unless Only is empty, leaves out the calls that hold none of its addresses.
/// Returns where the function's entries end.
uint32_t UnitCode::readTree(uint32_t Function, std::span<const uint64_t> Only,
                            InlineTree &Tree) {
  // Each level of inlining is a frame of every address inside it.
  constexpr size_t DeepestNesting = 1024;

  Entry Current = Owner.entryAt(Function);
  Tree.Ranges.clear();
  Tree.Scopes.assign(1, {Current});
  uint32_t At = Current.End;
  llvm::SmallVector<uint32_t, 64> Open(Current.hasChildren(), 0);
  uint64_t ListBytes = 0;

  auto AddRange = [&](uint64_t Low, uint64_t High) {
    auto First = std::lower_bound(Only.begin(), Only.end(), Low);
    if (Only.empty() || (First != Only.end() && *First < High))
      Tree.Ranges.push_back({Low, High, uint32_t(Tree.Scopes.size())});
  };
  while (!Open.empty()) {
    Current = Owner.entryAt(At);
    At = Current.End;
    if (!Current) {
      Open.pop_back();
      continue;
    }
    if (Open.size() > DeepestNesting) [[unlikely]] {
      Owner.file().reportLimit(SectionKind::Info, DeepestNesting,
                               "nested inlined calls and blocks");
      At = Owner.endOfTree(Current);
      continue;
    }
    if (Current.tag() == dw::DW_TAG_inlined_subroutine) {
      size_t Before = Tree.Ranges.size();
      ListBytes += Owner.forEachRange(Current, ListBytes, AddRange);
      if (Tree.Ranges.size() > Before) {
        Tree.Scopes.push_back({Current, Open.back()});
        if (Current.hasChildren())
          Open.push_back(Tree.Scopes.size() - 1);
        continue;
      }
    }
    if (!Current.hasChildren())
      continue;
    if (isBlock(Current.tag()))
      Open.push_back(Open.back());
    else
      At = Owner.endOfTree(Current);
  }
  return At;
}

/// A batch visits a function once for each of its pieces, and then it is
/// several times cheaper to read just the calls around the addresses, and keep
/// nothing. Only a large function that is asked about again and again keeps its
/// tree.
UnitCode::InlineTree &UnitCode::treeFor(uint32_t Function,
                                        std::span<const uint64_t> Addresses) {
  constexpr uint32_t LargeFunctionBytes = 4096;
  constexpr unsigned VisitsBeforeKeeping = 4;

  auto Known = LargeFunctions.find(Function);
  if (Known == LargeFunctions.end() ||
      Known->second.Visits < VisitsBeforeKeeping) {
    if (readTree(Function, Addresses, Scratch) - Function > LargeFunctionBytes)
      ++LargeFunctions[Function].Visits;
    return Scratch;
  }
  InlineTree &Whole = Known->second.Tree;
  if (Whole.Scopes.empty())
    readTree(Function, {}, Whole);
  return Whole;
}

const Frame &UnitCode::describe(Scope &Call, LineTable *Lines) {
  if (Call.Described)
    return *Call.Described;
  auto Read = [&](Attr Which) { return Owner.value(Call.Self, Which); };
  Frame &Result = Call.Described.emplace();
  Result.Function = Declarations.of(Call.Self);
  if (Call.Self.has(Attr::LowPc))
    Result.Start = LinkAddress(
        Owner.address(Read(Attr::LowPc)).value_or(Frame::NoStart.Value));
  if (Lines && Call.Self.has(Attr::CallFile))
    Result.File = Lines->file(Read(Attr::CallFile).Number);
  Result.Line = Read(Attr::CallLine).Number;
  Result.Column = Read(Attr::CallColumn).Number;
  Result.Discriminator = Read(Attr::Discriminator).Number;
  return Result;
}

void UnitCode::appendFrames(InlineTree &Tree,
                            std::span<const uint64_t> Addresses,
                            LineTable *Lines, FrameList &Result) {
  // A call claims only addresses that its parent holds, which at this point
  // belong to the parent or to an earlier call within it.
  llvm::SmallVector<uint32_t, 256> Innermost(Addresses.size());
  for (const ScopeRange &Range : Tree.Ranges) {
    uint32_t Parent = Tree.Scopes[Range.Index].Parent;
    size_t I = llvm::lower_bound(Addresses, Range.Low) - Addresses.begin();
    for (; I < Addresses.size() && Addresses[I] < Range.High; ++I)
      if (Innermost[I] >= Parent)
        Innermost[I] = Range.Index;
  }

  for (size_t I = 0; I < Addresses.size(); ++I) {
    Frame Position;
    if (Lines)
      Lines->find(Addresses[I], LastLine, Position);
    for (uint32_t Index = Innermost[I];; Index = Tree.Scopes[Index].Parent) {
      const Frame &Call = describe(Tree.Scopes[Index], Lines);
      Position.Function = Call.Function;
      Position.Start = Call.Start;
      Result.Frames.push_back(Position);
      if (Index == 0)
        break;
      Position = Call;
    }
    Result.endAddress();
  }
}

void UnitCode::lookup(std::span<const uint64_t> Addresses, FrameList &Result) {
  LineTable *Lines = Owner.lineTable();
  index();
  while (!Addresses.empty()) {
    size_t Count = 1;
    if (const RangeMap::Range *Function = findFunction(Addresses.front())) {
      while (Count < Addresses.size() && Addresses[Count] < Function->High)
        ++Count;
      std::span<const uint64_t> Inside = Addresses.first(Count);
      appendFrames(treeFor(~Function->Value, Inside), Inside, Lines, Result);
    } else {
      if (Frame Position;
          Lines && Lines->find(Addresses.front(), LastLine, Position))
        Result.Frames.push_back(Position);
      Result.endAddress();
    }
    Addresses = Addresses.subspan(Count);
  }
}

void UnitCode::appendCallEdges(uint64_t Low, uint64_t High,
                               std::vector<uint64_t> &Result) {
  index();
  const RangeMap::Range *Function = findFunction(Low);
  if (!Function)
    return;
  InlineTree Tree;
  readTree(~Function->Value, {}, Tree);
  for (const ScopeRange &Range : Tree.Ranges)
    for (uint64_t Edge : {Range.Low, Range.High})
      if (Edge > Low && Edge < High)
        Result.push_back(Edge);
}

void UnitCode::appendAllEdges(std::vector<uint64_t> &Result) {
  index();
  if (!NestedFunctions)
    NestedFunctions = SkippedEntries ? indexFunctions(true) : RangeMap();
  llvm::DenseSet<uint32_t> Seen;
  for (const RangeMap *Map : {&*Functions, &*NestedFunctions})
    for (const RangeMap::Range &Function : Map->parts()) {
      Result.insert(Result.end(), {Function.Low, Function.High});
      if (!Seen.insert(~Function.Value).second)
        continue;
      readTree(~Function.Value, {}, Scratch);
      for (const ScopeRange &Range : Scratch.Ranges)
        Result.insert(Result.end(), {Range.Low, Range.High});
    }
}

void UnitCode::collectVariables(std::vector<Variable> &Result) {
  for (uint32_t At = Owner.root().End; At < Owner.size();) {
    Entry Current = Owner.entryAt(At);
    At = Current.End;
    if (Current && Current.tag() == dw::DW_TAG_variable)
      if (std::optional<uint64_t> Address = Owner.fixedLocation(Current))
        Result.push_back({*Address, this, Current.Offset});
  }
}

} // namespace llperf::dwarf
