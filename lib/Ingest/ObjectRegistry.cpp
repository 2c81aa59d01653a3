#include "Ingest/ObjectRegistry.h"

#include "Object/JitFiles.h"
#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "PerfData/Recording.h"
#include "Profile/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace llperf {
namespace {

constexpr std::string_view KernelName = "[kernel.kallsyms]";

llvm::StringRef baseName(llvm::StringRef Path) {
  return Path.substr(Path.rfind('/') + 1);
}

/// Memory that no file stands behind, where only a JIT can have put code.
bool isAnonymous(llvm::StringRef Path) {
  return Path == "//anon" || Path == "[heap]" ||
         llvm::any_of(
             std::initializer_list<const char *>{"/dev/zero", "/anon_hugepage",
                                                 "/SYSV", "[stack", "[anon:"},
             [&](const char *Start) { return Path.starts_with(Start); });
}

bool isJitDump(llvm::StringRef Path) {
  return baseName(Path).starts_with("jit-") && Path.ends_with(".dump");
}

Language languageRunBy(llvm::StringRef File) {
  constexpr std::pair<const char *, Language> Runtimes[] = {
      {"libjvm.", Language::Java},        {"node", Language::JavaScript},
      {"libnode.", Language::JavaScript}, {"python", Language::Python},
      {"libpython", Language::Python},    {"libcoreclr.", Language::DotNet}};
  for (const auto &[Start, Runs] : Runtimes)
    if (File.starts_with(Start))
      return Runs;
  return Language::Unknown;
}

bool wasRecordedHere(const Header &Head) {
  return Head.KernelRelease == running::kernelRelease() &&
         llvm::is_contained(Head.Description, std::pair(std::string("hostname"),
                                                        running::hostName()));
}

std::optional<Mapping> rangeOf(const MmapRecord &Map, ObjectId Object) {
  if (Map.Size == 0)
    return std::nullopt;
  uint64_t Extent = std::min(Map.Size - 1, UINT64_MAX - Map.Start.Value);
  return Mapping{Map.Start, Map.Start + Extent, 0, Object, Map.Executable};
}

} // namespace

ObjectRegistry::ObjectRegistry(const Recording &Input,
                               const SearchOptions &Search)
    : Is64Bit(Input.header().Arch.ends_with("64")),
      WasRecordedHere(wasRecordedHere(Input.header())),
      RecordedKallsyms(Input.header().KallsymsPath), Probe(Search) {
  const Header &Head = Input.header();
  Sampled = {Head.FirstSampleTime, Head.LastSampleTime};
  Common.RecordedAt = Input.modifiedAt();
  Common.KernelRelease = Head.KernelRelease;
  Common.MonotonicClock = Head.Events.front().MonotonicClock;
  Objects.add(blank(ObjectKind::Unknown, "[unknown]"));
  Objects.add(blank(ObjectKind::Kernel, KernelName));
  for (const Header::FileId &Entry : Head.FileIds)
    addFileId(Entry);
}

MappedObject ObjectRegistry::blank(ObjectKind Kind,
                                   std::string_view Path) const {
  MappedObject Object = Common;
  Object.Kind = Kind;
  Object.Path = Path;
  Object.Name = Kind == ObjectKind::KernelModule && isKernelModulePath(Path)
                    ? "[" + kernelModuleName(Path) + "]"
                    : baseName(Path).str();
  if (Object.isInKernel())
    Object.RecordedKallsyms = RecordedKallsyms;
  return Object;
}

BuildId ObjectRegistry::listedId(std::string_view Path) const {
  const auto Here = Paths.find(Path);
  return Here != Paths.end() && Here->second.Ids.size() == 1
             ? Here->second.Ids.front()
             : BuildId();
}

void ObjectRegistry::noteFork(int32_t Child, int32_t Parent) {
  Process Inherited = Processes[Parent];
  Inherited.Jit = Processes[Child].Jit;
  Inherited.HasExited = false;
  Processes[Child] = Inherited;
}

