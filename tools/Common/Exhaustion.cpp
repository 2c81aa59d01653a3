#include "Common/Exhaustion.h"

#include "llvm/Support/ErrorHandling.h"

#include <atomic>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>
#include <unistd.h>

namespace llperf {

// The runtime's handlers take no argument.
static std::function<void(const char *)> TheEnd;
static std::terminate_handler UsualTerminate = nullptr;
static pid_t Owner = 0;
static std::atomic_flag IsEnding;

static void end(const char *Cause) {
  // The output belongs to the parent, which copes with a child that fails.
  if (::getpid() != Owner)
    std::_Exit(EXIT_FAILURE);
  while (IsEnding.test_and_set())
    ::pause();
  TheEnd(Cause);
}

static void onNoMemory() {
  end("out of memory; free some, or raise the limit (`ulimit -v`)");
}

static void onTerminate() {
  try {
    if (const std::exception_ptr Thrown = std::current_exception())
      std::rethrow_exception(Thrown);
  } catch (const std::bad_alloc &) {
    onNoMemory();
  } catch (const std::system_error &Failure) {
    if (Failure.code() == std::errc::resource_unavailable_try_again)
      end("cannot start a thread, for lack of memory or of processes; try a "
          "smaller -j, or raise the limit (`ulimit -v`, `ulimit -u`)");
  } catch (...) {
    UsualTerminate();
  }
  UsualTerminate();
}

void handleExhaustion(std::function<void(const char *)> End) {
  TheEnd = std::move(End);
  Owner = ::getpid();
  std::set_new_handler(onNoMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { onNoMemory(); });
  UsualTerminate = std::set_terminate(onTerminate);
}

} // namespace llperf
