#include "Symbolize/ObjectNames.h"

#include "Object/DebugFileLayout.h"
#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "Support/Numbers.h"

#include "llvm/ADT/STLExtras.h"

#include <sys/sysmacros.h>

namespace llperf {
namespace {

void nameAddress(ObjectNames &Work, Location &Where, LinkAddress Inside) {
  Module &Names = *Work.Names;
  Where.Address = Inside + stepBack(Where);
  const SymbolEntry *Found = Names.symbolAt(Inside);
  // The kernel also runs code that it made, in places that no symbol is of.
  if (Found && Work.Object->isInKernel() && !Where.IsData && !Found->IsCode) {
    Where.Reason = Unresolved::BetweenSymbols;
  } else if (Found) {
    Work.setSymbol(Where, {Found->Start, Found->Start + Found->Size}, 0,
                   [&] { return Found->Name; });
  } else if (std::optional<LinkRange> Range = Names.unnamedFunctionAt(Inside)) {
    Where.Reason = Unresolved::Stripped;
    Work.setSymbol(Where, *Range, 1, [&] {
      return strippedName(Work.Object->Name, Range->Start);
    });
  } else {
    Where.Reason = Names.provenance().IsStripped ? Unresolved::Stripped
                                                 : Unresolved::BetweenSymbols;
  }
}

/// For code that was loaded Slide bytes above the addresses of its names.
void nameSlid(ObjectNames &Work, uint64_t Slide) {
  for (Location &Where : Work.Locations)
    nameAddress(Work, Where,
                LinkAddress(Where.Position - stepBack(Where) - Slide));
}

void leaveWithoutFile(ObjectNames &Work) {
  ObjectFiles &Files = *Work.Files;
  for (const auto &[Path, Message] : Files.takeProblems())
    Work.Object->Sources.Warnings.push_back((Path + ": ").append(Message));
  std::vector<Refusal> All = Files.refusals();
  llvm::append_range(All, Work.Refused);
  // A debug file of another build says nothing about the binary.
  llvm::erase_if(All, [](const Refusal &File) { return File.IsDebugFile; });
  bool IsReplaced = llvm::any_of(
      All, [](const Refusal &File) { return File.FoundId.has_value(); });
  bool IsUnreadable =
      Work.Object->Kind == ObjectKind::File &&
      llvm::any_of(All, [](const Refusal &File) { return !File.IsNotable; });
  if (IsReplaced || (Work.Object->Deleted && !IsUnreadable))
    Work.leaveUnnamed(Unresolved::FileReplaced);
  else
    Work.leaveUnnamed(IsUnreadable ? Unresolved::FileUnreadable
                                   : Unresolved::FileNotFound);
}

bool isAnotherInode(const MappedObject &Object, const ElfImage &Image) {
  const FileIdentity &File = Image.identity();
  if (Object.Inode == 0)
    return false;
  // Overlays and btrfs give stat a made-up device, of major number zero, and
  // overlays may set the inode number's high bits.
  if (major(File.Device) != 0 && Object.DeviceMajor != 0 &&
      File.Device != makedev(Object.DeviceMajor, Object.DeviceMinor))
    return true;
  if (static_cast<uint32_t>(File.Inode) != static_cast<uint32_t>(Object.Inode))
    return true;
  return Object.InodeGeneration != 0 && Image.inodeGeneration() != 0 &&
         Image.inodeGeneration() != Object.InodeGeneration;
}

std::string findChange(const MappedObject &Object, ObjectFiles &Files) {
  if (Object.Kind == ObjectKind::Vdso)
    return "";
  ImagePtr Image = Files.primary();
  // A live process led to the very file.
  if (Image->path().starts_with("/proc/") &&
      Image->identity().Inode == Object.Inode &&
      (Object.RecordedAt == 0 ||
       Image->identity().ModifiedAt <= Object.RecordedAt))
    return "";
  if (Object.RecordedAt != 0 &&
      Image->identity().ModifiedAt > Object.RecordedAt)
    return "it is newer than the recording";
  // A file under --symfs is a copy.
  if (!Files.options().SymFs.empty())
    return "";
  if (Object.Deleted)
    return "the file that ran had been deleted";
  if (Object.HadIdOfAnotherFile)
    return "the process had mapped another file at that path, as in a "
           "container, or it was replaced during the recording";
  return isAnotherInode(Object, *Image)
             ? "its device or inode is not the one recorded"
             : "";
}

/// How far the recorded kernel lay above the addresses in a table.
std::optional<uint64_t> kernelSlide(const MappedObject &Kernel,
                                    const SymbolTable &Table) {
  if (Kernel.ReferenceAddress.Value == 0)
    return std::nullopt;
  const SymbolEntry *Reference = Table.scanFor(Kernel.ReferenceSymbol);
  return Reference ? Kernel.ReferenceAddress.Value - Reference->Start.Value : 0;
}

/// Older saved profiles give the address of `_text` or `_stext`, and not which.
/// Kernels move by multiples of 2 MiB, which tells them apart.
std::optional<uint64_t> guessKernelSlide(const MappedObject &Kernel,
                                         const SymbolTable &Table) {
  for (const char *Name : {"_text", "_stext"})
    if (const SymbolEntry *Reference = Table.scanFor(Name))
      if (const uint64_t Slide =
              Kernel.ReferenceAddress.Value - Reference->Start.Value;
          Slide % (2 << 20) == 0)
        return Slide;
  return std::nullopt;
}

/// kallsyms gives only names, which a saved profile may have already.
bool canUseList(const ObjectNames &Work) {
  return Work.Saved.empty() || !llvm::all_of(Work.Saved, hasAddress);
}

void takeId(MappedObject &Object, const BuildId &OfFile) {
  if (Object.Id.empty() && !OfFile.empty()) {
    Object.Id = OfFile;
    Object.IdIsFromFile = true;
  }
}

/// A list's symbols have no sizes, so its last would cover whatever follows. It
/// has `_end` only if it has the variables.
void unnameDataPastKernel(ObjectNames &Work) {
  if (llvm::none_of(Work.Locations, std::mem_fn(&Location::IsData)))
    return;
  const SymbolEntry *End = Work.Names->symbols().scanFor("_end");
  for (Location &Where : Work.Locations)
    if (Where.IsData && (!End || Where.Address >= End->Start)) {
      Where.Function = {};
      Where.Reason = Unresolved::BetweenSymbols;
    }
}

/// perf's mapping of a module is as large as all its sections together, but
/// from Linux 6.4 other code follows the module's own.
void unnamePastModulesCode(ObjectNames &Work) {
  const ElfImage &Image = *Work.Files->primary();
  for (Location &Where : Work.Locations)
    if (Image.isRelocatable() && !Where.IsData &&
        Where.Address.Value - stepBack(Where) >= Image.residentCodeSize()) {
      Where.Function = {};
      Where.Reason = Unresolved::BetweenSymbols;
    }
}

/// False if the list does not hold the module, or holds another build of it.
bool nameModuleFromList(ObjectNames &Work, const MappedObject &Kernel,
                        const Kallsyms &List) {
  const std::shared_ptr<ObjectFiles> &Files = Work.Files;
  const MappedObject &Object = *Work.Object;
  std::string Name = kernelModuleName(Files->wanted().Path);
  std::optional<LinkAddress> Start = List.moduleStart(Name);
  if (!Start)
    return false;
  if (std::optional<Refusal> Other = List.refuseModule(Name, Object.Id)) {
    Work.Refused.push_back(*Other);
    return false;
  }
  // Modules move when they are loaded again. A saved list that has the kernel
  // where the recording does is taken to be of the same moment.
  const std::optional<uint64_t> Slide = kernelSlide(Kernel, *List.Table);
  const bool MayHaveMoved =
      List.IsRunningKernel || (Slide ? *Slide != 0 : !Work.Saved.empty());
  Work.Names = std::make_shared<Module>(Files, List);
  nameSlid(Work, MayHaveMoved && Object.ReferenceAddress.Value != 0
                     ? Object.ReferenceAddress.Value - Start->Value
                     : 0);
  return true;
}

} // namespace

void ObjectNames::setSymbol(Location &Where, LinkRange Range, uint64_t Serial,
                            llvm::function_ref<std::string()> MakeName) {
  SymbolId &Slot = Known[{Range.Start, Range.End, Serial}];
  if (!Slot)
    Slot = Symbols.add({Id, MakeName(), Range.Start, Range.End - Range.Start});
  Where.Function = Slot;
}

std::string strippedName(std::string_view Object, LinkAddress Start) {
  return std::string(Object) + "+" + hexText(Start.Value);
}

WantedObject wantedFor(const MappedObject &Object) {
  WantedObject Wanted{.Path = Object.Path,
                      .Id = Object.Id,
                      .Pid = Object.Pid,
                      .Inode = Object.Inode,
                      .IsDeleted = Object.Deleted,
                      .KernelRelease = Object.KernelRelease,
                      .RecordedKallsyms = Object.RecordedKallsyms};
  if (Object.Kind == ObjectKind::Vdso)
    Wanted.Kind = WantedObject::Type::Vdso;
  else if (Object.Kind == ObjectKind::Kernel)
    Wanted.Kind = WantedObject::Type::Kernel;
  else if (Object.Kind == ObjectKind::KernelModule)
    Wanted.Kind = WantedObject::Type::KernelModule;
  return Wanted;
}

void identifyFile(ObjectNames &Work) {
  MappedObject &Object = *Work.Object;
  if (!Object.Id.empty() || !Work.Files->primary())
    return;
  Object.Sources.Change = findChange(Object, *Work.Files);
  if (!Object.Sources.Change.empty())
    Work.doubt();
  takeId(Object, Work.Files->primary()->buildId());
}

void nameFile(ObjectNames &Work) {
  if (!Work.Names)
    return leaveWithoutFile(Work);
  ObjectFiles &Files = Work.Names->files();
  std::optional<DebugFileLayout> Recorded;
  if (!Files.layout())
    Recorded.emplace(*Files.primary(), Work.Object->CodeMappings);
  const auto LinkAddressOf = [&](FileOffset Offset) {
    return Recorded ? Recorded->linkAddress(Offset)
                    : Work.Names->linkAddress(Offset);
  };
  for (size_t I = 0; I < Work.Locations.size(); ++I) {
    Location &Where = Work.Locations[I];
    // The binary knew its layout better than a debug file alone may.
    if (!Work.Saved.empty() && hasAddress(Work.Saved[I]))
      nameAddress(Work, Where, Work.Saved[I].Address - stepBack(Where));
    else if (Where.IsData)
      nameAddress(Work, Where, LinkAddress(Where.Position));
    else if (std::optional<LinkAddress> Inside =
                 LinkAddressOf(FileOffset(Where.Position - stepBack(Where))))
      nameAddress(Work, Where, *Inside);
    else
      Where.Reason = Unresolved::OutsideSegments;
  }
}

void nameKernel(ObjectNames &Work, KernelLists &Lists) {
  const std::shared_ptr<ObjectFiles> &Files = Work.Files;
  MappedObject &Kernel = *Work.Object;
  // Without the kernel's place, the running kernel's list is the better guess.
  bool IsPlaced =
      Kernel.ReferenceAddress.Value != 0 || !Files->options().Vmlinux.empty();
  const Kallsyms Unread;
  const Kallsyms &List =
      !canUseList(Work) || (IsPlaced && prefersVmlinux(*Files))
          ? Unread
          : Lists.forKernel(Files->wanted());
  Work.Refused = List.Refused;
  if (List.Table)
    Work.Names = std::make_shared<Module>(Files, List);
  else if (Files->hasSymbols())
    Work.Names = std::make_shared<Module>(Files);
  else if (List.WasHidden)
    Work.leaveUnnamed(Unresolved::KernelAddressesHidden);
  else
    leaveWithoutFile(Work);
  if (!Work.Names)
    return;
  const SymbolTable &Table = Work.Names->symbols();
  const bool LacksSymbol = !Work.Saved.empty() && Kernel.isRelocated() &&
                           Kernel.ReferenceSymbol.empty();
  const std::optional<uint64_t> Slide =
      (LacksSymbol ? guessKernelSlide : kernelSlide)(Kernel, Table);
  if (LacksSymbol && !Slide) {
    Work.Names = nullptr;
    return;
  }
  // The running kernel may have been booted again since a profile was saved.
  if (!Slide && (!Work.Saved.empty() ||
                 (!Kernel.ReferenceSymbol.empty() && !List.IsRunningKernel)))
    Work.doubt();
  nameSlid(Work, Slide.value_or(0));
  unnameDataPastKernel(Work);
  if (!List.Table || List.IsRunningKernel)
    takeId(Kernel,
           List.Table ? running::kernelId() : Files->primary()->buildId());
}

void nameKernelModule(ObjectNames &Work, ObjectFiles::Reach HowFar,
                      KernelLists &Lists) {
  const MappedObject &Object = *Work.Object;
  bool WasHidden = false;
  if (!Work.Files->hasSymbols(HowFar) && canUseList(Work)) {
    const MappedObject Kernel{.Kind = ObjectKind::Kernel,
                              .Id = Object.KernelId,
                              .KernelRelease = Object.KernelRelease,
                              .ReferenceSymbol = Object.KernelSymbol,
                              .ReferenceAddress = Object.KernelAddress,
                              .RecordedKallsyms = Object.RecordedKallsyms};
    const Kallsyms &List = Lists.forModules(wantedFor(Kernel));
    if (nameModuleFromList(Work, Kernel, List))
      return;
    WasHidden = List.WasHidden && !List.Table;
  }
  if (Work.Files->hasSymbols()) {
    Work.Names = std::make_shared<Module>(Work.Files);
    identifyFile(Work);
    nameSlid(Work, Object.ReferenceAddress.Value);
    unnamePastModulesCode(Work);
  } else if (WasHidden) {
    Work.leaveUnnamed(Unresolved::KernelAddressesHidden);
  } else {
    leaveWithoutFile(Work);
  }
}

void nameFromRecording(ObjectNames &Work) {
  const MappedObject &Object = *Work.Object;
  if (Object.Symbol.Name.empty()) {
    Work.leaveUnnamed(Object.Kind == ObjectKind::Unknown ? Unresolved::NoMapping
                                                         : Unresolved::NoFile);
    return;
  }
  LinkAddress Start(Object.ReferenceAddress.Value);
  for (Location &Where : Work.Locations)
    Work.setSymbol(Where, {Start, Start + Object.Symbol.Size}, 0,
                   [&] { return Object.Symbol.Name; });
}

} // namespace llperf
