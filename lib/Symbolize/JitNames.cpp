#include "Object/RunningSystem.h"
#include "Symbolize/ObjectNames.h"

namespace llperf {
namespace {

/// Path is as the process saw it. PathInRoot differs where it holds the number
/// that a process in a container has for itself.
std::optional<std::pair<MappedFile, std::string>>
openJitFile(ObjectNames &Work, const SearchOptions &Options,
            const std::string &Path, const std::string &PathInRoot) {
  std::vector<std::string> Places;
  if (!Options.SymFs.empty())
    Places.push_back(Options.SymFs + Path);
  Places.push_back(Path);
  Places.push_back(running::rootOf(Work.Object->Pid) + PathInRoot);
  for (const std::string &Place : Places) {
    if (!FileIdentity::of(Place))
      continue;
    llvm::Expected<MappedFile> File = MappedFile::open(Place);
    if (File)
      return std::pair(std::move(*File), Place);
    Work.Refused.push_back({Place, llvm::toString(File.takeError())});
    Work.Refused.back().IsNotable = true;
    break;
  }
  return std::nullopt;
}

/// Names the locations that have no name yet. True if all now have one.
bool nameFrom(ObjectNames &Work, JitCode Source, const std::string &Path) {
  const JitCode &Code = Work.JitFiles.emplace_back(std::move(Source));
  if (!Code.damage().empty())
    Work.Warnings.push_back(Path + ": " + Code.damage());
  if (Work.Object->Sources.Symbols.empty())
    Work.Object->Sources.Symbols = Path;

  bool ByTime = Work.Object->MonotonicClock && Code.hasMonotonicTimes();
  std::vector<JitCode::Question> Questions;
  for (const Location &Where : Work.Locations)
    Questions.push_back({RuntimeAddress(Where.Position - stepBack(Where)),
                         ByTime && Where.Time != 0 ? Where.Time : UINT64_MAX});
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
    if (Work.JitLines[I])
      Work.Object->Sources.Dwarf = Path;
    if (Answers[I].WasReused && Questions[I].When == UINT64_MAX)
      Work.ReusedAddresses.push_back(I);
  }
  return AllNamed;
}

bool nameFromDump(ObjectNames &Work, const SearchOptions &Options) {
  const std::string &Path = Work.Object->JitDumpPath;
  auto File = openJitFile(Work, Options, Path, Path);
  if (!File) {
    Work.Refused.push_back({Path, "it is no longer there"});
    return false;
  }
  llvm::Expected<JitCode> Dump = JitCode::fromDump(File->first);
  if (!Dump) {
    Work.Refused.push_back({File->second, llvm::toString(Dump.takeError())});
    Work.Refused.back().IsNotable = true;
    return false;
  }
  Work.Object->Sources.Code = File->second;
  return nameFrom(Work, std::move(*Dump), File->second);
}

std::string mapPath(int32_t Pid) {
  return "/tmp/perf-" + std::to_string(Pid) + ".map";
}

} // namespace

void nameJitCode(ObjectNames &Work, const SearchOptions &Options) {
  const MappedObject &Object = *Work.Object;
  Work.leaveUnnamed(Unresolved::NoJitSymbol);
  Work.JitLines.resize(Work.Locations.size());
  if (!Object.JitDumpPath.empty() && nameFromDump(Work, Options))
    return;
  if (auto File = openJitFile(Work, Options, mapPath(Object.Pid),
                              mapPath(running::ownNumberOf(Object.Pid))))
    nameFrom(Work, JitCode::fromMap(File->first), File->second);
}

} // namespace llperf
