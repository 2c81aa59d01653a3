#include "Fleet/Store.h"

#include "Export/Gzip.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "Support/WholeFile.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <ctime>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace llperf::fleet {
namespace {

constexpr const char *VersionFile = "llperf-store.json";
constexpr const char *ReadersLock = ".readers.lock";
constexpr const char *CompactionLock = ".compaction.lock";
constexpr const char *Staging = ".compaction";

llvm::Error failure(const llvm::Twine &What, std::error_code Cause) {
  return makeError("cannot " + What + ": " + Cause.message());
}

std::optional<RowId> profileOf(llvm::StringRef Name) {
  RowId Id = 0;
  return Name.consume_back(Store::AddedEnding) && !Name.getAsInteger(10, Id) &&
                 Name == std::to_string(Id)
             ? std::optional(Id)
             : std::nullopt;
}

std::optional<RowId> compactionOf(llvm::StringRef Name) {
  RowId Id = 0;
  return Name.ends_with(".parquet") && !Name.starts_with('0') &&
                 !Name.consumeInteger(10, Id) && Name.starts_with('-')
             ? std::optional(Id)
             : std::nullopt;
}

/// By when it came here, since a copy may keep the date of its content.
bool isOverADayOld(const fs::path &File) {
  struct stat Status{};
  return ::stat(File.c_str(), &Status) == 0 &&
         Status.st_ctime < std::time(nullptr) - (time_t(24) * 3600);
}

llvm::Error moveInto(const fs::path &From, const fs::path &To) {
  // The only other copy of its rows is about to be removed.
  const Descriptor File = own(::open(From.c_str(), O_RDONLY | O_CLOEXEC));
  std::error_code Cause =
      ::fsync(*File) == 0 ? std::error_code() : llvm::errnoAsErrorCode();
  if (!Cause)
    fs::rename(From, To, Cause);
  return Cause ? failure("write " + To.string(), Cause)
               : llvm::Error::success();
}

} // namespace

