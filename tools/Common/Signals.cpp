#include "Common/Signals.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <unistd.h>

namespace llperf {

// A signal handler has no other way to reach anything.
static SignalListener *TheListener = nullptr;
static std::atomic_flag WasInterrupted, HasFaulted;
static std::atomic<bool> IsReadingPipedInput = false;

static void die(int Signal) {
  TheListener->onFatalSignal();
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

void setReadingPipedInput(bool IsReading) { IsReadingPipedInput = IsReading; }

static void onInterrupt(int Signal) {
  int SavedErrno = errno;
  if (!WasInterrupted.test_and_set() && IsReadingPipedInput)
    TheListener->onInputInterrupted();
  else
    die(Signal);
  errno = SavedErrno;
}

/// Empty when no file is mapped there.
static std::string fileMappedAt(const void *Pointer) {
  auto Address = reinterpret_cast<uintptr_t>(Pointer);
  auto Maps = llvm::MemoryBuffer::getFileAsStream("/proc/self/maps");
  for (llvm::StringRef Line :
       llvm::split(Maps ? (*Maps)->getBuffer() : "", '\n')) {
    uint64_t Start = 0, End = 0;
    if (!Line.consumeInteger(16, Start) && Line.consume_front("-") &&
        !Line.consumeInteger(16, End) && Start <= Address && Address < End)
      return Line.substr(Line.find('/')).str();
  }
  return "";
}

static void onBusError(int Signal, siginfo_t *Fault, void *) {
  // Several threads may be reading the file. The first one speaks.
  while (HasFaulted.test_and_set())
    ::pause();
  if (Fault->si_code == BUS_ADRERR)
    if (std::string Path = fileMappedAt(Fault->si_addr); !Path.empty())
      TheListener->onFileCutShort(Path);
  die(Signal);
}

void handleSignals(SignalListener &Listener) {
  TheListener = &Listener;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  struct sigaction Action = {}, Old = {};
  Action.sa_flags = SA_RESTART;
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    // All others end a process that does not handle them.
    if (llvm::is_contained(
            {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH},
            Signal))
      continue;
    Action.sa_handler = Signal == SIGINT ? onInterrupt : die;
    if (::sigaction(Signal, nullptr, &Old) == 0 && Old.sa_handler == SIG_DFL)
      ::sigaction(Signal, &Action, nullptr);
  }
  Action.sa_flags = SA_SIGINFO;
  Action.sa_sigaction = onBusError;
  ::sigaction(SIGBUS, &Action, nullptr);
}

} // namespace llperf
