#pragma once

#include "Profile/MappedObject.h"
#include "Support/Address.h"
#include "Support/Id.h"

namespace llperf {

struct Mapping {
  /// Inclusive, so that a mapping can reach the top of memory.
  RuntimeAddress First, Last;
  /// Added to an address to give its Location::Position.
  uint64_t Bias = 0;
  ObjectId Object;
  bool Executable = true;
};

/// Every state that every address space has been in. States never change and
/// share most of their memory (they are treaps, copied along the changed path),
/// so a fork costs nothing and a sample can see the mappings of any moment.
class AddressSpaces {
  struct Node {
    Id<Mapping> Piece;
    Id<Node> Left, Right;
  };

public:
  /// A default-made one has no mappings.
  using State = Id<Node>;

  /// Before, with Added laid over whatever was in its range.
  State map(State Before, const Mapping &Added);

  /// Null if nothing is mapped there. Valid until the next call of map.
  const Mapping *find(State Space, RuntimeAddress Where) const;
  /// Like find, for an address of unknown mode. A kernel whose place was hidden
  /// is mapped everywhere, and then has only the upper half.
  const Mapping *findInKernel(State Space, RuntimeAddress Where) const {
    const Mapping *Found = find(Space, Where);
    return Found && (Found->First.Value != 0 || Where.Value > INT64_MAX)
               ? Found
               : nullptr;
  }
  /// The nearest mapping that lies wholly on that side of Where, or null.
  const Mapping *below(State Space, RuntimeAddress Where) const;
  const Mapping *above(State Space, RuntimeAddress Where) const;

private:
  State writable(State Shared);
  State leaf(const Mapping &Piece);
  /// The pieces that start before Where, and the others.
  std::pair<State, State> split(State Tree, RuntimeAddress Where);
  State join(State Low, State High);

  Table<Mapping> Pieces;
  Table<Node> Nodes;
  /// Nodes from here on belong to the state being made, and may still change.
  size_t FirstUnshared = 0;
};

} // namespace llperf
