// The client takes any HTTP error, such as 503, for "not found", and remembers
// that for ten minutes as an empty file in its cache. Only its log tells such a
// failure from a true miss. debuginfod-client-config(7) describes the cache.
#include "Object/Debuginfod.h"

#include "Object/MappedFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace llperf {
namespace {

/// The library's functions are declared here, so that building needs neither
/// it nor its header.
using Handle = OpaqueClient *;
/// With a size of zero, the id is in hexadecimal.
using FindFile = int(Handle, const char *Id, int IdSize, char **Found);
using FindSource = int(Handle, const char *Id, int IdSize, const char *Source,
                       char **Found);

/// By Debuginfod::Kind: in the names of functions, and of cached files.
constexpr std::array<const char *, 3> KindNames = {"debuginfo", "executable",
                                                   "source"};

std::string environment(const char *Variable) {
  return llvm::StringRef(std::getenv(Variable)).str();
}

std::string servers() {
  return llvm::StringRef(environment("DEBUGINFOD_URLS")).trim().str();
}

std::string cacheFolder(const BuildId &Id) {
  std::string Root = environment("DEBUGINFOD_CACHE_PATH");
  const std::string Home = environment("HOME");
  if (Root.empty() && fs::exists(Home + "/.debuginfod_client_cache"))
    Root = Home + "/.debuginfod_client_cache";
  if (const std::string Caches = environment("XDG_CACHE_HOME"); Root.empty())
    Root = (Caches.empty() ? Home + "/.cache" : Caches) + "/debuginfod_client";
  return Root + "/" + Id.hex();
}

/// Empty if the cache lacks it.
std::string cachedFile(const char *Kind, const BuildId &Id,
                       std::string Source) {
  std::ranges::replace(Source, '/', '#');
  std::string Path =
      cacheFolder(Id) + "/" + Kind + (Source.empty() ? "" : "-") + Source;
  return FileIdentity::of(Path).value_or(FileIdentity()).Size ? Path : "";
}

void forgetMisses(const char *Kind, const BuildId &Id) {
  std::error_code Failure;
  for (fs::directory_iterator Entry(cacheFolder(Id), Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    if (llvm::sys::path::filename(Entry->path()).starts_with(Kind) &&
        FileIdentity::of(Entry->path()).value_or(FileIdentity()).Size == 0)
      ::unlink(Entry->path().c_str());
}

/// What the first server said that did not simply lack the file, if any did.
/// Each answer has a line of `server response CAUSE`, and then of `url N WHY`.
std::string firstFailure(llvm::StringRef Log) {
  llvm::StringRef Before;
  for (const llvm::StringRef Line : llvm::split(Log, '\n')) {
    const llvm::StringRef Cause = std::exchange(Before, Line);
    if (Cause.starts_with("server response ") && Line.starts_with("url ") &&
        !Line.contains("error: 404") && !Cause.contains("file://"))
      return Line.drop_front(4).split(' ').second.str();
  }
  return "";
}

} // namespace

Debuginfod::~Debuginfod() {
  if (Connection)
    Library.function<void(Handle)>("debuginfod_end")(Connection);
  if (Log >= 0)
    ::close(Log);
}

llvm::Error Debuginfod::connect() {
  if (llvm::Error Failure =
          SharedLibrary::load("libdebuginfod.so.1", "libdebuginfod1")
              .moveInto(Library))
    return Failure;
  Connection = Library.function<Handle()>("debuginfod_begin")();
  if (!Connection)
    return makeError("its client cannot start; try again");
  // It came with elfutils 0.183.
  if (auto *const SetLog =
          Library.function<void(Handle, int)>("debuginfod_set_verbose_fd"))
    SetLog(Connection, Log = ::memfd_create("debuginfod", MFD_CLOEXEC));
  return llvm::Error::success();
}

std::string Debuginfod::takeLog() const {
  std::string Text(std::max<off_t>(::lseek(Log, 0, SEEK_CUR), 0), '\0');
  Text.resize(std::max<ssize_t>(::pread(Log, Text.data(), Text.size(), 0), 0));
  ::lseek(Log, 0, SEEK_SET);
  if (OnLog)
    OnLog(Text);
  return Text;
}

llvm::Expected<Debuginfod::Download>
Debuginfod::ask(Kind What, const BuildId &Id, const std::string &Source) {
  const char *Name = KindNames[size_t(What)];
  const std::scoped_lock Guard(Lock);
  if (!Connection && Outage.empty())
    if (llvm::Error Failure = connect())
      Outage = "DEBUGINFOD_URLS is set, but " +
               llvm::toString(std::move(Failure)) +
               "; --no-debuginfod hides this";
  const std::string Cached = cachedFile(Name, Id, Source);
  if (!Outage.empty() && Cached.empty())
    return makeError(Outage);
  if (!Outage.empty())
    return Download{Cached, true};

  const auto Start = std::chrono::steady_clock::now();
  const std::string Function = std::string("debuginfod_find_") + Name;
  char *Found = nullptr;
  const int Result =
      What == Kind::Source
          ? Library.function<FindSource>(Function.c_str())(
                Connection, Id.hex().c_str(), 0, Source.c_str(), &Found)
          : Library.function<FindFile>(Function.c_str())(
                Connection, Id.hex().c_str(), 0, &Found);
  const std::unique_ptr<char, void (*)(void *)> Owner(Found, std::free);
  std::string Cause = firstFailure(takeLog());
  if (Result >= 0) {
    ::close(Result);
    return Download{Found, !Cached.empty()};
  }
  // EFBIG comes of the user's own DEBUGINFOD_MAXSIZE.
  if ((Result == -ENOENT && Cause.empty()) || Result == -EFBIG)
    return Download();
  if (Result == -ENOENT)
    forgetMisses(Name, Id);
  // curl's words for the others vary with the time that they took.
  if (const size_t Status = Cause.find("error: "); Status != std::string::npos)
    Cause = "a server answered with HTTP status " + Cause.substr(Status + 7);
  else if (Result == -ENOENT)
    Cause = "a server could not be reached, or broke off";
  else
    Cause = std::generic_category().message(-Result);
  const std::string Message =
      "cannot download from " + servers() + ": " + Cause +
      "; try again later, check DEBUGINFOD_URLS and DEBUGINFOD_TIMEOUT, or "
      "pass --no-debuginfod";
  // A silent server would cost its time-out for every file.
  if (std::chrono::steady_clock::now() - Start >= std::chrono::seconds(1))
    Outage = Message;
  return makeError(Message);
}

llvm::Error Debuginfod::fetch(Kind What, const BuildId &Id, Taker Take,
                              const std::string &Source) {
  if (servers().empty() || Id.empty() ||
      (What == Kind::Source && !Source.starts_with('/')))
    return llvm::Error::success();
  // An earlier run, or gdb, may have left a bad file in the cache.
  for (bool IsFirst = true;; IsFirst = false) {
    llvm::Expected<Download> Got = ask(What, Id, Source);
    if (!Got || Got->Path.empty())
      return Got.takeError();
    llvm::Error Fault = Take(Got->Path);
    if (!Fault)
      return Fault;
    const std::string Why = llvm::toString(std::move(Fault));
    ::unlink(Got->Path.c_str());
    if (!IsFirst || !Got->WasCached)
      return makeError("what " + servers() + " sent for build id " + Id.hex() +
                       " is not kept: " + Why +
                       "; check DEBUGINFOD_URLS, and whether the network wants "
                       "you to sign in");
  }
}

} // namespace llperf
