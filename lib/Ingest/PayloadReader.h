#pragma once

#include "Profile/CountTables.h"
#include "Profile/Query.h"
#include "Tracepoints/Formats.h"

#include <array>

namespace llperf {

/// Takes from a tracepoint's payload only the bytes that the query asks for, so
/// that samples that agree in those count as one. For one thread.
class PayloadReader {
public:
  PayloadReader(std::span<const TraceFormat> Formats, const Query &Wanted,
                KeyTables &Keys);

  /// False if the payload lacks a field that is wanted.
  bool read(uint32_t Event, Bytes Raw, PayloadId &Into);
  /// Whether the event has the field that the query weighs by.
  bool hasWeight(uint32_t Event) const { return Plans[Event].Weight; }
  /// That field's value. Nothing if the payload is too short to hold it.
  std::optional<int64_t> weightIn(uint32_t Event, Bytes Raw) const;

  /// All that read would look at, where that is a few numbers.
  using FieldWords = std::array<uint64_t, 4>;
  bool readWords(uint32_t Event, Bytes Raw, FieldWords &Into) const {
    const Plan &Way = Plans[Event];
    if (Raw.size() < Way.WordsEnd)
      return false;
    for (size_t Word = 0; Word < Into.size(); ++Word)
      Into[Word] =
          ByteOrder().load<uint64_t>(&Raw[Way.Offsets[Word]]) & Way.Masks[Word];
    return true;
  }

  /// What read numbered.
  struct Stored {
    uint32_t Event;
    std::string_view Payload;
  };
  static Stored stored(std::string_view All);

private:
  struct Plan {
    std::vector<FieldLayout> Kept;
    const FieldLayout *Weight = nullptr;
    /// How much of a payload the words cover; SIZE_MAX if the fields need more.
    size_t WordsEnd = SIZE_MAX;
    FieldWords Offsets{}, Masks{};

    void planWords();
  };

  KeyTables &Keys;
  /// By event.
  std::vector<Plan> Plans;
  std::string Scratch;
};

} // namespace llperf
