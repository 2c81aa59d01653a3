#include "Library/Host.h"

#include "Object/GivenFiles.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>

struct llperf_error {
  std::string Message;
};

namespace llperf::library {
namespace {

/// It stands for every error that there is no memory to make.
llperf_error *outOfMemory() {
  static const llperf_error Shared{"out of memory"};
  return const_cast<llperf_error *>(&Shared);
}

/// The core's messages give the cause, and then after a semicolon a remedy,
/// which may be a flag of some tool. A host has no such flags, so a remedy that
/// names one is left out.
std::string withoutFlags(llvm::StringRef Message) {
  const auto NamesFlag = [](llvm::StringRef Clause) {
    return llvm::any_of(llvm::split(Clause, ' '), [](llvm::StringRef Word) {
      Word = Word.ltrim("(`");
      return Word.starts_with("-") && !Word.ltrim('-').empty() &&
             llvm::isAlpha(Word.ltrim('-').front());
    });
  };
  std::string Kept;
  for (const llvm::StringRef Clause : llvm::split(Message, "; "))
    if (Kept.empty())
      Kept = Clause;
    else if (!NamesFlag(Clause))
      Kept.append("; ").append(Clause);
  return Kept;
}

std::vector<std::string> listOf(const char *const *Given) {
  std::vector<std::string> List;
  for (; Given && *Given; ++Given)
    List.emplace_back(*Given);
  return List;
}

} // namespace

llvm::Error copySized(const void *From, void *Into, size_t OurSize) {
  constexpr size_t Largest = 4096;
  if (!From)
    return llvm::Error::success();
  size_t Size = 0;
  std::memcpy(&Size, From, sizeof Size);
  if (Size < sizeof Size || Size > Largest)
    return makeError("a structure's `size` is not set to its size");
  const std::string_view Given(static_cast<const char *>(From), Size);
  if (Given.find_first_not_of('\0', OurSize) != std::string_view::npos)
    return makeError(
        "a structure has members set that libllperf " LLPERF_VERSION
        " does not know; install a newer one");
  Given.copy(static_cast<char *>(Into), OurSize);
  return llvm::Error::success();
}

Host::Host(const llperf_options &Given)
    : Search{.SymFs = textOf(Given.symfs),
             .DebugDirs =
                 Given.debug_dirs ? listOf(Given.debug_dirs) : usualDebugDirs(),
             .Binaries = listOf(Given.binaries),
             .IndexDir = Given.index_dir ? Given.index_dir : usualIndexDir(),
             .Debuginfod = Given.use_debuginfod != 0},
      Demangles(!Given.keep_mangled),
      Run{Diags, Timers, Workers(Pool, availableCores()).atMost(Given.threads)},
      OnWarning(Given.on_warning), Context(Given.context) {
  if (const std::string Home = textOf(std::getenv("HOME")); !Home.empty())
    Search.BuildIdDir = Home + "/.debug";
}

llvm::Error Host::check() const {
  for (const std::string &Path : Search.Binaries)
    if (llvm::Error Failure = GivenFiles::check(Path))
      return Failure;
  return llvm::Error::success();
}

void Host::warn(const std::string &Message) {
  const std::scoped_lock Guard(Lock);
  if (OnWarning && !llvm::is_contained(Pending, Message))
    Pending.push_back(Message);
}

void Host::deliverWarnings() {
  for (const std::string &Message : std::exchange(Pending, {}))
    OnWarning(withoutFlags(Message).c_str(), Context);
}

llperf_error *guarded(llvm::function_ref<llvm::Error()> Work) noexcept {
  try {
    try {
      llvm::Error Failure = Work();
      return Failure ? new llperf_error{withoutFlags(
                           llvm::toString(std::move(Failure)))}
                     : nullptr;
    } catch (const std::system_error &Refused) {
      return new llperf_error{Refused.what()};
    }
  } catch (const std::exception &) {
    return outOfMemory();
  }
}

} // namespace llperf::library

const char *llperf_version() { return LLPERF_VERSION; }

const char *llperf_error_message(const llperf_error *error) {
  return error ? error->Message.c_str() : "";
}

void llperf_error_free(llperf_error *error) {
  if (error != llperf::library::outOfMemory())
    delete error;
}
