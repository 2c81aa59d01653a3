#include "Common/Signals.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace llperf {

// A signal handler has no other way to reach anything.
static SignalListener *TheListener = nullptr;
static std::atomic_flag WasInterrupted, HasFaulted;

static void die(int Signal) {
  TheListener->onFatalSignal();
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

/// InputFile holds a close-on-exec copy of standard input for just as long as
/// it reads it, and nothing else does.
static bool isReadingPipedRecording() {
  constexpr int LowDescriptors = 256;
  struct stat Input = {}, Other = {};
  if (::fstat(STDIN_FILENO, &Input) != 0 || !S_ISFIFO(Input.st_mode))
    return false;
  for (int Copy = STDERR_FILENO + 1; Copy < LowDescriptors; ++Copy)
    if (::fcntl(Copy, F_GETFD) == FD_CLOEXEC && ::fstat(Copy, &Other) == 0 &&
        Other.st_dev == Input.st_dev && Other.st_ino == Input.st_ino)
      return true;
  return false;
}

static void onInterrupt(int Signal) {
  int SavedErrno = errno;
  if (!WasInterrupted.test_and_set() && isReadingPipedRecording())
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
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGABRT,
                     SIGSEGV, SIGILL, SIGFPE}) {
    Action.sa_handler = Signal == SIGINT ? onInterrupt : die;
    if (::sigaction(Signal, nullptr, &Old) == 0 && Old.sa_handler == SIG_DFL)
      ::sigaction(Signal, &Action, nullptr);
  }
  Action.sa_flags = SA_SIGINFO;
  Action.sa_sigaction = onBusError;
  ::sigaction(SIGBUS, &Action, nullptr);
}

} // namespace llperf
