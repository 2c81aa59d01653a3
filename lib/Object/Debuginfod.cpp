#include "Object/Debuginfod.h"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <system_error>
#include <unistd.h>

namespace llperf {

/// The library's functions are declared here, so that building needs neither
/// it nor its header.
using Handle = struct OpaqueClient *;
/// With a size of zero, the id is in hexadecimal.
using FindFile = int(Handle, const char *Id, int IdSize, char **Found);
using FindSource = int(Handle, const char *Id, int IdSize, const char *Source,
                       char **Found);

Debuginfod::~Debuginfod() {
  if (Connection)
    Library.function<void(Handle)>("debuginfod_end")(Connection);
}

llvm::Error Debuginfod::connect() {
  if (llvm::Error Failure =
          SharedLibrary::load("libdebuginfod.so.1", "libdebuginfod1")
              .moveInto(Library))
    return Failure;
  Connection = Library.function<Handle()>("debuginfod_begin")();
  return Connection ? llvm::Error::success()
                    : makeError("its client cannot start; try again");
}

template <typename Type, typename... Extra>
llvm::Expected<std::string>
Debuginfod::fetch(const char *Name, const BuildId &Id, Extra... Arguments) {
  std::string Servers =
      llvm::StringRef(std::getenv("DEBUGINFOD_URLS")).trim().str();
  if (Servers.empty() || Id.empty())
    return "";
  std::scoped_lock Guard(Lock);
  if (!Connection && Outage.empty())
    if (llvm::Error Failure = connect())
      Outage = "DEBUGINFOD_URLS is set, but " +
               llvm::toString(std::move(Failure)) + ", or pass --no-debuginfod";
  if (!Outage.empty())
    return makeError(Outage);

  auto Start = std::chrono::steady_clock::now();
  char *Found = nullptr;
  int Result = Library.function<Type>(Name)(Connection, Id.hex().c_str(), 0,
                                            Arguments..., &Found);
  std::unique_ptr<char, void (*)(void *)> Owner(Found, std::free);
  if (Result >= 0) {
    ::close(Result);
    return Found;
  }
  // EFBIG comes of the user's own DEBUGINFOD_MAXSIZE.
  if (Result == -ENOENT || Result == -EFBIG)
    return "";
  std::string Message = "cannot download from " + Servers + ": " +
                        std::generic_category().message(-Result) +
                        "; check DEBUGINFOD_URLS and DEBUGINFOD_TIMEOUT, or "
                        "pass --no-debuginfod";
  // A silent server would cost its time-out for every file. After a prompt
  // refusal it is worth going on, since the client's cache still answers.
  if (std::chrono::steady_clock::now() - Start >= std::chrono::seconds(1))
    Outage = Message;
  return makeError(Message);
}

llvm::Expected<std::string> Debuginfod::fetchDebugInfo(const BuildId &Id) {
  return fetch<FindFile>("debuginfod_find_debuginfo", Id);
}

llvm::Expected<std::string> Debuginfod::fetchExecutable(const BuildId &Id) {
  return fetch<FindFile>("debuginfod_find_executable", Id);
}

llvm::Expected<std::string> Debuginfod::fetchSource(const BuildId &Id,
                                                    const std::string &Path) {
  if (!Path.starts_with('/'))
    return "";
  return fetch<FindSource>("debuginfod_find_source", Id, Path.c_str());
}

} // namespace llperf
