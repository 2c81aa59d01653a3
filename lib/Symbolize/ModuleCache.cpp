#include "Symbolize/ModuleCache.h"

#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "Symbolize/JitMapSymbols.h"

#include "llvm/Support/Path.h"

namespace llperf {
namespace {

using Opened = llvm::Expected<std::shared_ptr<Module>>;

/// Whether the file is named as runtimes name their maps: `perf-PID.map`.
bool isJitMapPath(const std::string &Path) {
  llvm::StringRef Name = llvm::sys::path::filename(Path);
  return Name.starts_with("perf-") && Name.ends_with(".map");
}

WantedObject describe(const std::string &Path, const BuildId &Id) {
  WantedObject Wanted{.Path = Path, .Id = Id, .PathIsLocal = true};
  if (Path.starts_with("[kernel.kallsyms]"))
    Wanted.Kind = WantedObject::Type::Kernel;
  else if (Path.starts_with("[vdso"))
    Wanted.Kind = WantedObject::Type::Vdso;
  else if (Path.starts_with('[') && Path.ends_with(']'))
    Wanted.Kind = WantedObject::Type::KernelModule;
  if (Wanted.Kind != WantedObject::Type::File)
    Wanted.KernelRelease = running::kernelRelease();
  return Wanted;
}

llvm::Error explainFailure(const WantedObject &Wanted,
                           const std::vector<Refusal> &Refused,
                           const SearchOptions &Search) {
  if (!Refused.empty())
    return makeError(Refused.front().message());
  if (Wanted.Id.empty())
    return makeError(Wanted.Path + ": No such file or directory");
  return makeError(
      (Wanted.Path.empty() ? "" : Wanted.Path + ": ") +
      "found no file with build id " + Wanted.Id.hex() +
      (Search.IndexDir.empty() || Search.Reader == DwarfReader::Llvm
           ? ""
           : ", and no index of it in " + Search.IndexDir) +
      (Search.DisplacedDebugDirs.empty()
           ? "; try --debug-file-directory"
           : "; --debug-file-directory replaced " +
                 Search.DisplacedDebugDirs.front() + ", so give that too") +
      (Search.Debuginfod ? "" : ", or set DEBUGINFOD_URLS"));
}

Opened openFile(const std::shared_ptr<ObjectFiles> &Files) {
  if (!Files->primary())
    return explainFailure(Files->wanted(), Files->refusals(), Files->options());
  return std::make_shared<Module>(Files);
}

Opened openKallsyms(const std::shared_ptr<ObjectFiles> &Files,
                    const WantedObject &Kernel, const Kallsyms &List) {
  if (List.Table)
    return std::make_shared<Module>(Files, List);
  if (Files->options().Kallsyms.empty() && Files->primary())
    return std::make_shared<Module>(Files);
  return explainFailure(Kernel,
                        List.Refused.empty() ? Files->refusals() : List.Refused,
                        Files->options());
}

Opened openKernelModule(const std::shared_ptr<ObjectFiles> &Files,
                        KernelLists &Lists) {
  const WantedObject &Wanted = Files->wanted();
  if (Files->hasSymbols(ObjectFiles::Reach::Local))
    return openFile(Files);
  const Kallsyms &List =
      Lists.get({.PathIsLocal = true}, KallsymsOrder::RunningOnly);
  std::string Name = kernelModuleName(Wanted.Path);
  if (List.moduleStart(Name) && !List.refuseModule(Name, Wanted.Id))
    return std::make_shared<Module>(Files, List);
  return openFile(Files);
}

Opened openAnyKind(const std::shared_ptr<ObjectFiles> &Files,
                   KernelLists &Lists) {
  const WantedObject &Wanted = Files->wanted();
  if (Wanted.Kind == WantedObject::Type::KernelModule)
    return openKernelModule(Files, Lists);
  if (Wanted.Kind == WantedObject::Type::Kernel && !prefersVmlinux(*Files))
    return openKallsyms(Files, Wanted, Lists.forKernel(Wanted));
  return openFile(Files);
}

} // namespace

std::shared_ptr<Module> ModuleCache::share(std::shared_ptr<Module> Fresh) {
  const ElfImage &Image = *Fresh->files().primary();
  if (Image.buildId().empty())
    return Fresh;
  if (Copies.size() > 2 * Limit)
    std::erase_if(Copies,
                  [](const auto &Each) { return Each.second.expired(); });
  std::weak_ptr<Module> &Last = Copies[{Image.buildId(), Image.bytes().size()}];
  if (std::shared_ptr<Module> Known = Last.lock())
    if (!Known->files().hasChanged() &&
        Known->files().holdings() == Fresh->files().holdings())
      return Known;
  Last = Fresh;
  return Fresh;
}

llvm::Expected<ModuleCache::Entry> ModuleCache::openAnew(const Key &Wanted,
                                                         const Entry *Stale) {
  const auto &[Path, Id] = Wanted;
  const auto Files = std::make_shared<ObjectFiles>(Context, describe(Path, Id));
  Entry Fresh{FileIdentity::of(Path)};
  if (Id.empty() && isJitMapPath(Path)) {
    options().OnRead(Path);
    if (Stale && Stale->JitMap && Stale->JitMap->readAppended())
      Fresh.JitMap = Stale->JitMap;
    else if (llvm::Error Failure =
                 JitMapSymbols::read(Path).moveInto(Fresh.JitMap))
      return Failure;
    Fresh.Opened = std::make_shared<Module>(
        Files, Fresh.JitMap, FileProblem{Path, Fresh.JitMap->damage()});
    return Fresh;
  }
  if (llvm::Error Failure = openAnyKind(Files, Lists).moveInto(Fresh.Opened))
    return Failure;
  // A file that is opened again has changed.
  if (Files->wanted().Kind == WantedObject::Type::File && !Stale)
    Fresh.Opened = share(Fresh.Opened);
  return Fresh;
}

/// Closing the one used longest ago would miss every time when more modules
/// than the limit are asked for in turn. Closing any one misses only a share.
void ModuleCache::keep(const Key &Wanted, Entry Opened) {
  const auto [Place, IsNew] =
      Entries.insert_or_assign(Wanted, std::move(Opened));
  if (!IsNew)
    return;
  if (Slots.size() < Limit)
    Slots.push_back(Place);
  else
    Entries.erase(std::exchange(Slots[Chance() % Limit], Place));
}

Opened ModuleCache::open(const std::string &Path, const BuildId &Id) {
  const Key Wanted(Path, Id);
  const auto Known = Entries.find(Wanted);
  Entry *Kept = Known == Entries.end() ? nullptr : &Known->second;
  if (Kept && Kept->Opened && Kept->AtPath == FileIdentity::of(Path) &&
      !Kept->Opened->files().hasChanged())
    return Kept->Opened;
  llvm::Expected<Entry> Fresh = openAnew(Wanted, Kept);
  if (!Fresh) {
    if (Kept)
      *Kept = {};
    return Fresh.takeError();
  }
  keep(Wanted, *Fresh);
  return Fresh->Opened;
}

Opened ModuleCache::openKernel() {
  if (Kernel && !Kernel->files().hasChanged())
    return Kernel;
  const SearchOptions &Options = Context->Options;
  WantedObject Wanted = describe("[kernel.kallsyms]", BuildId());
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
      return explainFailure(Wanted, Files->refusals(), Options);
    Wanted.Id = Vmlinux->buildId();
    IsOtherKernel =
        Options.Kallsyms.empty() && !Wanted.Id.accepts(running::kernelId());
  }
  Opened Result =
      IsOtherKernel
          ? openFile(Files)
          : openKallsyms(Files, Wanted,
                         Lists.get(Wanted, KallsymsOrder::RunningOnly));
  if (Result)
    Kernel = *Result;
  return Result;
}

} // namespace llperf
