// Counted samples, in tables that refer to each other by id. Ingest fills in
// the counts, Symbolize the names, and every view reads only this.
//
// The order of samples, contexts, accesses and payloads depends on how threads
// shared the work, so views break ties by content, never by id.
#pragma once

#include "Profile/FunctionCode.h"
#include "Profile/MappedObject.h"
#include "Profile/Payload.h"
#include "Profile/RecordingInfo.h"
#include "Profile/Stack.h"
#include "Support/Address.h"
#include "Support/Id.h"

#include <tuple>

namespace llperf {

/// A thread under one name. One that is renamed has an entry for each name.
struct Thread {
  int32_t Pid = -1, Tid = -1;
  std::string Comm;
  /// The last name of this thread and of its process, which perf shows beside
  /// a thread's or process's number.
  std::string LastComm, ProcessComm;
  /// On the recording's clock. Zero for one that was not recorded.
  uint64_t ForkedAt = 0, ExitedAt = 0;
};
using ThreadId = Id<Thread>;

/// A range of a binary's code with one name.
struct Symbol {
  /// One of the objects that are that binary.
  ObjectId Object;
  /// Not demangled. For stripped code, such as `libfoo.so+0x1a20`.
  std::string Name;
  LinkAddress Start;
  uint64_t Size = 0;
  /// Nothing until it is loaded. A function and its `.cold` part share one.
  CodeId Code;
};
using SymbolId = Id<Symbol>;

/// A source position, and the function (inlined or not) that holds it.
struct Frame {
  /// Mangled where a linkage name is known, else qualified by its scopes.
  StringId Function;
  StringId File;
  uint32_t Line = 0, Column = 0;
};

/// Why a location has no name.
enum class Unresolved : uint8_t {
  No,
  NoMapping,
  /// The mapping has no file, and the recording no name for it.
  NoFile,
  FileNotFound,
  /// Every file found has another build id, or none.
  FileReplaced,
  FileUnreadable,
  /// Its Symbol, if it has one, is a function's range with a made-up name.
  Stripped,
  OutsideSegments,
  BetweenSymbols,
  KernelAddressesHidden,
  NoJitSymbol,
};

/// The values are those of PERF_RECORD_MISC_CPUMODE_MASK.
enum class CpuMode : uint8_t {
  Unknown,
  Kernel,
  User,
  Hypervisor,
  GuestKernel,
  GuestUser,
};

/// A distinct place in an object. The table is sorted by object, then position.
struct Location {
  ObjectId Object;
  CpuMode Mode = CpuMode::Unknown;
  /// Such an address is looked up one byte earlier, inside the call.
  bool IsReturnAddress = false;
  /// Whether it was read or written, not run.
  bool IsData = false;
  Unresolved Reason = Unresolved::No;
  /// Whether its name may be wrong: its file looks changed, the kernel's place
  /// was guessed, or a JIT used the address for other code too.
  bool IsDoubtful = false;
  /// In a File or Vdso object the file offset or, for data, which need not be
  /// in the file, the link address. Elsewhere the runtime address, in
  /// a kernel or module as if that lay at its object's ReferenceAddress.
  uint64_t Position = 0;
  /// In a Jit object with a jitdump, where addresses are reused: a moment at
  /// which this code was there. Else zero.
  uint64_t Time = 0;
  /// Zero unless the query asked for a listing as recorded.
  RuntimeAddress RanAt;

  /// What Position is in the object's file; Position itself if there is none.
  LinkAddress Address;
  SymbolId Function;
  /// A run of Profile::Frames, innermost first; all but the last are inlined.
  /// Empty where there is no debug information.
  uint32_t FirstFrame = 0, FrameCount = 0;