void ObjectRegistry::noteExec(int32_t Pid) { Processes[Pid].Program = {}; }

void ObjectRegistry::addFileId(const Header::FileId &Entry) {
  llvm::StringRef Path = Entry.Path;
  Path.consume_back(" (deleted)");
  // perf lists the kernel under the path of its vmlinux, if it found one.
  if (Path == llvm::StringRef(KernelName) ||
      (CpuMode(Entry.CpuMode) == CpuMode::Kernel && !isKernelModulePath(Path) &&
       baseName(Path).contains("vmlinu"))) {
    Objects[Kernel].Id = Entry.Id;
    return;
  }
  AtPath &Here = Paths[Path.str()];
  if (Here.Ids.size() > 1 || llvm::is_contained(Here.Ids, Entry.Id))
    return;
  Here.Ids.push_back(Entry.Id);
  for (ObjectId Object : Here.Objects)
    Objects[Object].Id = Here.Ids.size() == 1 ? Entry.Id : BuildId();
}

/// Also where none is listed, and the file's own would be taken.
bool ObjectRegistry::isIdOfAnotherFile(const BuildId &Listed,
                                       const MappedObject &Object) const {
  if (Object.Kind != ObjectKind::File || !WasRecordedHere)
    return false;
  const WantedObject Mapped{
      .Path = Object.Path, .Id = Listed, .Inode = Object.Inode};
  // It was mapped at least this long before the recording was last written.
  const uint64_t Age =
      Sampled.Last - std::min(std::max(Now, Sampled.First), Sampled.Last);
  return (Age < uint64_t(Object.RecordedAt) &&
          Probe.wasOverwritten(Mapped, Object.RecordedAt - int64_t(Age),
                               Object.RecordedAt)) ||
         (!Listed.empty() &&
          Probe.hasIdOfAnotherFile(Mapped, Object.InodeGeneration,
                                   Object.RecordedAt));
}

ObjectId ObjectRegistry::intern(ObjectKind Kind, std::string_view Path,
                                const MmapRecord &Map) {
  RuntimeAddress Reference =
      Kind == ObjectKind::KernelModule ? Map.Start : RuntimeAddress();
  ObjectId &Found = Known[{Kind, std::string(Path), std::string(Map.Id),
                           Map.Inode, Reference.Value}];
  if (Found)
    return Found;
  MappedObject Object = blank(Kind, Path);
  Object.Id = BuildId(Map.Id);
  Object.Deleted = Path != Map.Path && Map.Path.ends_with(" (deleted)");
  Object.DeviceMajor = Map.DeviceMajor;
  Object.DeviceMinor = Map.DeviceMinor;
  Object.Inode = Map.Inode;
  Object.InodeGeneration = Map.InodeGeneration;
  Object.Pid = Map.Pid;
  Object.ReferenceAddress = Reference;
  if (Map.Id.empty()) {
    const BuildId Listed = listedId(Path);
    Object.HadIdOfAnotherFile = isIdOfAnotherFile(Listed, Object);
    if (!Object.HadIdOfAnotherFile) {
      Paths[Object.Path].Objects.emplace_back(Objects.size());
      Object.Id = Listed;
    }
  }
  return Found = Objects.add(std::move(Object));
}

ObjectId ObjectRegistry::jitOf(int32_t Pid) {
  ObjectId &Found = Processes[Pid].Jit;
  if (!Found) {
    Found = Objects.add(blank(ObjectKind::Jit, jitMapPath(Pid)));
    Objects[Found].Name = "[JIT] tid " + std::to_string(Pid);
    Objects[Found].Pid = Pid;
    Objects[Found].Runs = Processes[Pid].Runs;
    HasJava |= Processes[Pid].Runs == Language::Java;
  }
  return Found;
}

bool ObjectRegistry::holdsJitCode(int32_t Pid, const Mapping &Range) {
  const ObjectId Jit = Processes[Pid].Jit;
  return Probe.holdsJitCode(Pid, Jit ? Objects[Jit].JitDumpPath : "",
                            Range.First, Range.Last);
}

