#include "Ingest/ObjectRegistry.h"

#include "Object/JitCode.h"
#include "Object/SearchPaths.h"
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

std::optional<Mapping> rangeOf(const MmapRecord &Map, ObjectId Object) {
  if (Map.Size == 0)
    return std::nullopt;
  uint64_t Extent = std::min(Map.Size - 1, UINT64_MAX - Map.Start.Value);
  return Mapping{Map.Start, Map.Start + Extent, 0, Object, Map.Executable};
}

} // namespace

ObjectRegistry::ObjectRegistry(const Header &Head, int64_t RecordedAt)
    : Is64Bit(Head.Arch.ends_with("64")) {
  Common.RecordedAt = RecordedAt;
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
  return Object;
}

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
  Object.Deleted = Path != Map.Path;
  Object.DeviceMajor = Map.DeviceMajor;
  Object.DeviceMinor = Map.DeviceMinor;
  Object.Inode = Map.Inode;
  Object.InodeGeneration = Map.InodeGeneration;
  Object.Pid = Map.Pid;
  Object.ReferenceAddress = Reference;
  if (Map.Id.empty()) {
    AtPath &Here = Paths[std::string(Path)];
    Here.Objects.emplace_back(Objects.size());
    if (Here.Ids.size() == 1)
      Object.Id = Here.Ids.front();
  }
  return Found = Objects.add(std::move(Object));
}

ObjectId ObjectRegistry::jitOf(int32_t Pid) {
  ObjectId &Found = Jits[Pid];
  if (!Found) {
    Found = Objects.add(blank(ObjectKind::Jit, jitMapPath(Pid)));
    Objects[Found].Name = "[JIT] tid " + std::to_string(Pid);
    Objects[Found].Pid = Pid;
  }
  return Found;
}

std::optional<Mapping> ObjectRegistry::userMapping(const MmapRecord &Map) {
  llvm::StringRef Path = Map.Path;
  Path.consume_back(" (deleted)");
  bool Anonymous = isAnonymous(Path);
  if (Anonymous && Map.Executable)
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

  // A 32-bit process has another vDSO under the same name.
  constexpr RuntimeAddress Top32Bit(UINT32_MAX);
  bool IsCompat =
      IsVdso && Map.Start <= Top32Bit && Map.Id.empty() &&
      (Paths.contains("[vdso32]") || (Is64Bit && !Paths.contains(Path)));
  std::optional<Mapping> Range =
      rangeOf(Map, intern(IsVdso ? ObjectKind::Vdso : ObjectKind::File,
                          IsCompat ? "[vdso32]" : Path, Map));
  // Old kernels give the vDSO's address as its offset.
  if (Range)
    Range->Bias = (IsVdso ? 0 : Map.Offset.Value) - Map.Start.Value;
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
  for (MappedObject &Object : Objects)
    if (Object.Kind == ObjectKind::KernelModule) {
      Object.KernelId = Objects[Kernel].Id;
      Object.KernelSymbol = Objects[Kernel].ReferenceSymbol;
      Object.KernelAddress = Objects[Kernel].ReferenceAddress;
    }
  return std::move(Objects);
}

} // namespace llperf
