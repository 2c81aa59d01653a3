#pragma once

#include "Ingest/AddressSpaces.h"
#include "PerfData/Format.h"
#include "Support/ByteCursor.h"

#include <array>
#include <bit>

namespace llperf {

enum class ChainShape : uint8_t { HasCallers, Bare, BareThenJunk };

/// Picks out the chains from which StackReader would get only the sampled
/// address. Code without frame pointers gives little else. For one thread.
class ChainClassifier {
public:
  explicit ChainClassifier(const AddressSpaces &Spaces) : Spaces(Spaces) {}

  /// Of a sample that was taken in user code.
  ChainShape classify(Words Chain, RuntimeAddress Sampled,
                      AddressSpaces::State Space) {
    if (Chain.Count < 2 || Chain[0] != chain_marker::User ||
        Chain[1] != Sampled.Value)
      return ChainShape::HasCallers;
    if (Chain.Count == 2 || Chain[2] == 0)
      return ChainShape::Bare;
    return isCode(Space, RuntimeAddress(Chain[2] - 1))
               ? ChainShape::HasCallers
               : ChainShape::BareThenJunk;
  }

private:
  /// Where a space has no code.
  struct Gap {
    uint64_t First = 0, Size = 0;
    AddressSpaces::State Space;
  };

  /// Junk falls mostly into a few wide gaps, and its magnitude tells which.
  Gap &likelyGap(RuntimeAddress Address) {
    const int Zeros = std::countl_zero(Address.Value | 1);
    return Gaps[4 * Zeros + (Address.Value << Zeros >> 61) % 4];
  }
  bool isCode(AddressSpaces::State Space, RuntimeAddress Address) {
    const Gap &Known = likelyGap(Address);
    return (Known.Space != Space ||
            Address.Value - Known.First >= Known.Size) &&
           searchCode(Space, Address);
  }
  bool searchCode(AddressSpaces::State Space, RuntimeAddress Address) {
    if (const Mapping *Found = Spaces.find(Space, Address))
      return Found->Executable;
    const Mapping *Below = Spaces.below(Space, Address);
    const Mapping *Above = Spaces.above(Space, Address);
    const uint64_t First = Below ? Below->Last.Value + 1 : 0;
    likelyGap(Address) = {
        First, (Above ? Above->First.Value : UINT64_MAX) - First, Space};
    return false;
  }

  const AddressSpaces &Spaces;
  std::array<Gap, 256> Gaps;
};

} // namespace llperf