llvm::Expected<std::vector<std::string>>
Store::namesIn(const std::string &Folder) const {
  std::vector<std::string> Names;
  std::error_code Cause;
  for (fs::directory_iterator Entry(Path + "/" + Folder, Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    Names.push_back(Entry->path().filename());
  if (Cause && Cause != std::errc::no_such_file_or_directory)
    return failure("read " + Path + "/" + Folder, Cause);
  std::ranges::sort(Names);
  return Names;
}

llvm::Expected<Store> Store::open(const std::string &Path) {
  const std::string Marker = Path + "/" + VersionFile;
  const auto File = llvm::MemoryBuffer::getFile(Marker);
  if (!File)
    return makeError(Path + ": not a store, since " + VersionFile +
                     " cannot be read there: " + File.getError().message() +
                     "; `perf-export --format=tables -o FOLDER` makes one");
  const auto Parsed = llvm::expectedToOptional(
      llvm::json::parse(withoutByteOrderMark((*File)->getBuffer())));
  const llvm::json::Object *Members = Parsed ? Parsed->getAsObject() : nullptr;
  const int64_t Version =
      Members ? Members->getInteger("version").value_or(0) : 0;
  if (Version < 1)
    return makeError(Marker + ": it does not give the store's version");
  if (Version > StoreVersion)
    return makeError(Path + ": a store of version " + llvm::Twine(Version) +
                     ", but this llperf reads up to version " +
                     llvm::Twine(StoreVersion) + "; upgrade llperf");
  return Store(Path);
}

llvm::Expected<Store> Store::create(const std::string &Path) {
  llvm::Expected<std::vector<std::string>> Names = Store(Path).namesIn("");
  if (!Names)
    return Names.takeError();
  // Asked after the listing, since another host may be making it too.
  if (std::error_code IsAbsent; fs::exists(Path + "/" + VersionFile, IsAbsent))
    return open(Path);
  if (llvm::any_of(*Names, [](const std::string &Name) {
        return !Name.starts_with('.') && Name != "lost+found";
      }))
    return makeError(Path +
                     ": it holds other files, and is not a store; name a "
                     "new or empty folder");
  if (llvm::Error Failure = writeWholeFile(
          Path + "/" + VersionFile, R"({"type":"llperf-store","version":)" +
                                        std::to_string(StoreVersion) + "}\n"))
    return Failure;
  // Makes the file, for readers who may not write here.
  Store(Path).holdForReading();
  return Store(Path);
}

llvm::Error Store::add(const ProfileRows &Rows) const {
  for (const StoreTable Table : AllTables) {
    std::string Packed;
    llvm::raw_string_ostream Out(Packed);
    GzipStream(Out) << Rows.Lines[size_t(Table)];
    if (llvm::Error Failure =
            writeWholeFile(addedPath(Table, {Rows.Day}, Rows.Id), Packed))
      return Failure;
  }
  return llvm::Error::success();
}

llvm::Expected<Descriptor> Store::lock(const char *Name, int How) const {
  const std::string File = Path + "/" + Name;
  int Number = ::open(File.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  if (Number < 0 && errno == EACCES && ::access(File.c_str(), F_OK) != 0)
    return failure("make " + File,
                   make_error_code(std::errc::permission_denied));
  if (Number < 0)
    Number = ::open(File.c_str(), O_RDONLY | O_CLOEXEC);
  Descriptor Held = own(Number);
  if (Number < 0 || llvm::sys::RetryAfterSignal(-1, ::flock, Number, How) != 0)
    return failure("lock " + File, llvm::errnoAsErrorCode());
  return Held;
}

// Without the lock, a compaction can at worst make the engine miss a file, and
// fail.
Descriptor Store::holdForReading() const {
  return llvm::expectedToOptional(lock(ReadersLock, LOCK_SH)).value_or(own(-1));
}

llvm::Expected<Day> Store::readDay(const std::string &Date) const {
  Day Found{Date};
  for (const StoreTable Table : llvm::reverse(AllTables)) {
    llvm::Expected<std::vector<std::string>> Names =
        namesIn(folderOf(Table, Found));
    if (!Names)
      return Names.takeError();
    std::set<RowId> Here, Compactions;
    for (const std::string &Name : *Names) {
      if (const std::optional<RowId> Id = profileOf(Name))
        Here.insert(*Id);
      if (const std::optional<RowId> Id = compactionOf(Name))
        Compactions.insert(*Id);
    }
    if (Table == StoreTable::Profiles) {
      Found.Added = Here;
      Found.Compactions = Compactions;
    }
    for (const RowId Id : Found.Compactions)
      if (!Compactions.contains(Id))
        return makeError(
            Path + "/" + folderOf(Table, Found) + ": the files " +
            llvm::Twine(Id) +
            "-*.parquet are missing; copy the store again, or wait "
            "for its copying to end");
    std::erase_if(Found.Added, [&](RowId Id) {
      return !Here.contains(Id) && Found.Incomplete.insert(Id).second;
    });
  }
  return Found;
}

llvm::Expected<std::vector<Day>> Store::days(const std::string &First,
                                             const std::string &Last) const {
  llvm::Expected<std::vector<std::string>> Folders =
      namesIn(nameOf(StoreTable::Profiles));
  if (!Folders)
    return Folders.takeError();
  const llvm::Regex IsDay("^day=[0-9]{4}-[0-9]{2}-[0-9]{2}$");
  std::vector<Day> Days;
  for (const std::string &Folder : *Folders) {
    const std::string Date = Folder.substr(Folder.find('=') + 1);
    if (!IsDay.match(Folder) || Date < First || Date > Last)
      continue;
    llvm::Expected<Day> Next = readDay(Date);
    if (!Next)
      return Next.takeError();
    if (!Next->Compactions.empty() || !Next->Added.empty() ||
        !Next->Incomplete.empty())
      Days.push_back(std::move(*Next));
  }
  return Days;
}

std::vector<std::string>
Store::setAsideDamaged(Day &Of, std::span<const StoreTable> Tables,
                       Workers Threads) const {
  const std::vector<RowId> Ids(Of.Added.begin(), Of.Added.end());
  std::vector<std::string> Damaged(Ids.size());
  parallelFor(Threads, Ids.size(), [&](size_t Task, unsigned) {
    for (const StoreTable Table : Tables) {
      const std::string Name = addedPath(Table, Of, Ids[Task]);
      // The engine says why a file cannot be opened.
      if (const auto File = llvm::MemoryBuffer::getFileAsStream(Name);
          File && !isWholeGzip((*File)->getBuffer()))
        Damaged[Task] = Name;
    }
  });
  for (const auto [Id, Name] : llvm::zip(Ids, Damaged))
    if (!Name.empty())
      Of.Incomplete.insert(Of.Added.extract(Id));
  std::erase(Damaged, "");
  return Damaged;
}

llvm::Expected<Descriptor> Store::beginCompaction() const {
  llvm::Expected<Descriptor> Held = lock(CompactionLock, LOCK_EX);
  if (!Held)
    return Held;
  const std::string Folder = Path + "/" + Staging;
  std::error_code Cause;
  fs::remove_all(Folder, Cause);
  if (!Cause)
    fs::create_directory(Folder, Cause);
  if (Cause)
    return failure("make " + Folder, Cause);
  return Held;
}

std::string Store::stagedPath(const Day &Of, StoreTable Table) {
  return std::string(Staging) + "/" + Of.Date + "-" + nameOf(Table);
}

llvm::Error Store::commit(Day &Of, RowId Compaction) const {
  for (const StoreTable Table : AllTables) {
    const std::string Folder = folderOf(Table, Of),
                      Staged = stagedPath(Of, Table);
    std::vector<std::string> Files{Staged};
    if (std::error_code IsAbsent;
        fs::is_directory(Path + "/" + Staged, IsAbsent)) {
      if (llvm::Error Failure = namesIn(Staged).moveInto(Files))
        return Failure;
      std::erase_if(Files, [](const std::string &Name) {
        return Name.starts_with('.') || !Name.ends_with(".parquet");
      });
      for (std::string &Name : Files)
        Name.insert(0, Staged + "/");
    }
    if (Files.empty() || (Table == StoreTable::Profiles && Files.size() != 1))
      return makeError(
          "the engine did not write " + Path + "/" + Staged +
          " as it was told; on a cluster, every executor needs the "
          "store at that path");
    const fs::path Into = fs::path(Path) / Folder;
    for (const auto [Number, File] : llvm::enumerate(Files))
      if (llvm::Error Failure =
              moveInto(fs::path(Path) / File,
                       Into / (std::to_string(Compaction) + "-" +
                               std::to_string(Number) + ".parquet")))
        return Failure;
    ::fsync(*own(::open(Into.c_str(), O_RDONLY | O_CLOEXEC)));
  }
  Of.Replaced = std::exchange(Of.Compactions, {Compaction});
  return llvm::Error::success();
}

llvm::Error Store::removeReplaced(std::span<const Day> Days) const {
  llvm::Expected<Descriptor> Alone = lock(ReadersLock, LOCK_EX);
  if (!Alone)
    return Alone.takeError();
  for (const Day &Each : Days) {
    for (const StoreTable Table : llvm::reverse(AllTables)) {
      const fs::path Folder = fs::path(Path) / folderOf(Table, Each);
      llvm::Expected<std::vector<std::string>> Names =
          namesIn(folderOf(Table, Each));
      if (!Names)
        return Names.takeError();
      for (const std::string &Name : *Names) {
        const std::optional<RowId> Id = profileOf(Name);
        const std::optional<RowId> Compaction = compactionOf(Name);
        const bool IsReplaced =
            Id ? Each.Added.contains(*Id)
               : Compaction && Each.Replaced.contains(*Compaction);
        // Such files are left when writing or removing is interrupted. A new
        // one may still be on its way in.
        const bool IsStray = Id ? !Each.Incomplete.contains(*Id)
                             : Compaction
                                 ? !Each.Compactions.contains(*Compaction)
                                 : Name.starts_with(".llperf-");
        if ((IsReplaced || (IsStray && isOverADayOld(Folder / Name))) &&
            ::unlink((Folder / Name).c_str()) != 0 && errno != ENOENT)
          return failure("remove " + (Folder / Name).string(),
                         llvm::errnoAsErrorCode());
      }
    }
  }
  std::error_code StaysUntilNext;
  fs::remove_all(Path + "/" + Staging, StaysUntilNext);
  return llvm::Error::success();
}

} // namespace llperf::fleet
