#include "Requests/Targets.h"

#include "Object/JitFiles.h"
#include "Object/RunningSystem.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;

namespace llperf::requests {

llvm::Error Targets::checkGiven() {
  if (Options.namesProcess())
    return readMaps();
  if (!Options.namesAnything())
    return llvm::Error::success();
  const Target &Main = given();
  if (!Main.Opened)
    return makeError(Main.Error);
  if (Options.Section.empty())
    return llvm::Error::success();
  if (ImagePtr Image = Main.Opened->files().primary())
    for (const ElfSection &Section : Image->sections())
      if (Section.Name == Options.Section) {
        SectionRange = Section.range();
        return llvm::Error::success();
      }
  return makeError(Main.Name + ": cannot find section " + Options.Section);
}

llvm::Error Targets::readMaps() {
  if (Options.Pid)
    return Live.read();
  if (llvm::Error Failure = ProcessMaps::read(Options.MapsPath).moveInto(Saved))
    return Failure;
  if (!Saved.damage().empty())
    Warn(Saved.damage());
  return llvm::Error::success();
}

const Target &Targets::keep(
    std::string Name, const BuildId &Id,
    llvm::function_ref<llvm::Expected<std::shared_ptr<Module>>()> Open) {
  auto [Entry, IsNew] = InBatch.try_emplace({Name, Id});
  Target &Kept = Entry->second;
  if (IsNew) {
    Kept.Name = Name.empty() ? StringRef(Id.hex()).upper() : std::move(Name);
    if (llvm::Error Failure = Open().moveInto(Kept.Opened))
      Kept.Error = llvm::toString(std::move(Failure));
  }
  return Kept;
}

const Target &Targets::open(const std::string &Path, const BuildId &Id) {
  return keep(Path, Id, [&] { return Cache.open(Path, Id); });
}

const Target &Targets::kernel() {
  return keep("[kernel]", {}, [&] { return Cache.openKernel(); });
}

const Target &Targets::given() {
  if (!Given) {
    if (Options.Kernel)
      Given = &kernel();
    else
      Given =
          Options.namesFile() ? &open(Options.Object, Options.Id) : &Nothing;
  }
  return *Given;
}

const Target &Targets::named(const ModuleName &Name) {
  if (Name.empty())
    return given();
  if (LastNamed && Name == LastName)
    return *LastNamed;
  using llvm::sys::path::filename;
  BuildId Id = BuildId::fromHex(Name.HexId).value_or(BuildId());
  bool MeansGiven =
      !Options.Object.empty() &&
      (Name.Path.empty() || filename(Name.Path) == filename(Options.Object));
  LastName = Name;
  LastNamed = MeansGiven ? &open(Options.Object, Id.empty() ? Options.Id : Id)
                         : &open(std::string(Name.Path), Id);
  return *LastNamed;
}

const Target &Targets::jitMap() {
  // Its plain path, if it has one here, outlasts the process.
  if (JitMapPath.empty() || !running::hasEnded(Options.Pid)) {
    const std::string Own = jitMapPath(running::ownNumberOf(Options.Pid));
    const std::string Rooted = running::rootOf(Options.Pid) + Own;
    JitMapPath = llvm::sys::fs::equivalent(Rooted, Own) ? Own : Rooted;
  }
  return FileIdentity::of(JitMapPath) ? open(JitMapPath, {}) : Nothing;
}

/// A runtime may keep its code in a memfd or another deleted file, and a
/// program may be run from one.
bool Targets::isJitMemory(const ProcessMaps::Mapping &Mapping) const {
  if (!Mapping.Path.starts_with('/'))
    return Mapping.Path != "[vdso]";
  if (!Mapping.Deleted || !Options.Pid)
    return !Mapping.isFile();
  const auto File = llvm::expectedToOptional(
      MappedFile::open(pathInLiveProcess(Options.Pid, Mapping)));
  return File ? !File->bytes().starts_with("\177ELF") : !Mapping.isFile();
}

const Target &Targets::mapped(const ProcessMaps::Mapping &Mapping) {
  const std::string &Path = Mapping.Path;
  if (Path == "[vdso]")
    return open(Path, {});
  std::string Name = Mapping.Deleted ? Path + " (deleted)" : Path;
  return keep(Name, {}, [&]() -> llvm::Expected<std::shared_ptr<Module>> {
    std::string Usable = Mapping.Deleted ? "" : Path;
    if (Options.Pid)
      Usable = pathInLiveProcess(Options.Pid, Mapping);
    if (Usable.empty() && Options.Pid && running::hasEnded(Options.Pid))
      return makeError("process " + llvm::Twine(Options.Pid) +
                       " has ended, and the file that it had at " + Path +
                       " is out of reach");
    if (Usable.empty())
      return makeError(Path + " was deleted or replaced after the process "
                              "mapped it; name a copy with --obj and "
                              "--file-offsets");
    if (!Options.Pid && Mapping.Inode != 0 && FileIdentity::of(Path) &&
        !hasInode(Path, Mapping.Inode))
      Warn(Path + " has another inode than in " + Options.MapsPath +
           "; if it was rebuilt since, its answers are wrong");
    return Cache.open(Usable, {});
  });
}

Targets::Place Targets::locateInProcess(RuntimeAddress Where) {
  const ProcessMaps::Mapping *Mapping =
      Options.Pid ? Live.find(Where) : Saved.find(Where);
  if (!Mapping)
    return {&Nothing};
  auto &[In, IsJit] = ByMapping[{Mapping->Start, Mapping->Inode}];
  if (!In) {
    IsJit = isJitMemory(*Mapping);
    In = !IsJit ? &mapped(*Mapping) : Options.Pid ? &jitMap() : &Nothing;
  }
  if (!In->Opened)
    return {In, std::nullopt, IsJit};
  if (IsJit)
    return {In, LinkAddress(Where.Value), IsJit};
  return {In, In->Opened->linkAddress(Mapping->offsetOf(Where))};
}

Targets::Place Targets::locate(const ModuleName &Name, uint64_t Address,
                               bool IsFileOffset) {
  Address -= Options.AdjustVma;
  if (Options.ReturnAddresses && Address > 0)
    --Address;
  if (Name.empty() && Options.namesProcess())
    return locateInProcess(RuntimeAddress(Address));
  const Target &In = named(Name);
  if (!In.Opened)
    return {&In};
  if (Options.FileOffsets || IsFileOffset)
    return {&In, In.Opened->linkAddress(FileOffset(Address))};
  if (!SectionRange)
    return {&In, LinkAddress(Address)};
  if (Address >= SectionRange->End - SectionRange->Start)
    return {&In};
  return {&In, SectionRange->Start + Address};
}

void Targets::endBatch() {
  for (auto &[Key, Each] : InBatch)
    if (Each.Opened)
      for (const std::string &Message : Each.Opened->takeWarnings())
        Warn(Message);
  InBatch.clear();
  ByMapping.clear();
  Given = LastNamed = nullptr;
  Live.doubt();
}

} // namespace llperf::requests
