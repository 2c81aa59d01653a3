#include "Ingest/AddressSpaces.h"

namespace llperf {

/// Looks random, which keeps the trees shallow.
static uint64_t priority(Id<Mapping> Piece) {
  uint64_t Mixed = (Piece.Index + 1ULL) * 0x9e3779b97f4a7c15;
  return (Mixed ^ Mixed >> 29) * 0xbf58476d1ce4e5b9;
}

const Mapping *AddressSpaces::find(State Space, RuntimeAddress Where) const {
  while (Space) {
    const Node &Here = Nodes[Space];
    const Mapping &Piece = Pieces[Here.Piece];
    if (Piece.First <= Where && Where <= Piece.Last)
      return &Piece;
    Space = Where < Piece.First ? Here.Left : Here.Right;
  }
  return nullptr;
}

const Mapping *AddressSpaces::below(State Space, RuntimeAddress Where) const {
  const Mapping *Nearest = nullptr;
  while (Space) {
    const Node &Here = Nodes[Space];
    bool IsBelow = Pieces[Here.Piece].Last < Where;
    Nearest = IsBelow ? &Pieces[Here.Piece] : Nearest;
    Space = IsBelow ? Here.Right : Here.Left;
  }
  return Nearest;
}

const Mapping *AddressSpaces::above(State Space, RuntimeAddress Where) const {
  const Mapping *Nearest = nullptr;
  while (Space) {
    const Node &Here = Nodes[Space];
    bool IsAbove = Pieces[Here.Piece].First > Where;
    Nearest = IsAbove ? &Pieces[Here.Piece] : Nearest;
    Space = IsAbove ? Here.Left : Here.Right;
  }
  return Nearest;
}

AddressSpaces::State AddressSpaces::writable(State Shared) {
  return Shared.Index >= FirstUnshared ? Shared : Nodes.add(Nodes[Shared]);
}

AddressSpaces::State AddressSpaces::leaf(const Mapping &Piece) {
  return Nodes.add({Pieces.add(Piece), {}, {}});
}

std::pair<AddressSpaces::State, AddressSpaces::State>
AddressSpaces::split(State Tree, RuntimeAddress Where) {
  if (!Tree)
    return {};
  Tree = writable(Tree);
  if (Pieces[Nodes[Tree].Piece].First < Where) {
    auto [Low, High] = split(Nodes[Tree].Right, Where);
    Nodes[Tree].Right = Low;
    return {Tree, High};
  }
  auto [Low, High] = split(Nodes[Tree].Left, Where);
  Nodes[Tree].Left = High;
  return {Low, Tree};
}

AddressSpaces::State AddressSpaces::join(State Low, State High) {
  if (!Low || !High)
    return Low ? Low : High;
  if (priority(Nodes[Low].Piece) > priority(Nodes[High].Piece)) {
    Low = writable(Low);
    State Joined = join(Nodes[Low].Right, High);
    Nodes[Low].Right = Joined;
    return Low;
  }
  High = writable(High);
  State Joined = join(Low, Nodes[High].Left);
  Nodes[High].Left = Joined;
  return High;
}

AddressSpaces::State AddressSpaces::map(State Before, const Mapping &Added) {
  FirstUnshared = Nodes.size();
  // What sticks out of the added range, on either side.
  std::optional<Mapping> Below, Above;
  if (const Mapping *Old = find(Before, Added.First);
      Old && Old->First < Added.First) {
    Below = *Old;
    Below->Last = Added.First - 1;
  }
  if (const Mapping *Old = find(Before, Added.Last);
      Old && Old->Last > Added.Last) {
    Above = *Old;
    Above->First = Added.Last + 1;
  }

  auto [Low, Rest] = split(Before, Below ? Below->First : Added.First);
  State High = Added.Last.Value == UINT64_MAX
                   ? State()
                   : split(Rest, Added.Last + 1).second;
  if (Below)
    Low = join(Low, leaf(*Below));
  if (Above)
    High = join(leaf(*Above), High);
  return join(join(Low, leaf(Added)), High);
}

} // namespace llperf
