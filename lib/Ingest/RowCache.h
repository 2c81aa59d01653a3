#pragma once

#include "Ingest/PayloadReader.h"
#include "Ingest/SampleOrigin.h"

#include "absl/container/flat_hash_map.h"

namespace llperf {

/// The rows of samples that a few numbers describe, so that the next such
/// sample takes one look-up, where locating and counting it would take four.
class RowCache {
public:
  static constexpr uint32_t Unknown = UINT32_MAX;

  /// Unknown at first. The reference holds until the next call.
  uint32_t &rowOf(const SampleOrigin &Origin, RuntimeAddress Address,
                  const PayloadReader::FieldWords &Rest) {
    // Past this, samples are mostly distinct and the table is no help.
    constexpr size_t Most = 100'000;
    if (Rows.size() == Most)
      *this = {};
    return Rows.try_emplace({Origins(Origin), Address.Value, Rest}, Unknown)
        .first->second;
  }

private:
  struct Key {
    uint64_t Origin, Address;
    PayloadReader::FieldWords Rest;

    bool operator==(const Key &) const = default;
    template <typename H> friend H AbslHashValue(H State, const Key &Sample) {
      const auto &[A, B, C, D] = Sample.Rest;
      return H::combine(std::move(State), Sample.Origin, Sample.Address, A, B,
                        C, D);
    }
  };

  OriginNumbers Origins;
  absl::flat_hash_map<Key, uint32_t> Rows;
};

} // namespace llperf
