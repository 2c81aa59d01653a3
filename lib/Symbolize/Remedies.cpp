#include "Symbolize/Advice.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

namespace llperf {
namespace {

constexpr const char *KernelDebugPackage =
    "install the kernel's debug package, or set DEBUGINFOD_URLS";

bool isPartOfKernel(const MappedObject &Object) {
  return Object.isInKernel() || Object.Kind == ObjectKind::Vdso;
}

/// OwnBuild is the advice for a binary that no distribution installed.
std::string debugFileRemedy(const MappedObject &Object, const char *OwnBuild) {
  if (isPartOfKernel(Object))
    return KernelDebugPackage;
  std::string_view Path = Object.Path;
  bool IsInstalled =
      (Path.starts_with("/usr/") || Path.starts_with("/lib") ||
       Path.starts_with("/bin/") || Path.starts_with("/sbin/")) &&
      !Path.starts_with("/usr/local/");
  if (!IsInstalled)
    return std::string(OwnBuild) +
           ", or give its debug file's folder with --debug-file-directory" +
           (Object.Id.empty() ? "" : " or --binary");
  std::string Remedy = "install its debug package (on Debian, "
                       "`find-dbgsym-packages ";
  llvm::raw_string_ostream Out(Remedy);
  llvm::sys::printArg(Out, Path, /*Quote=*/false);
  return Remedy + "` names it), or set DEBUGINFOD_URLS";
}

std::string missingFileRemedy(const MappedObject &Object) {
  if (Object.Kind == ObjectKind::Kernel)
    return "give the recorded kernel with --vmlinux FILE, or a copy of its "
           "/proc/kallsyms with --kallsyms FILE";
  if (Object.recordedId().empty())
    return "give a copy of the recording machine's files, each at its full "
           "path under DIR, with --symfs DIR";
  return "run `perf archive` where it was recorded and unpack that into "
         "~/.debug, or use --binary PATH, --symfs DIR or DEBUGINFOD_URLS";
}

std::string nameRemedy(const MappedObject &Object, Unresolved Reason) {
  switch (Reason) {
  case Unresolved::FileReplaced:
    if (Object.Kind == ObjectKind::File)
      return Object.recordedId().empty()
                 ? "put the binary that ran back at its path, or record again"
                 : "add a copy of the binary that ran with `perf buildid-cache "
                   "--add FILE`, or record again";
    [[fallthrough]];
  case Unresolved::FileNotFound:
    return missingFileRemedy(Object);
  case Unresolved::FileUnreadable:
    return "make it readable, or give a good copy with --symfs DIR";
  case Unresolved::Stripped:
    return debugFileRemedy(Object, "record a build that is not stripped");
  case Unresolved::KernelAddressesHidden:
    return "run `sudo sysctl kernel.kptr_restrict=0 "
           "kernel.perf_event_paranoid=1`, or give --vmlinux FILE";
  case Unresolved::NoJitSymbol:
    if (!Object.Sources.Symbols.empty())
      return "its runtime left that code out of " + Object.Sources.Symbols;
    if (!Object.JitDumpPath.empty())
      return "put a copy of " + Object.JitDumpPath +
             " there, or under --symfs DIR";
    return "have the runtime write a perf map or a jitdump (`node "
           "--perf-basic-prof`, `java -XX:+UnlockDiagnosticVMOptions "
           "-XX:+DumpPerfMapAtExit`, `python -X perf`)";
  case Unresolved::OutsideSegments:
    return Object.recordedId().empty()
               ? "this may not be the file that ran; record with "
                 "`perf record --buildid-mmap`"
               : "only its debug file may be here; give the "
                 "binary too, with --symfs DIR";
  case Unresolved::BetweenSymbols:
    return isPartOfKernel(Object)
               ? ""
               : "give hand-written assembly .type and .size directives";
  default:
    return "";
  }
}

std::string lineRemedy(const MappedObject &Object, const Module *Names) {
  if (Object.Kind == ObjectKind::Jit)
    return "have the runtime write a jitdump (`node --perf-prof`), and record "
           "with `perf record -k mono`";
  if (!Names)
    return Object.Sources.NameRemedy;
  return debugFileRemedy(Object, "build it with -g");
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

void describeSources(ObjectNames &Work, Detail Depth) {
  ObjectSources &Sources = Work.Object->Sources;
  for (const Refusal &File : Work.Refused)
    Sources.Faults.push_back({File.Path, File.Why});
  if (Work.Names) {
    ObjectFiles &Files = Work.Names->files();
    Sources.Symbols = Work.Names->symbols().Source;
    Sources.HasDamagedSymbols = Work.Names->symbols().IsDamaged;
    if (ImagePtr Code = Work.Object->hasFileOffsets() ? Files.code() : nullptr)
      Sources.Code = Code->path();
    if (!Sources.Change.empty())
      Sources.Faults.push_back(
          {Sources.Code.empty() ? Sources.Symbols : Sources.Code,
           "it " + describeChange(Sources) + "; " + ChangeRemedy});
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
    Sources.NameRemedy = nameRemedy(*Work.Object, *Worst);
  if (Depth >= Detail::Lines)
    describeLines(*Work.Object, Work.Names.get());
}

void describeLines(MappedObject &Object, Module *Names) {
  if (Names && Names->debugInfo()) {
    Object.Sources.Dwarf = Names->files().dwarf()->path();
    addProblems(Object.Sources, *Names);
  }
  if (Object.Sources.Dwarf.empty())
    Object.Sources.LineRemedy = lineRemedy(Object, Names);
}

} // namespace llperf