/// A runtime that may not write and run code at one address maps a file twice,
/// mostly a memfd. Loaders never share their mappings, and seldom have code at
/// the start of a file.
bool ObjectRegistry::isJitFile(const MmapRecord &Map, std::string_view Path) {
  const bool IsMemfd = Path.starts_with("/memfd:");
  const bool IsDeleted = IsMemfd || Path != Map.Path;
  const std::optional<Mapping> Range = rangeOf(Map, {});
  if (!Range || !(IsDeleted || Map.IsShared) || !Map.Id.empty() ||
      !listedId(Path).empty() ||
      Probe.isElf(
          {.Path = std::string(Path), .Pid = Map.Pid, .Inode = Map.Inode}))
    return false;
  return (IsDeleted && Map.IsShared) ||
         (IsMemfd && Map.Offset.Value == 0 && Processes[Map.Pid].Program) ||
         holdsJitCode(Map.Pid, *Range);
}

/// Unloading is not recorded, so a library may be gone and its place reused. It
/// takes huge pages to believe that of one.
bool ObjectRegistry::isMovedCode(const MmapRecord &Map, const Mapping &Added,
                                 const Mapping &Replaced) {
  constexpr uint64_t HugePage = 2 << 20;
  const bool IsHuge = (Map.Start.Value | Map.Size) % HugePage == 0;
  const bool IsInside =
      Replaced.First <= Added.First && Added.Last <= Replaced.Last;
  return Objects[Replaced.Object].Kind == ObjectKind::File &&
         !Map.Path.starts_with("[heap") &&
         (Replaced.Object == Processes[Map.Pid].Program ||
          (IsHuge && IsInside)) &&
         !holdsJitCode(Map.Pid, Added);
}

std::optional<Mapping> ObjectRegistry::fileMapping(const MmapRecord &Map,
                                                   std::string_view Path) {
  constexpr size_t MostCodeMappings = 16;
  const ArchiveMember *Member =
      Map.Offset.Value != 0 && Map.Id.empty() && listedId(Path).empty()
          ? Probe.memberAt(std::string(Path), Map.Offset)
          : nullptr;
  const FileOffset Offset = Map.Offset - (Member ? Member->Offset : 0);
  const ObjectId File = intern(
      ObjectKind::File,
      Member ? std::string(Path).append(MemberSeparator) + Member->Name : Path,
      Map);
  std::optional<Mapping> Range = rangeOf(Map, File);
  if (!Range)
    return Range;
  Range->Bias = Offset.Value - Map.Start.Value;
  if (!Map.Executable)
    return Range;

  Process &Owner = Processes[Map.Pid];
  Owner.Program = Owner.Program ? Owner.Program : File;
  if (const Language Runs = languageRunBy(Objects[File].Name);
      Runs != Language::Unknown)
    Owner.Runs = Runs;
  std::vector<MappedRange> &Seen = Objects[File].CodeMappings;
  if (Seen.size() < MostCodeMappings &&
      llvm::none_of(Seen, [&](const MappedRange &Old) {
        return Old.Offset == Offset && Old.Size == Map.Size;
      }))
    Seen.push_back({Map.Start, Map.Size, Offset});
  return Range;
}

