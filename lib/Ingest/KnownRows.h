#ifndef LLPERF_INGEST_KNOWNROWS_H
#define LLPERF_INGEST_KNOWNROWS_H

#include "Ingest/PayloadReader.h"
#include "Ingest/SampleContext.h"

#include "absl/container/flat_hash_map.h"

namespace llperf {

/// The rows of samples that a few numbers describe, so that the next such
/// sample takes one look-up, where locating and counting it would take four.
class KnownRows {
public:
  static constexpr uint32_t Unknown = UINT32_MAX;

  /// Unknown at first. The reference holds until the next call.
  uint32_t &rowOf(const SampleContext &Context, RuntimeAddress Address,
                  const PayloadReader::Sketch &Rest) {
    // Past this, samples are mostly distinct and the table is no help.
    constexpr size_t Most = 100'000;
    if (Rows.size() == Most)
      *this = {};
    return Rows.try_emplace({Contexts(Context), Address.Value, Rest}, Unknown)
        .first->second;
  }

private:
  struct Likeness {
    uint64_t Context, Address;
    PayloadReader::Sketch Rest;

    bool operator==(const Likeness &) const = default;
    template <typename H>
    friend H AbslHashValue(H State, const Likeness &Sample) {
      const auto &[A, B, C, D] = Sample.Rest;
      return H::combine(std::move(State), Sample.Context, Sample.Address, A, B,
                        C, D);
    }
  };

  ContextNumbers Contexts;
  absl::flat_hash_map<Likeness, uint32_t> Rows;
};

} // namespace llperf

#endif
