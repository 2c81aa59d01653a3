#include "Common/Pager.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Program.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace llperf {

int Pager::start() {
  const char *Chosen = std::getenv("PAGER");
  const llvm::StringRef Command =
      llvm::StringRef(Chosen ? Chosen : "less -FRX").trim();
  // A pager that is not installed would swallow the text.
  const llvm::StringRef Program = Command.split(' ').first;
  const bool IsPlain =
      Program.find_first_of("\"'$=~(") == llvm::StringRef::npos;
  if (Command.empty() || Command == "cat")
    return -1;
  if (const auto Path = llvm::sys::findProgramByName(Program);
      IsPlain && (!Path || ::access(Path->c_str(), X_OK) != 0))
    return -1;
  std::array<int, 2> Ends{};
  if (::pipe2(Ends.data(), O_CLOEXEC) != 0)
    return -1;

  // As with git, a plain `less` shows colours too.
  std::string Script =
      "trap : INT; : \"${LESS=FRX}\"; export LESS; " + Command.str();
  std::string Shell = "/bin/sh", Flag = "-c";
  const std::array<char *, 4> Words{Shell.data(), Flag.data(), Script.data(),
                                    nullptr};
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Ends[0], STDIN_FILENO);
  pid_t Started = 0;
  const int Failure = ::posix_spawn(&Started, Shell.c_str(), &Actions, nullptr,
                                    Words.data(), environ);
  posix_spawn_file_actions_destroy(&Actions);
  ::close(Ends[0]);
  if (Failure != 0) {
    ::close(Ends[1]);
    return -1;
  }
  // Ctrl-C is the pager's now. Once that ends, a write fails and we end too.
  std::signal(SIGINT, SIG_IGN);
  Pipe = Ends[1];
  Child = Started;
  return Pipe;
}

void Pager::finish() {
  if (const pid_t Running = Child.exchange(0)) {
    ::close(Pipe);
    llvm::sys::RetryAfterSignal(-1, ::waitpid, Running, nullptr, 0);
  }
}

} // namespace llperf