std::optional<Mapping> ObjectRegistry::userMapping(const MmapRecord &Map,
                                                   uint64_t Time) {
  Now = Time;
  llvm::StringRef Path = Map.Path;
  Path.consume_back(" (deleted)");
  bool Anonymous = isAnonymous(Path);
  if (Map.Executable && !isJitDump(Path) && (Anonymous || isJitFile(Map, Path)))
    return rangeOf(Map, jitOf(Map.Pid));
  // A runtime maps its jitdump only to tell the recording where it is.
  if (isJitDump(Path)) {
    ObjectId Jit = jitOf(Map.Pid);
    Objects[Jit].JitDumpPath = Path;
    HasJitDump = true;
  }
  bool IsVdso = Path.starts_with("[vdso");
  if (!IsVdso && (Anonymous || Path.empty() || Path.starts_with("[")))
    return rangeOf(Map, intern(ObjectKind::Special, Map.Path, Map));

  if (!IsVdso)
    return fileMapping(Map, Path);

  // A 32-bit process has another vDSO under the same name.
  constexpr RuntimeAddress Top32Bit(UINT32_MAX);
  bool IsCompat =
      Map.Start <= Top32Bit && Map.Id.empty() &&
      (Paths.contains("[vdso32]") || (Is64Bit && !Paths.contains(Path)));
  std::optional<Mapping> Range =
      rangeOf(Map, intern(ObjectKind::Vdso, IsCompat ? "[vdso32]" : Path, Map));
  // Old kernels give the vDSO's address as its offset.
  if (Range)
    Range->Bias = -Map.Start.Value;
  return Range;
}

std::optional<Mapping> ObjectRegistry::kernelMapping(const MmapRecord &Map) {
  llvm::StringRef Path = Map.Path;
  // Some versions of perf leave out the closing bracket.
  if (Path.consume_front(KernelName.substr(0, KernelName.size() - 1))) {
    Path.consume_front("]");
    MappedObject &Object = Objects[Kernel];
    Object.ReferenceSymbol = Path;
    Object.ReferenceAddress = RuntimeAddress(Map.Offset.Value);
    if (!Map.Id.empty())
      Object.Id = BuildId(Map.Id);
    // Where kptr_restrict hid the kernel's place, perf writes an empty range.
    return rangeOf(Map, Kernel)
        .value_or(Mapping{Map.Start, RuntimeAddress(UINT64_MAX), 0, Kernel});
  }
  if (Path.starts_with("/") || Path.starts_with("["))
    return rangeOf(Map, intern(ObjectKind::KernelModule, Path, Map));
  return rangeOf(Map, intern(ObjectKind::Special, Path, Map));
}

ObjectId ObjectRegistry::kernelSymbol(const KsymbolRecord &Symbol) {
  ObjectId &Found = Known[{ObjectKind::Special, std::string(Symbol.Name), "", 0,
                           Symbol.Start.Value}];
  if (!Found) {
    Found = Objects.add(blank(ObjectKind::Special, Symbol.Name));
    Objects[Found].ReferenceAddress = Symbol.Start;
    Objects[Found].Symbol = {std::string(Symbol.Name), Symbol.Size};
  }
  return Found;
}

Table<MappedObject> ObjectRegistry::finish() && {
  // perf reads ids as it ends. So if a file was replaced while it ran, the id
  // is the newest one's, and vouches for no other.
  for (const auto &[Path, Here] : Paths)
    for (ObjectId Older : Here.Objects) {
      MappedObject &Object = Objects[Older];
      const MappedObject &Newest = Objects[Here.Objects.back()];
      // On another device it is a container's copy, which the id may well fit.
      if (Object.Inode != 0 && Object.Inode != Newest.Inode &&
          Object.DeviceMajor == Newest.DeviceMajor &&
          Object.DeviceMinor == Newest.DeviceMinor)
        Object.Id = BuildId();
    }
  for (const auto &[Pid, Owner] : Processes)
    if (Owner.Jit) {
      Objects[Owner.Jit].Runs = Owner.Runs;
      Objects[Owner.Jit].HasExited = Owner.HasExited && WasRecordedHere;
      Objects[Owner.Jit].InPidNamespace = Owner.InPidNamespace;
    }
  for (MappedObject &Object : Objects)
    if (Object.Kind == ObjectKind::KernelModule) {
      Object.KernelId = Objects[Kernel].Id;
      Object.KernelSymbol = Objects[Kernel].ReferenceSymbol;
      Object.KernelAddress = Objects[Kernel].ReferenceAddress;
    }
  return std::move(Objects);
}

} // namespace llperf