  /// Merged profiles can name one place in two ways, and keep both.
  auto identity() const {
    return std::tie(Object, Position, Time, RanAt, IsReturnAddress, IsData,
                    Mode, Address, Reason, Function, FirstFrame, FrameCount,
                    IsDoubtful);
  }
  bool operator==(const Location &) const = default;
  template <typename H> friend H AbslHashValue(H State, const Location &L) {
    return H::combine(std::move(State),
                      L.Position ^ (L.Time ^ L.RanAt.Value) << 20,
                      uint64_t(L.Object.Index) << 1 | L.IsReturnAddress);
  }
};
using LocationId = Id<Location>;

/// Whether Where has a true name, not one made up for stripped code.
inline bool isNamed(const Location &Where) {
  return Where.Function && Where.Reason == Unresolved::No;
}

/// Whether Where's link address is known, as it is once a file gave its layout.
inline bool hasAddress(const Location &Where) {
  return Where.Reason == Unresolved::No ||
         Where.Reason == Unresolved::Stripped ||
         Where.Reason == Unresolved::BetweenSymbols;
}

/// Whether a stack is whole and, if not, why. What cut it short lies in the
/// object of its outermost frame, except for MissingCaller.
enum class StackEnd : uint8_t {
  Whole,
  /// The copy of the stack ran out. Views put it under a `[truncated]` root.
  StackCopyTooSmall,
  /// The kernel's limit on a chain's length, or --max-stack.
  DepthLimit,
  /// A frame-pointer chain led outside every executable mapping.
  JunkFramePointer,
  /// The innermost user function had set up no frame, which hides its caller.
  MissingCaller,
  /// The outermost frame's binary was not found.
  NoBinary,
  /// It has no call-frame rules, or they led nowhere.
  NoUnwindRules,
  /// The user half of the chain was deferred and never came.
  UserChainLost,
  /// The hardware's branch stack was full.
  BranchStackFull,
};

enum class Prediction : uint8_t { Unknown, Predicted, Mispredicted };

enum class TaskState : uint8_t {
  Running,
  /// It was preempted or has been woken, and waits for a CPU.
  Runnable,
  Sleeping,
  /// Uninterruptible sleep, which is mostly for a disk.
  Disk,
  /// Records are missing.
  Unknown,
};

constexpr std::array TaskStateNames = {"running", "runnable", "sleeping",
                                       "disk", "unknown"};

/// What ended a sleep.
enum class WakeCause : uint8_t {
  /// It is no sleep.
  None,
  Thread,
  /// No wake-up was recorded, but a thread exited just before.
  Exit,
  Interrupt,
  /// A thread that was not recorded.
  Outside,
  /// No recorded thread did: one of the last two.
  Unseen,
  /// It did not end, or wake-ups were not recorded.
  Unknown,
};

/// The memory that a sample touched. A member that the query did not ask for
/// keeps its default.
struct DataAccess {
  /// What was mapped there.
  ObjectId Mapping;
  /// Nothing unless the address lies in the memory of a loaded binary.
  LocationId Variable;
  /// Where nothing was mapped, it is kept whole in place of Variable.
  RuntimeAddress Address;
  /// A perf_mem_data_src: the level that answered, and so on.
  uint64_t Source = 0;
  /// The sample's weight: usually in cycles.
  uint64_t Latency = 0;
  bool InKernel = false;

  bool operator==(const DataAccess &) const = default;
  template <typename H> friend H AbslHashValue(H State, const DataAccess &A) {
    return H::combine(std::move(State), A.Mapping, A.Variable, A.Address,
                      A.Source, A.Latency);
  }
};
using AccessId = Id<DataAccess>;

/// Hardware gives stores no latency, so as in perf they weigh one.
inline uint64_t weightOfLatency(uint64_t Latency) {
  return Latency == 0 ? 1 : Latency;
}

/// All that tells samples apart, but for their code. Dimensions.h lists its
/// members; one that the query did not ask for keeps its default.
struct SampleContext {
  EventId Event;
  ThreadId Thread;
  /// Nothing where a merged profile does not say.
  InputId Input;
  /// The source of a branch. The sample's own location is its target.
  LocationId BranchFrom;
  /// The source of the next branch: the code from the target to there ran
  /// straight through. Nothing for a sample's newest branch.
  LocationId RunEnd;
  StringId Cgroup;
  PayloadId Payload;
  AccessId Access;
  /// Where Woken is Thread or Exit.
  ThreadId Waker;
  int32_t Cpu = -1;
  StackEnd End = StackEnd::Whole;
  Prediction Branch = Prediction::Unknown;
  TaskState State = TaskState::Running;
  WakeCause Woken = WakeCause::None;
  /// How many threads were running. Zero for a wait.
  uint16_t Parallelism = 0;
  /// The start of the time slot.
  uint64_t Time = 0;

