#include "Object/JitFiles.h"
#include "Symbolize/ObjectNames.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

/// Containers repeat process numbers, so a later run overwrites these files. A
/// copy that was put there later is a new file.
bool isOfLaterRun(const MappedObject &Object, const std::string &Path) {
  return Object.HasExited && Object.RecordedAt != 0 &&
         FileIdentity::of(Path).value_or(FileIdentity()).ModifiedAt >
             Object.RecordedAt &&
         createdAt(Path) <= Object.RecordedAt;
}

std::optional<std::string> findDump(const MappedObject &Object,
                                    const SearchOptions &Options) {
  return findJitDump(Options, Object.Pid, Object.JitDumpPath);
}

/// A process in a pid namespace named its map by a number that the recording
/// does not have. This gives the only map that covers most of its addresses.
std::optional<std::string> findMapByAddresses(const ObjectNames &Work,
                                              const SearchOptions &Options) {
  constexpr size_t MostMaps = 64;
  const std::vector<std::string> Paths = jitMapsUnderSymFs(Options);
  if (Paths.size() > MostMaps)
    return std::nullopt;
  std::vector<JitCode::Question> Questions;
  for (const Location &Where : Work.Locations)
    Questions.push_back({RuntimeAddress(Where.Position - stepBack(Where))});
  std::optional<std::string> Found;
  for (const std::string &Path : Paths) {
    const auto Map = llvm::expectedToOptional(JitCode::readMap(Path));
    const size_t Covered =
        !Map ? 0 : llvm::count_if(Map->find(Questions), [](auto &Answer) {
          return Answer.Function != nullptr;
        });
    if (2 * Covered > Questions.size() && std::exchange(Found, Path))
      return std::nullopt;
  }
  return Found;
}

/// Names the locations that have no name yet. True if all now have one.
bool nameFrom(ObjectNames &Work, llvm::Expected<JitCode> Source,
              const std::string &Path) {
  if (Source && isOfLaterRun(*Work.Object, Path)) {
    Work.Refused.push_back(
        {Path,
         "it was rewritten after the process had exited, by another run"});
    Work.Refused.back().IsNotable = true;
    Work.Object->Sources.NameRemedy = "record again, and keep a copy of " +
                                      Path +
                                      " for --symfs DIR before the next run";
    return false;
  }
  if (!Source) {
    Work.Refused.push_back({Path, llvm::toString(Source.takeError())});
    Work.Refused.back().IsNotable = true;
    return false;
  }
  const JitCode &Code = Work.JitFiles.emplace_back(std::move(*Source));
  if (!Code.damage().empty())
    Work.Object->Sources.Warnings.push_back(Path + ": " + Code.damage());
  if (Work.Object->Sources.Symbols.empty())
    Work.Object->Sources.Symbols = Path;

  std::vector<JitCode::Question> Questions;
  for (const Location &Where : Work.Locations)
    Questions.push_back(jitQuestion(
        *Work.Object, Code, Where.Position - stepBack(Where), Where.Time));
  std::vector<JitCode::Answer> Answers = Code.find(Questions);

  bool AllNamed = true;
  for (size_t I = 0; I < Answers.size(); ++I) {
    Location &Where = Work.Locations[I];
    const JitFunction *Function = Answers[I].Function;
    AllNamed &= Where.Function || Function;
    if (Where.Function || !Function)
      continue;
    LinkAddress Start(Function->Start.Value);
    Where.Reason = Unresolved::No;
    Work.setSymbol(Where, {Start, Start + Function->Size},
                   reinterpret_cast<uintptr_t>(Function),
                   [&] { return std::string(Function->Name); });
    Work.JitLines[I] = Code.lineAt(*Function, Questions[I].Where);
    if (!Function->Code.empty())
      Work.Object->Sources.Code = Path;
    if (Work.JitLines[I])
      Work.Object->Sources.Dwarf = Path;
    Where.IsDoubtful = Answers[I].WasReused && Questions[I].When == UINT64_MAX;
  }
  return AllNamed;
}

} // namespace

std::optional<JitCode> readJitDump(const MappedObject &Object,
                                   const SearchOptions &Options) {
  std::optional<std::string> Path = findDump(Object, Options);
  return Path && !isOfLaterRun(Object, *Path)
             ? llvm::expectedToOptional(JitCode::readDump(*Path))
             : std::nullopt;
}

JitCode::Question jitQuestion(const MappedObject &Object, const JitCode &Code,
                              uint64_t Address, uint64_t Time) {
  bool ByTime = Object.MonotonicClock && Code.hasMonotonicTimes() && Time != 0;
  return {RuntimeAddress(Address), ByTime ? Time : UINT64_MAX};
}

void nameJitCode(ObjectNames &Work, const SearchOptions &Options) {
  const MappedObject &Object = *Work.Object;
  Work.leaveUnnamed(Unresolved::NoJitSymbol);
  Work.JitLines.resize(Work.Locations.size());
  if (!Object.JitDumpPath.empty()) {
    std::optional<std::string> Dump = findDump(Object, Options);
    if (!Dump)
      Work.Refused.push_back({Object.JitDumpPath, "it is no longer there"});
    else if (nameFrom(Work, JitCode::readDump(*Dump), *Dump))
      return;
  }
  std::optional<std::string> Map =
      findJitMap(Options, Object.Pid, Object.JitDumpPath);
  const bool IsGuessed = !Map && Object.InPidNamespace;
  if (IsGuessed)
    Map = findMapByAddresses(Work, Options);
  if (IsGuessed && Map)
    Work.Object->Sources.Warnings.push_back(
        *Map + " is taken for the map of process " +
        std::to_string(Object.Pid) +
        ", which had another number in its pid namespace, since only that map "
        "has its addresses");
  if (Map)
    nameFrom(Work, JitCode::readMap(*Map), *Map);
}

} // namespace llperf
