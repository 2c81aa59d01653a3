#include "Ingest/ObjectPoll.h"

#include <algorithm>

namespace llperf {

void ObjectPoll::ask(const Chunk &Records) {
  constexpr size_t EveryNth = 128;
  for (size_t Index = 0; Index < Records.Starts.size(); Index += EveryNth) {
    const Record From = Record::at(&Records.Data[Records.Starts[Index]], Order);
    SampleHead Sample;
    if (From.Type != RecordType::Sample || !Decoder.decodeHead(From, Sample))
      continue;
    ++Asked;
    const Moment Then = Processes.at(Sample.Pid, Sample.Tid, Sample.Time);
    if (const Mapping *Found = Processes.spaces().find(Then.User, Sample.Ip))
      ++Votes[Found->Object];
  }
}

ObjectId ObjectPoll::leader() const {
  const auto Most = std::ranges::max_element(
      Votes, {}, [](const auto &Tally) { return Tally.second; });
  return Most == Votes.end() ? ObjectId() : Most->first;
}

} // namespace llperf