  bool operator==(const SampleContext &) const = default;
};
using ContextId = Id<SampleContext>;

struct Weight {
  uint64_t Samples = 0, Period = 0;

  Weight &operator+=(const Weight &Other) {
    Samples += Other.Samples;
    Period += Other.Period;
    return *this;
  }
  Weight operator-(const Weight &Part) const {
    return {Samples - Part.Samples, Period - Part.Period};
  }
};

/// Equal samples. Each thread that counted some of them may have left a row.
struct SampleCount {
  ContextId Context;
  LocationId Where;
  /// Innermost first.
  Stack<LocationId> Callers;
  Weight Cost;
};

/// One sample, for views that list them. With a measure it is a span of time,
/// which begins at Time. If its branches are listed too, they come just before
/// it, newest first.
struct ListedSample {
  /// A branch's Period holds its place above these bits, and the flags of its
  /// perf_branch_entry in them.
  static constexpr unsigned BranchFlagBits = 40;

  uint64_t Time = 0, Period = 0;
  /// The row of Profile::Samples that it was counted in.
  uint32_t Row = 0;
  /// The low bits of its record's number, which orders samples of one time.
  uint32_t Number = 0;
};

/// A record other than a sample, for views that list them.
struct ListedRecord {
  uint64_t Time = 0;
  /// An index of Profile::RecordLooks.
  uint32_t Look = 0;
  uint32_t Number = 0;
};
struct RecordLook {
  Thread Task;
  int32_t Cpu = -1;
  std::string Text;
};

struct Profile {
  Table<RecordingInfo> Inputs;
  Table<Event> Events;
  Table<Thread> Threads;
  Table<MappedObject> Objects;
  Table<Location> Locations;
  /// Each has samples.
  Table<SampleContext> Contexts;
  std::vector<SampleCount> Samples;
  /// Holds the samples' callers, if the query asked for them.
  StackStore<LocationId> Stacks;
  bool HasStacks = false;
  /// In time order. Empty unless the query asked for it.
  std::vector<ListedSample> Listing;
  /// By the Number of a listed span of latency, which outlasts its period.
  std::vector<uint64_t> SpanLengths;
  /// In time order too.
  std::vector<ListedRecord> Records;
  std::vector<RecordLook> RecordLooks;
  Table<DataAccess> Accesses;
  Table<Payload> Payloads;
  Table<FieldValue> FieldValues;

  Table<Symbol> Symbols;
  std::vector<Frame> Frames;
  /// Names of functions, source files and cgroups, each once.
  Table<std::string> Strings;

  Table<FunctionCode> Code;
  Table<SourceFile> Sources;

  /// The table that an Id<T> refers to.
  template <typename T> const Table<T> &table() const {
    return std::get<const Table<T> &>(std::tie(
        Inputs, Events, Threads, Objects, Locations, Contexts, Accesses,
        Payloads, FieldValues, Symbols, Strings, Code, Sources));
  }
  const SampleContext &context(const SampleCount &Sample) const {
    return Contexts[Sample.Context];
  }
  std::span<const Frame> frames(const Location &Where) const {
    return {Frames.data() + Where.FirstFrame, Where.FrameCount};
  }
  /// Nothing if the sample has no field of that name.
  FieldValueId field(PayloadId Of, std::string_view Name) const {
    if (Of)
      for (FieldValueId Value : Payloads[Of].Fields)
        if (FieldValues[Value].Name == Name)
          return Value;
    return {};
  }
  /// Whether the command line of `perf record`, with that of the program, held
  /// the text. Advice must not repeat it.
  bool wasRecordedWith(std::string_view Text) const {
    return std::ranges::any_of(Inputs, [&](const RecordingInfo &Input) {
      return Input.describe("cmdline").find(Text) != std::string_view::npos;
    });
  }
  DataAccess access(const SampleContext &Sample) const {
    return Sample.Access ? Accesses[Sample.Access] : DataAccess();
  }
};

} // namespace llperf
