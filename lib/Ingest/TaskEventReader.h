// Turns records into task events. The meanings of the scheduler's fields are
// those of the kernel's include/trace/events/sched.h.
#pragma once

#include "Ingest/CodeCatalog.h"
#include "Ingest/WaitSources.h"
#include "PerfData/SampleDecoder.h"

namespace llperf {

/// For one thread.
class TaskEventReader {
public:
  TaskEventReader(const Header &Head, std::span<const TraceFormat> Formats,
                  const SampleDecoder &Decoder, const WaitSources &Sources,
                  const Query &Wanted, CodeCatalog &Code);

  /// Of any record but a sample. The history counts the damaged ones.
  void read(const Record &From, std::vector<TaskEvent> &Into) const;

  bool uses(uint32_t Event) const {
    return Sources.Roles[Event] != WaitSources::Role::None;
  }
  /// Of a sample that it uses: adds its own event, and then perhaps another.
  /// False if it is damaged.
  bool read(const SampleHead &Sample, const SampleTail &Tail,
            std::vector<TaskEvent> &Into);
  /// Whether that sample's own event takes its stack.
  bool wantsStack(uint32_t Event) const;

private:
  struct Fields {
    const FieldLayout *Flags, *Self, *Pid, *PreviousPid, *PreviousState,
        *NextPid;
  };
  /// What a kernel function says of the chain that it is in.
  enum class Clue : uint8_t {
    Nameless,
    None,
    Futex,
    Timer,
    Child,
    Send,
    Interrupt
  };

  bool readSwitch(const Fields &Known, Bytes Raw, TaskEvent Own,
                  std::vector<TaskEvent> &Into) const;
  TaskEvent::Kind kindOfWake(uint64_t Flags, Words Chain);
  /// The innermost.
  Clue clueIn(Words Chain);

  const Header &Head;
  const SampleDecoder &Decoder;
  const WaitSources &Sources;
  CodeCatalog &Code;
  bool WantsWakers, WantsWaitStacks;
  /// By event.
  std::vector<Fields> Layouts;
  absl::flat_hash_map<uint64_t, Clue> Clues;
};

} // namespace llperf
