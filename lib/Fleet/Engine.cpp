// The script and the engine's complaints are kept in memory files, and its rows
// come through a pipe. So nothing is left behind, however either process ends.
#include "Fleet/Engine.h"

#include "Profile/ZstdText.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::StringRef;

namespace llperf::fleet {
namespace {

/// A path that opens one of our descriptors, from any process of this user.
std::string pathOf(const Descriptor &File) {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(*File);
}

std::string textOf(const llvm::Twine &Path) {
  const auto File = llvm::MemoryBuffer::getFileAsStream(Path);
  return File ? (*File)->getBuffer().str() : "";
}

/// What an engine said of its failure, without its logging and Java's stack
/// traces.
std::string essenceOf(StringRef Complaints) {
  constexpr size_t MostLines = 12, LongestLine = 600;
  std::vector<StringRef> Kept;
  StringRef Previous;
  for (const StringRef Line : contentLines(Complaints))
    // An exception that follows a warning is part of it.
    if (const bool IsLogged =
            std::exchange(Previous, Line).contains(" WARN ") &&
            Line.starts_with("java.");
        !IsLogged &&
        llvm::none_of(
            std::array{"at ", "... ", "WARNING: ", "Setting default log",
                       "To adjust logging", "Using Spark's", "Spark master:",
                       "Spark Web UI", "Time taken", "-- Loading resources"},
            [&](const char *Noise) { return Line.starts_with(Noise); }) &&
        !Line.contains(" WARN ") && !Line.contains(" INFO ") &&
        Kept.size() < MostLines)
      Kept.push_back(Line.take_front(LongestLine));
  return llvm::join(Kept, "\n");
}

/// Does not return in the child, which dies with us.
pid_t start(const std::vector<std::string> &Words,
            const std::vector<std::string> &Settings,
            std::array<int, 3> Standard) {
  const auto Pointers = [](const std::vector<std::string> &Texts) {
    std::vector<char *> List;
    List.reserve(Texts.size() + 1);
    for (const std::string &Text : Texts)
      List.push_back(const_cast<char *>(Text.c_str()));
    List.push_back(nullptr);
    return List;
  };
  const std::vector<char *> Arguments = Pointers(Words),
                            Environment = Pointers(Settings);
  const pid_t Child = ::fork();
  if (Child != 0)
    return Child;
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  std::signal(SIGPIPE, SIG_DFL);
  for (const auto [Number, From] : llvm::enumerate(Standard))
    ::dup2(From, int(Number));
  ::execve(Arguments[0], Arguments.data(), Environment.data());
  ::_exit(127);
}

/// True if the last row came.
llvm::Expected<bool>
readRows(int Pipe, llvm::function_ref<llvm::Error(std::string_view)> Take) {
  LineSource Lines(
      [Pipe](std::span<uint8_t> Into) {
        return llvm::sys::fs::readNativeFile(
            Pipe, {reinterpret_cast<char *>(Into.data()), Into.size()});
      },
      /*Compressed=*/false);
  for (bool HasEnded = false;;) {
    llvm::Expected<std::optional<std::string_view>> Line = Lines.next();
    if (!Line)
      return Line.takeError();
    if (!*Line)
      return HasEnded;
    if (**Line == R"({"row_of":"end"})")
      HasEnded = true;
    else if ((*Line)->starts_with(R"({"row_of":)") && !Lines.lacksLineFeed())
      if (llvm::Error Failure = Take(**Line))
        return Failure;
  }
}

} // namespace

llvm::Expected<Engine> Engine::find(EngineKind Kind) {
  const bool IsSpark = Kind == EngineKind::Spark;
  const char *Name = IsSpark ? "spark-sql" : "duckdb";
  if (const auto Found = llvm::sys::findProgramByName(Name))
    return Engine(Kind, *Found);
  return makeError(llvm::Twine(Name) +
                   " is not on PATH; get it with `micromamba "
                   "create -p ~/engines -c conda-forge " +
                   (IsSpark ? "pyspark openjdk=17" : "duckdb-cli") +
                   "`, and add ~/engines/bin to PATH");
}

bool Engine::runsLocally() const {
  llvm::SmallString<256> Home(StringRef(std::getenv("SPARK_HOME")));
  if (Home.empty() && !llvm::sys::fs::real_path(Program, Home))
    Home.resize(llvm::sys::path::parent_path(llvm::sys::path::parent_path(Home))
                    .size());
  const char *Named = std::getenv("SPARK_CONF_DIR");
  const std::string Folder = Named ? Named : (Home + "/conf").str();
  const std::string Defaults = textOf(Folder + "/spark-defaults.conf") + "\n" +
                               textOf(Folder + "/spark-env.sh");
  StringRef Master = std::getenv("MASTER");
  for (StringRef Line : contentLines(Defaults))
    if (Line.consume_front("spark.master") ||
        Line.consume_front("export MASTER=") || Line.consume_front("MASTER="))
      Master = Line.ltrim(" \t=:'\"");
  return Master.empty() || Master.starts_with("local");
}

std::vector<std::string> Engine::command(const std::string &ScriptPath) const {
  // The user's own .duckdbrc could change how rows are printed.
  if (Kind == EngineKind::DuckDb)
    return {Program, "-init",     "/dev/null", "-batch",
            "-bail", "-noheader", "-list"};
  // With Hive's catalogue, it would leave a database in the current folder.
  std::vector<std::string> Words{
      Program,    "-S",     "-f",
      ScriptPath, "--conf", "spark.sql.catalogImplementation=in-memory"};
  if (runsLocally())
    for (const char *Setting :
         {"spark.ui.enabled=false", "spark.driver.host=127.0.0.1",
          "spark.sql.shuffle.partitions=4"})
      Words.insert(Words.end(), {"--conf", Setting});
  return Words;
}

llvm::Error
Engine::run(const std::string &Script,
            llvm::function_ref<llvm::Error(std::string_view)> Take) const {
  const Descriptor Input = own(::memfd_create("script", MFD_CLOEXEC));
  const Descriptor Complaints = own(::memfd_create("complaints", MFD_CLOEXEC));
  std::array<int, 2> Pipe{-1, -1};
  const bool IsReady = *Complaints >= 0 &&
                       ::pipe2(Pipe.data(), O_CLOEXEC) == 0 &&
                       ::pwrite(*Input, Script.data(), Script.size(), 0) ==
                           ssize_t(Script.size());
  const Descriptor Rows = own(Pipe[0]);
  Descriptor ItsEnd = own(Pipe[1]);
  // With room to print, the engine goes on to its next statement.
  ::fcntl(*Rows, F_SETPIPE_SZ, 1 << 20);
  // The store's times are in UTC, so now() in a user's condition must be too.
  std::vector<std::string> Settings{"TZ=UTC"};
  for (char **Setting = environ; *Setting; ++Setting)
    if (!StringRef(*Setting).starts_with("TZ="))
      Settings.emplace_back(*Setting);
  if (Kind == EngineKind::Spark && runsLocally() &&
      !std::getenv("SPARK_LOCAL_IP"))
    Settings.emplace_back("SPARK_LOCAL_IP=127.0.0.1");
  const pid_t Child = IsReady ? start(command(pathOf(Input)), Settings,
                                      {*Input, *ItsEnd, *Complaints})
                              : -1;
  if (Child < 0)
    return makeError("cannot run " + Program + ": " +
                     llvm::errnoAsErrorCode().message());
  ItsEnd.reset();

  llvm::Expected<bool> HasEnded = readRows(*Rows, Take);
  if (!HasEnded)
    ::kill(Child, SIGTERM);
  int Status = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, Child, &Status, 0);
  if (!HasEnded || (*HasEnded && Status == 0))
    return HasEnded.takeError();
  const std::string Said = essenceOf(textOf(pathOf(Complaints)));
  return makeError(Program +
                   (WIFSIGNALED(Status) ? " was killed by signal " +
                                              std::to_string(WTERMSIG(Status))
                    : Status != 0 ? " failed with status " +
                                        std::to_string(WEXITSTATUS(Status))
                                  : " stopped before the end of its script") +
                   (Said.empty() ? "" : ":\n" + Said));
}

llvm::Expected<std::string> plainPathTo(const std::string &Folder,
                                        Descriptor &Alias) {
  llvm::SmallString<256> Real;
  if (const std::error_code Cause = llvm::sys::fs::real_path(Folder, Real))
    return makeError(Folder + ": " + Cause.message());
  if (llvm::all_of(Real, [](char Byte) {
        return llvm::isAlnum(Byte) || StringRef("/._-+@ ").contains(Byte);
      }))
    return Real.str().str();
  Alias = own(::open(Real.c_str(), O_PATH | O_CLOEXEC));
  return pathOf(Alias);
}

} // namespace llperf::fleet
