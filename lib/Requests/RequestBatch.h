// Requests are answered in batches, since a module finds many sorted addresses
// far faster than it finds each alone. This is a batch between its steps:
//
//     1. RequestReader parses each request, opens its module, and adds a job
//        with its link addresses: none if the request is bad, usually one, and
//        several for a name.
//     2. Addresses.resolve has each module look up all of its own together.
//     3. printAnswers makes the text, on several threads.
#pragma once

#include "Requests/AddressBatch.h"
#include "Requests/Answer.h"
#include "Requests/Targets.h"

namespace llperf::requests {

/// A request, and where to find its results.
struct Job {
  Request Asked;
  const Target *In = nullptr;
  /// A range of the batch's Addresses, Variables or Locals, as the question is.
  /// It is empty if there is nothing to look up, and longer than one only for a
  /// name's namesakes.
  uint32_t First = 0;
  uint16_t Count = 0;
  /// Whether the answer is for one address, which is Asked.Value.
  bool HasAddress = false;
  Position Where = Position::Alone;
};

struct RequestBatch {
  static constexpr size_t MostRequests = size_t{1} << 17;

  /// Nearly every request is plain: one address of code, in PlainTarget. Its
  /// job follows from that address, so only the others are kept in Jobs.
  struct Queued {
    static constexpr uint32_t Plain = UINT32_MAX;

    uint64_t Address;
    /// The addresses before this one belong to earlier requests.
    AddressBatch::Index First;
    uint32_t JobIndex;

    bool isPlain() const { return JobIndex == Plain; }
  };
  struct Variable {
    const SymbolEntry *Symbol;
    const dwarf::Declaration *Declared;
  };

  explicit RequestBatch(size_t Expected) {
    Queue.reserve(std::min(Expected, MostRequests));
    Addresses.reserve(Queue.capacity());
  }

  Job jobOf(const Queued &Next) const {
    if (!Next.isPlain())
      return Jobs[Next.JobIndex];
    return {.Asked = {.Value = Next.Address},
            .In = PlainTarget,
            .First = Next.First,
            .Count = 1,
            .HasAddress = true};
  }

  /// In the order of the requests.
  std::vector<Queued> Queue;
  const Target *PlainTarget = nullptr;
  std::vector<Job> Jobs;

  AddressBatch Addresses;
  std::vector<Variable> Variables;
  std::vector<std::vector<dwarf::Local>> Locals;
};

} // namespace llperf::requests
