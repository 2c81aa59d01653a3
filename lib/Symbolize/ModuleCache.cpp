#include "Symbolize/ModuleCache.h"

#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "Symbolize/JitMapSymbols.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

using Opened = llvm::Expected<std::shared_ptr<Module>>;

WantedObject describe(const std::string &Path, const BuildId &Id, int32_t Pid) {
  WantedObject Wanted{.Path = Path, .Id = Id, .PathIsLocal = true, .Pid = Pid};
  if (Path.starts_with("[kernel.kallsyms]"))
    Wanted.Kind = WantedObject::Type::Kernel;
  else if (Path.starts_with("[vdso"))
    Wanted.Kind = WantedObject::Type::Vdso;
  else if (Path.starts_with('[') && Path.ends_with(']'))
    Wanted.Kind = WantedObject::Type::KernelModule;
  if (Wanted.Kind != WantedObject::Type::File)
    Wanted.KernelRelease = running::kernelRelease();
  else if (Pid > 0)
    Wanted.Inode = FileIdentity::of(running::rootOf(Pid) + Path)
                       .value_or(FileIdentity())
                       .Inode;
  return Wanted;
}

llvm::Error explainFailure(const WantedObject &Wanted,
                           const std::vector<Refusal> &Refused) {
  if (!Refused.empty())
    return makeError(Refused.front().message());
  auto Absent = std::make_error_code(std::errc::no_such_file_or_directory);
  if (Wanted.Id.empty())
    return llvm::createStringError(Absent,
                                   Wanted.Path + ": " + Absent.message());
  return llvm::createStringError(
      Absent, (Wanted.Path.empty() ? "" : Wanted.Path + ": ") +
                  "found no file with build id " + Wanted.Id.hex() +
                  "; try --debug-file-directory, or set DEBUGINFOD_URLS");
}

Opened openFile(const std::shared_ptr<ObjectFiles> &Files) {
  if (!Files->primary())
    return explainFailure(Files->wanted(), Files->refusals());
  return std::make_shared<Module>(Files);
}

Opened openKallsyms(const std::shared_ptr<ObjectFiles> &Files,
                    const WantedObject &Kernel, KallsymsOrder Order) {
  Kallsyms List = findKallsyms(Files->options(), Kernel, Order);
  if (List.Table)
    return std::make_shared<Module>(Files, List);
  if (Files->options().Kallsyms.empty() && Files->primary())
    return std::make_shared<Module>(Files);
  llvm::append_range(List.Refused, Files->refusals());
  return explainFailure(Kernel, List.Refused);
}

Opened openKernelModule(const std::shared_ptr<ObjectFiles> &Files) {
  const WantedObject &Wanted = Files->wanted();
  if (!Files->symbols(ObjectFiles::Reach::Local).empty())
    return openFile(Files);
  Kallsyms List = findKallsyms(Files->options(), {.PathIsLocal = true},
                               KallsymsOrder::RunningOnly);
  std::string Name = kernelModuleName(Wanted.Path);
  if (List.moduleStart(Name) && !List.refuseModule(Name, Wanted.Id))
    return std::make_shared<Module>(Files, List);
  return openFile(Files);
}

Opened openJitMap(const std::shared_ptr<ObjectFiles> &Files) {
  auto Table = readJitMapSymbols(Files->wanted().Path);
  if (!Table)
    return Table.takeError();
  return std::make_shared<Module>(
      Files, Kallsyms{.Table = *Table, .Path = Files->wanted().Path});
}

Opened openAnyKind(const std::shared_ptr<ObjectFiles> &Files) {
  if (Files->wanted().Id.empty() && isJitMapPath(Files->wanted().Path))
    return openJitMap(Files);
  WantedObject::Type Kind = Files->wanted().Kind;
  if (Kind == WantedObject::Type::KernelModule)
    return openKernelModule(Files);
  if (Kind == WantedObject::Type::Kernel && !prefersVmlinux(*Files))
    return openKallsyms(Files, Files->wanted(), KallsymsOrder::CacheFirst);
  return openFile(Files);
}

} // namespace

Opened ModuleCache::open(const std::string &Path, const BuildId &Id,
                         int32_t Pid) {
  std::optional<FileIdentity> AtPath = FileIdentity::of(Path);
  auto Known = llvm::find_if(Entries, [&](const Entry &E) {
    return E.Path == Path && E.Id == Id && E.Pid == Pid;
  });
  if (Known != Entries.end()) {
    if (Known->AtPath == AtPath &&
        (Known->UsedPath == Path ||
         Known->Used == FileIdentity::of(Known->UsedPath))) {
      std::rotate(Known, Known + 1, Entries.end());
      return Entries.back().Opened;
    }
    Entries.erase(Known);
  }

  auto Files = std::make_shared<ObjectFiles>(Context, describe(Path, Id, Pid));
  Opened Result = openAnyKind(Files);
  if (!Result)
    return Result;
  if (!Entries.empty() && Entries.size() >= Limit)
    Entries.erase(Entries.begin());
  std::string UsedPath =
      Files->wanted().Kind == WantedObject::Type::File && Files->primary()
          ? Files->primary()->path()
          : Path;
  Entries.push_back(
      {Path, Id, Pid, UsedPath, AtPath, FileIdentity::of(UsedPath), *Result});
  return Result;
}

Opened ModuleCache::openKernel() {
  if (Kernel)
    return Kernel;
  const SearchOptions &Options = Context->Options;
  WantedObject Wanted = describe("[kernel.kallsyms]", BuildId(), -1);
  if (Options.Vmlinux.empty() && Options.Kallsyms.empty())
    Wanted.Id = running::kernelId();
  else
    Wanted.KernelRelease.clear();
  auto Files = std::make_shared<ObjectFiles>(Context, Wanted);

  // The running kernel's addresses apply to a --vmlinux only if it is that one.
  bool IsOtherKernel = false;
  if (!Options.Vmlinux.empty()) {
    ImagePtr Vmlinux = Files->primary();
    if (!Vmlinux)
      return explainFailure(Wanted, Files->refusals());
    Wanted.Id = Vmlinux->buildId();
    IsOtherKernel =
        Options.Kallsyms.empty() && !Wanted.Id.accepts(running::kernelId());
  }
  Opened Result = IsOtherKernel
                      ? openFile(Files)
                      : openKallsyms(Files, Wanted, KallsymsOrder::RunningOnly);
  if (Result)
    Kernel = *Result;
  return Result;
}

} // namespace llperf
