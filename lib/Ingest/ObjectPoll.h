#ifndef LLPERF_INGEST_OBJECTPOLL_H
#define LLPERF_INGEST_OBJECTPOLL_H

#include "Ingest/History.h"
#include "PerfData/RecordStream.h"
#include "PerfData/SampleDecoder.h"

#include <map>

namespace llperf {

/// Guesses the busiest user object from a few samples, long before all are
/// counted.
class ObjectPoll {
public:
  ObjectPoll(const SampleDecoder &Decoder, ByteOrder Order, History &Processes)
      : Decoder(Decoder), Order(Order), Processes(Processes) {}

  void ask(const Chunk &Records);
  /// Whether enough were asked to get past a program's start.
  bool isTelling() const { return Asked >= 1024; }
  /// Nothing if no sample had an object.
  ObjectId leader() const;

private:
  const SampleDecoder &Decoder;
  ByteOrder Order;
  History &Processes;
  std::map<ObjectId, uint64_t> Votes;
  uint64_t Asked = 0;
};

} // namespace llperf

#endif
