#include "Tracepoints/Isolation.h"

#include "Support/ByteCursor.h"

#include "llvm/Support/Errno.h"

#include <array>
#include <atomic>
#include <csignal>
#include <set>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace llperf {
namespace {

using Job = llvm::function_ref<std::string(size_t)>;
using Results = std::vector<std::optional<std::string>>;

/// Where a child leaves its results, each after its size. It is shared memory,
/// so what was finished outlives a crash.
struct Outbox {
  std::atomic<size_t> Finished;
  /// Whether the child stopped of its own accord.
  std::atomic<bool> Sound;
  std::array<uint8_t, 32 * LongestIsolatedResult> Contents;
};

void leaveParentAlone() {
  for (int Signal = 1; Signal < NSIG; ++Signal)
    std::signal(Signal, SIG_DFL);
  // The parent decides what Ctrl-C means.
  std::signal(SIGINT, SIG_IGN);
  sigset_t None;
  ::sigemptyset(&None);
  ::sigprocmask(SIG_SETMASK, &None, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_DUMPABLE, 0);
  ::close(STDOUT_FILENO);
  ::close(STDERR_FILENO);
}

[[noreturn]] void serve(size_t First, size_t End, Job Run, Outbox &Box) {
  constexpr size_t JobsInASecond = 64;
  leaveParentAlone();
  size_t Used = 0;
  for (size_t Next = First;
       Next < End && Box.Contents.size() - Used > 2 * LongestIsolatedResult;
       ++Next) {
    if ((Next - First) % JobsInASecond == 0) {
      const itimerval OneSecond{.it_value = {.tv_sec = 1}};
      ::setitimer(ITIMER_PROF, &OneSecond, nullptr);
    }
    const std::string Result = Run(Next);
    const size_t Size = Result.size();
    if (Size > LongestIsolatedResult)
      ::_exit(1);
    std::memcpy(&Box.Contents[Used], &Size, sizeof(Size));
    std::copy_n(Result.data(), Size, &Box.Contents[Used + sizeof(Size)]);
    Used += sizeof(Size) + Size;
    ++Box.Finished;
  }
  Box.Sound = true;
  ::_exit(0);
}

/// Moves Next past the jobs that one child finished. False if it then failed.
bool runChild(size_t &Next, size_t End, Job Run, Results &Into) {
  void *Memory = ::mmap(nullptr, sizeof(Outbox), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Memory == MAP_FAILED)
    return false;
  const std::unique_ptr<Outbox, void (*)(Outbox *)> Box(
      static_cast<Outbox *>(Memory),
      [](Outbox *Mapped) { ::munmap(Mapped, sizeof(Outbox)); });
  const pid_t Child = ::fork();
  if (Child == 0)
    serve(Next, End, Run, *Box);
  if (Child > 0)
    llvm::sys::RetryAfterSignal(-1, ::waitpid, Child, nullptr, 0);

  ByteCursor Rest(Box->Contents, ByteOrder());
  for (size_t Left = Box->Finished; Left != 0 && Next < End; --Left)
    Into[Next++] = Rest.take(Rest.read<size_t>());
  return Box->Sound && Box->Finished != 0;
}

} // namespace

Results runIsolated(std::span<const uint32_t> Groups, Workers Processes,
                    Job Run) {
  constexpr size_t JobsWorthAProcess = 2000;
  // Each failure may have taken a second.
  constexpr size_t MostFailures = 8;
  const size_t Count = Groups.size();
  const size_t Parts = Processes.atMost(Count / JobsWorthAProcess).count();
  Results All(Count);
  std::vector<std::set<uint32_t>> Failed(Parts);
  parallelFor(Processes, Parts, [&](size_t Part, unsigned) {
    const size_t End = Count * (Part + 1) / Parts;
    for (size_t Next = Count * Part / Parts;
         Next < End && Failed[Part].size() < MostFailures;) {
      if (runChild(Next, End, Run, All) || Next == End)
        continue;
      Failed[Part].insert(Groups[Next]);
      while (Next < End && Failed[Part].contains(Groups[Next]))
        ++Next;
    }
  });
  for (const std::set<uint32_t> &Lost : Failed)
    for (size_t Row = 0; Row < Count && !Lost.empty(); ++Row)
      if (Lost.contains(Groups[Row]))
        All[Row].reset();
  return All;
}

} // namespace llperf
