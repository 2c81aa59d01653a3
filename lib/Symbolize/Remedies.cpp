#include "Symbolize/Advice.h"

#include "Object/GoTable.h"
#include "Object/JitFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

namespace llperf {
namespace {

bool isPartOfKernel(const MappedObject &Object) {
  return Object.isInKernel() || Object.Kind == ObjectKind::Vdso;
}

/// The end of the advice to install a debug package.
std::string besidesInstalling(const SearchOptions &Search) {
  std::string Text;
  if (!Search.DisplacedDebugDirs.empty())
    Text = ", and give " + llvm::join(Search.DisplacedDebugDirs, " and ") +
           " with --debug-file-directory too, since that flag replaced it";
  return Text + (Search.Debuginfod ? "" : ", or set DEBUGINFOD_URLS");
}

/// Whether a folder that --debug-file-directory replaced has its debug file.
bool isInDisplacedFolder(const MappedObject &Object,
                         const SearchOptions &Search) {
  const std::string Hex = Object.Id.hex();
  return Hex.size() > 2 &&
         llvm::any_of(Search.DisplacedDebugDirs, [&](const std::string &Root) {
           return FileIdentity::of(Root + "/.build-id/" + Hex.substr(0, 2) +
                                   "/" + Hex.substr(2) + ".debug")
               .has_value();
         });
}

/// OwnBuild is the advice for a binary that no distribution installed.
std::string debugFileRemedy(const MappedObject &Object, const char *OwnBuild,
                            const SearchOptions &Search) {
  if (isInDisplacedFolder(Object, Search))
    return "--debug-file-directory replaced " +
           llvm::join(Search.DisplacedDebugDirs, " and ") +
           ", which has its debug file; give that too, or use --binary";
  if (isPartOfKernel(Object))
    return "install the kernel's debug package" + besidesInstalling(Search);
  std::string_view Path = Object.Path;
  bool IsInstalled =
      (Path.starts_with("/usr/") || Path.starts_with("/lib") ||
       Path.starts_with("/bin/") || Path.starts_with("/sbin/")) &&
      !Path.starts_with("/usr/local/");
  if (!IsInstalled &&
      !(Search.DisplacedDebugDirs.empty() && Search.Binaries.empty()))
    return std::string(OwnBuild) + "; no file that was given is its debug file";
  if (!IsInstalled)
    return std::string(OwnBuild) +
           ", or give its debug file's folder with --debug-file-directory" +
           (Object.Id.empty() ? "" : " or --binary");
  std::string Remedy = "install its debug package (on Debian, "
                       "`find-dbgsym-packages ";
  llvm::raw_string_ostream Out(Remedy);
  llvm::sys::printArg(Out, Path, /*Quote=*/false);
  return Remedy + "` names it)" + besidesInstalling(Search);
}

std::string missingFileRemedy(const MappedObject &Object,
                              const SearchOptions &Search) {
  if (Object.Kind == ObjectKind::Kernel)
    return std::string("give the recorded kernel with --vmlinux FILE") +
           (Search.Kallsyms.empty()
                ? ", or a copy of its /proc/kallsyms with --kallsyms FILE"
                : "");
  const std::string UnderSymFs =
      "put a copy at its full path under " + Search.SymFs;
  if (Object.recordedId().empty())
    return !Search.SymFs.empty()
               ? UnderSymFs
               : "give a copy of the recording machine's files, each at its "
                 "full path under DIR, with --symfs DIR";
  const std::string Archive =
      "run `perf archive` where it was recorded and unpack that into ~/.debug";
  if (!Search.SymFs.empty())
    return UnderSymFs + ", or " + Archive;
  return Archive + (Search.Debuginfod ? ", or use --binary PATH or --symfs DIR"
                                      : ", or use --binary PATH, --symfs DIR "
                                        "or DEBUGINFOD_URLS");
}

struct JitSwitches {
  /// How to make it write a perf map, and a jitdump with lines.
  std::string_view Map, Dump;
  /// A part of any command line that does either.
  std::string_view Sign;
};

JitSwitches switchesOf(Language Runs) {
  switch (Runs) {
  case Language::Java:
    return {"`java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit`",
            "`java -agentpath:libperf-jvmti.so`", "DumpPerfMapAtExit"};
  case Language::JavaScript:
    return {"`node --perf-basic-prof`", "`node --perf-prof`", "--perf"};
  case Language::Python:
    return {"`python -X perf`", "", "-X perf"};
  case Language::DotNet:
    return {"DOTNET_PerfMapEnabled=1", "", "PerfMapEnabled"};
  default:
    return {};
  }
}

std::string jitNameRemedy(const MappedObject &Object,
                          const Circumstances &Given) {
  const std::string &SymFs = Given.Search.SymFs;
  // Whoever refused its file knows best.
  if (!Object.Sources.NameRemedy.empty() && Object.HasExited)
    return Object.Sources.NameRemedy;
  if (!Object.Sources.Symbols.empty())
    return "its runtime left that code out of " + Object.Sources.Symbols;
  if (!Object.JitDumpPath.empty())
    return "put a copy of " + Object.JitDumpPath + " there, or under " +
           (SymFs.empty() ? "--symfs DIR" : SymFs);
  const JitSwitches Own = switchesOf(Object.Runs);
  const std::string Copy = "copy its map to " + SymFs + jitMapPath(Object.Pid);
  const char *const Why =
      Object.InPidNamespace
          ? ", since it had another number in its pid namespace"
          : " if it ran in a container or elsewhere";
  if (!Own.Sign.empty() && Given.Recorded.wasRecordedWith(Own.Sign))
    return Copy + Why;
  return "have the runtime write a perf map" +
         (Own.Map.empty() ? " or a jitdump"
                          : " (" + std::string(Own.Map) + ")") +
         ", and " + Copy + Why;
}

std::string nameRemedy(const MappedObject &Object, Unresolved Reason,
                       const Circumstances &Given) {
  const SearchOptions &Search = Given.Search;
  if (Object.Path.starts_with("/memfd:") && Object.recordedId().empty() &&
      (Reason == Unresolved::FileReplaced ||
       Reason == Unresolved::FileNotFound))
    return "record with `perf record --buildid-mmap`, and give a copy with "
           "--binary PATH";
  switch (Reason) {
  case Unresolved::FileReplaced:
    if (Object.Kind == ObjectKind::File)
      return Object.recordedId().empty()
                 ? "put the binary that ran back at its path, or record again"
                 : "add a copy of the binary that ran with `perf buildid-cache "
                   "--add FILE`, or record again";
    [[fallthrough]];
  case Unresolved::FileNotFound:
    return missingFileRemedy(Object, Search);
  case Unresolved::FileUnreadable:
    return "make it readable, or " +
           (Search.SymFs.empty() ? "give a good copy with --symfs DIR"
                                 : "put a good copy under " + Search.SymFs);
  case Unresolved::Stripped:
    return debugFileRemedy(Object, "record a build that is not stripped",
                           Search);
  case Unresolved::KernelAddressesHidden:
    return Search.Kallsyms.empty()
               ? "run `sudo sysctl kernel.kptr_restrict=0 "
                 "kernel.perf_event_paranoid=1`, or give --vmlinux FILE"
               : "copy /proc/kallsyms again as root, with "
                 "kernel.kptr_restrict below 2, or give --vmlinux FILE";
  case Unresolved::NoJitSymbol:
    return jitNameRemedy(Object, Given);
  case Unresolved::OutsideSegments:
    if (Object.Sources.Code.empty())
      return "only its debug file is here, which does not tell where that code "
             "lay; give the binary too, with --binary PATH";
    return Object.recordedId().empty()
               ? "this may not be the file that ran; " +
                     changeRemedy(Object, Given.Recorded)
               : "the file that ran may have been rewritten, as by patchelf; "
                 "give that copy with --symfs DIR";
  case Unresolved::BetweenSymbols:
    return isPartOfKernel(Object)
               ? ""
               : "give hand-written assembly .type and .size directives";
  default:
    return "";
  }
}

std::string lineRemedy(const MappedObject &Object, const Module *Names,
                       const Circumstances &Given) {
  if (Object.Kind != ObjectKind::Jit)
    return Names ? debugFileRemedy(Object, "build it with -g", Given.Search)
                 : Object.Sources.NameRemedy;
  const std::string_view How = switchesOf(Object.Runs).Dump;
  if (!Object.JitDumpPath.empty() ||
      (How.empty() && Object.Runs != Language::Unknown))
    return Object.Sources.NameRemedy;
  return "have the runtime write a jitdump" +
         (How.empty() ? "" : " (" + std::string(How) + ")") +
         (Object.MonotonicClock ? ""
                                : ", and record with `perf record -k mono`");
}

std::string describeReplacement(const ObjectNames &Work) {
  const MappedObject &Object = *Work.Object;
  auto Other = llvm::find_if(Work.Refused, [](const Refusal &File) {
    return File.FoundId.has_value();
  });
  std::string Wanted =
      Object.Id.empty() ? "" : ": build id " + Object.Id.hex() + " is wanted";
  if (Other == Work.Refused.end() || !Other->FoundId)
    return "was deleted or replaced while it ran" + Wanted;
  return (Object.Kind == ObjectKind::File
              ? "was replaced since the recording"
              : "is not the one that was recorded") +
         Wanted + ", but " +
         (Other->Path == Object.Path ? "the file there" : Other->Path) +
         (Other->FoundId->empty() ? " has none"
                                  : " has " + Other->FoundId->hex());
}

void addProblems(ObjectSources &Sources, Module &Names) {
  for (const FileProblem &Problem : Names.problems())
    if (const FileFault Fault{Problem.Path, Problem.Message};
        !llvm::is_contained(Sources.Faults, Fault))
      Sources.Faults.push_back(Fault);
}

} // namespace

std::string describeChange(const ObjectSources &Sources) {
  return "looks changed (" + Sources.Change +
         "), and the recording has no build id for it; it is used all the "
         "same, so names may be wrong";
}

std::string changeRemedy(const MappedObject &Object, const Profile &Recorded) {
  // With no id, --binary cannot match. Under --symfs these are never the cause.
  const llvm::StringRef Change = Object.Sources.Change;
  const bool IsElsewhere =
      Change.contains("container") || Change.contains("deleted");
  return (Recorded.wasRecordedWith("--buildid-mmap")
              ? "link it with -Wl,--build-id to have it checked"
              : "record with `perf record --buildid-mmap` to have it checked") +
         std::string(IsElsewhere ? ", or put the file that ran at its full "
                                   "path under --symfs DIR"
                                 : "");
}

void describeSources(ObjectNames &Work, Detail Depth,
                     const Circumstances &Given) {
  ObjectSources &Sources = Work.Object->Sources;
  for (const Refusal &File : Work.Refused)
    Sources.Faults.push_back({File.Path, File.Why});
  if (Work.Names) {
    ObjectFiles &Files = Work.Names->files();
    Sources.Symbols = Work.Names->provenance().Source;
    Sources.HasDamagedSymbols = Work.Names->provenance().IsDamaged;
    if (ImagePtr Code =
            Work.Object->hasFileOffsets() ? Files.code() : nullptr) {
      Sources.Code = Code->path();
      if (GoTable::mayBeIn(*Code))
        Work.Object->Runs = Language::Go;
    }
    if (!Sources.Change.empty())
      Sources.Faults.push_back(
          {Sources.Code.empty() ? Sources.Symbols : Sources.Code,
           "it " + describeChange(Sources) + "; " +
               changeRemedy(*Work.Object, Given.Recorded)});
    addProblems(Sources, *Work.Names);
  }

  // The reasons come in order of how much they leave unknown.
  std::optional<Unresolved> Worst;
  for (const Location &Where : Work.Locations)
    if (Where.Reason != Unresolved::No)
      Worst = std::min(Worst.value_or(Where.Reason), Where.Reason);
  if (Worst == Unresolved::FileReplaced)
    Sources.Replacement = describeReplacement(Work);
  if (Worst && Sources.HasDamagedSymbols)
    Sources.NameRemedy =
        "put a good copy of " + Sources.Symbols + " in its place";
  else if (Worst)
    Sources.NameRemedy = nameRemedy(*Work.Object, *Worst, Given);
  if (Depth >= Detail::Lines)
    describeLines(*Work.Object, Work.Names.get(), Given);
}

void describeLines(MappedObject &Object, Module *Names,
                   const Circumstances &Given) {
  if (Names && Names->debugInfo()) {
    Object.Sources.Dwarf = Names->debugFile()->path();
    addProblems(Object.Sources, *Names);
  }
  if (Object.Sources.Dwarf.empty())
    Object.Sources.LineRemedy = lineRemedy(Object, Names, Given);
}

} // namespace llperf
