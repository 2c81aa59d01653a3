#include "Index/RowPages.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf::index {
namespace {

/// A row opens with these. The bits above hold its distance from the last row.
enum RowFlag : uint8_t {
  ChangesScope = 1 << 0,
  ChangesFile = 1 << 1,
  HasDiscriminator = 1 << 2,
};
constexpr unsigned FlagBits = 3;
/// A distance that is this or more is written apart, after the flags.
constexpr uint64_t FarDistance = UINT32_MAX;

constexpr uint64_t NoStart = NumberedFrame().Start;

} // namespace

void RowPageWriter::writePosition(const Position &At) {
  Out.uleb(At.File).uleb(At.Line).uleb(At.Column).uleb(At.Discriminator);
}

void RowPageWriter::add(uint64_t Address, std::span<const NumberedFrame> Frames,
                        const Position &Nonzero) {
  const size_t Defined = LastIn.size();
  Chain.resize(Frames.size());
  Row Next{.Address = Address, .Nonzero = Nonzero};
  for (size_t Level = 0; Level < Frames.size(); ++Level) {
    const NumberedFrame &Frame = Frames[Level];
    const Scope Wanted{Next.Scope, Frame.Function, Frame.Start, Next.At};
    // Most rows are in the scopes of the last, which spares a hash lookup.
    auto &[Known, Number] = Chain[Level];
    if (Number == 0 || Known != Wanted) {
      Known = Wanted;
      Number = Numbers.try_emplace(Wanted, LastIn.size()).first->second;
      LastIn.resize(Numbers.size() + 1);
    }
    Next.Scope = Number;
    Next.At = Frame.At;
  }
  if (Rows != 0 && Next.Scope == Last.Scope && Next.At == Last.At &&
      Next.Nonzero == Last.Nonzero)
    return;
  if (Rows++ == 0)
    FirstAddress = Last.Address = Address;

  Position &Before = LastIn[Next.Scope];
  const uint64_t Distance = Address - Last.Address;
  Out.uleb(std::min(Distance, FarDistance) << FlagBits |
           (Next.Scope != Last.Scope ? ChangesScope : 0) |
           (Next.At.File != Before.File ? ChangesFile : 0) |
           (Next.At.Discriminator != 0 ? HasDiscriminator : 0));
  if (Distance >= FarDistance)
    Out.uleb(Distance);
  if (Next.Scope != Last.Scope) {
    const auto Added = std::span(Chain).last(LastIn.size() - Defined);
    const uint32_t Base = Added.empty() ? Next.Scope : Added[0].first.Parent;
    Out.uleb(Base == 0 ? 0 : Defined - Base).uleb(Added.size());
    for (const Scope &New : llvm::make_first_range(Added)) {
      Out.uleb(uint64_t(New.Function) << 1 | (New.Start != NoStart));
      if (New.Start != NoStart)
        Out.sleb(New.Start - Address);
      if (New.Parent != 0)
        writePosition(New.Call);
    }
  }
  Last = Next;
  if (Next.Scope == 0)
    return;
  if (Next.At.File != Before.File)
    Out.uleb(Next.At.File);
  Out.sleb(uint64_t(Next.At.Line) - Before.Line).uleb(Next.At.Column);
  if (Next.At.Discriminator != 0)
    Out.uleb(Next.At.Discriminator);
  if (Next.At.Line == 0)
    writePosition(Nonzero);
  Before = Next.At;
}

void RowPageReader::readHead() {
  HasNext = !In.atEnd();
  if (!HasNext)
    return;
  NextFlags = In.uleb();
  const uint64_t Distance = NextFlags >> FlagBits;
  NextAddress += Distance == FarDistance ? In.uleb() : Distance;
}

Position RowPageReader::readPosition() {
  return {uint32_t(In.uleb()), uint32_t(In.uleb()), uint32_t(In.uleb()),
          uint32_t(In.uleb())};
}

void RowPageReader::readScopes() {
  // No reader of DWARF gives more frames for one address.
  constexpr uint32_t Deepest = 2048;

  const uint64_t Back = In.uleb();
  Current.Scope = Back == 0              ? 0
                  : Back < Scopes.size() ? Scopes.size() - Back
                                         : In.fail();
  for (uint64_t Left = In.uleb(); Left != 0 && In; --Left) {
    const uint64_t Function = In.uleb();
    const KnownScope New{
        .Defined = {.Parent = Current.Scope,
                    .Function = uint32_t(Function >> 1),
                    .Start =
                        Function & 1 ? Current.Address + In.sleb() : NoStart,
                    .Call = Current.Scope != 0 ? readPosition() : Position()},
        .Depth = Scopes[Current.Scope].Depth + 1};
    if (New.Depth > Deepest)
      In.fail();
    Current.Scope = Scopes.size();
    Scopes.push_back(New);
  }
}

void RowPageReader::advance() {
  Current.Address = NextAddress;
  if (NextFlags & ChangesScope)
    readScopes();
  if (Current.Scope != 0) {
    Position &At = Scopes[Current.Scope].Last;
    if (NextFlags & ChangesFile)
      At.File = In.uleb();
    At.Line += In.sleb();
    At.Column = In.uleb();
    At.Discriminator = NextFlags & HasDiscriminator ? In.uleb() : 0;
    Current.At = At;
    if (At.Line == 0)
      Current.Nonzero = readPosition();
  }
  if (!In)
    Current.Scope = 0;
  readHead();
}

} // namespace llperf::index
