#include "Object/SearchPaths.h"

#include "Object/RunningSystem.h"
#include "Support/ByteCursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <array>

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace llperf {
namespace {

using Role = Candidate::Role;
using Type = WantedObject::Type;

std::string join(llvm::StringRef Folder, llvm::StringRef Rest) {
  llvm::SmallString<256> Path(Folder);
  path::append(Path, Rest);
  return std::string(Path);
}

std::string realFolder(const std::string &File) {
  llvm::SmallString<256> Real;
  if (fs::real_path(File, Real))
    Real = File;
  return path::parent_path(Real).str();
}

/// The debug folders, under --symfs first.
std::vector<std::string> debugFolders(const SearchOptions &Options) {
  std::vector<std::string> Folders;
  if (!Options.SymFs.empty()) {
    for (const std::string &Folder : Options.DebugDirs)
      Folders.push_back(join(Options.SymFs, Folder));
    Folders.push_back(join(Options.SymFs, "/usr/lib/debug"));
  }
  llvm::append_range(Folders, Options.DebugDirs);
  return Folders;
}

/// ROOT/.build-id/ab/cdef, to which Suffix can be added. perf cuts or pads ids
/// to one length, so the entry may be under a longer or shorter one.
std::string idEntry(const std::string &Root, const BuildId &Id,
                    llvm::StringRef Suffix) {
  std::string Hex = Id.hex(), Head = Hex.substr(0, 2);
  std::string Folder = join(Root, ".build-id/" + Head);
  std::string Exact = join(Folder, Hex.substr(2));
  if (fs::exists(Exact + Suffix))
    return Exact;
  std::error_code Failure;
  for (fs::directory_iterator Entry(Folder, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    llvm::StringRef Name = path::filename(Entry->path());
    Name.consume_back(Suffix);
    if (std::optional<BuildId> Listed = BuildId::fromHex(Head + Name.str());
        Listed && (Id.accepts(*Listed) || Listed->accepts(Id)))
      return join(Folder, Name);
  }
  return Exact;
}

/// In perf's cache an entry is a folder of files; before perf 4.8, the file.
std::vector<std::string> cachePaths(const SearchOptions &Options,
                                    const std::string &Recorded,
                                    const BuildId &Id, const char *File) {
  std::vector<std::string> Paths;
  if (Options.BuildIdDir.empty() || Id.empty())
    return Paths;
  for (const std::string &Entry :
       {idEntry(Options.BuildIdDir, Id, ""),
        join(join(Options.BuildIdDir, Recorded), Id.hex())})
    Paths.push_back(fs::is_directory(Entry) ? join(Entry, File) : Entry);
  return Paths;
}

/// A path of the recording machine. With --symfs, only an id can tell that a
/// file outside it is the same.
void addRecordedPath(const SearchOptions &Options, const WantedObject &Wanted,
                     const std::string &Path, Candidates &Out) {
  if (!Options.SymFs.empty())
    Out.push_back({join(Options.SymFs, Path)});
  if (Options.SymFs.empty() || !Wanted.Id.empty() || Wanted.PathIsLocal)
    Out.push_back({Path});
}

void addFilePaths(const SearchOptions &Options, const WantedObject &Wanted,
                  Candidates &Out) {
  const std::string &Path = Wanted.Path;
  // With no id, only the inode can vouch for a file, and the path may lead to
  // another. With one, the path is better, since debug files are found by it.
  if (Wanted.Id.empty() && Wanted.Inode != 0 && Options.SymFs.empty() &&
      !hasInode(Path, Wanted.Inode))
    if (std::string Mapped =
            running::pathToMappedFile(Wanted.Pid, Path, Wanted.Inode);
        !Mapped.empty())
      Out.push_back({std::move(Mapped)});
  addRecordedPath(Options, Wanted, Path, Out);
  if (Wanted.Id.empty())
    return;
  if (!Options.SymFs.empty())
    Out.push_back({join(Options.SymFs, path::filename(Path))});
  if (Wanted.Pid <= 0)
    return;
  Out.push_back({join(running::rootOf(Wanted.Pid), Path), Role::Guess});
  Out.push_back({running::procPath(Wanted.Pid, "exe"), Role::Guess});
  if (Wanted.IsDeleted ||
      !(Wanted.Inode ? hasInode(Path, Wanted.Inode) : fs::exists(Path)))
    Out.push_back({running::pathToMappedFile(Wanted.Pid, Path, Wanted.Inode),
                   Role::Guess});
}

void addKernelPaths(const SearchOptions &Options, const WantedObject &Wanted,
                    Candidates &Out) {
  if (!Options.Vmlinux.empty())
    Out.push_back({Options.Vmlinux, Role::NamedByUser});
  if (Wanted.Path.starts_with('/'))
    addRecordedPath(Options, Wanted, Wanted.Path, Out);
  if (!Wanted.Id.empty()) {
    Out.push_back({"vmlinux", Role::Guess});
    for (const char *Path : {"/vmlinux", "/boot/vmlinux"})
      Out.push_back({join(Options.SymFs, Path), Role::Guess});
  }
  const std::string &Release = Wanted.KernelRelease;
  if (Release.empty())
    return;
  std::string InBoot = "/boot/vmlinux-" + Release;
  std::string Modules = "/lib/modules/" + Release;
  for (const std::string &Folder : debugFolders(Options))
    for (const std::string &Path :
         {InBoot, InBoot + ".debug", Modules + "/vmlinux"})
      Out.push_back({join(Folder, Path)});
  addRecordedPath(Options, Wanted, InBoot, Out);
  addRecordedPath(Options, Wanted, Modules + "/build/vmlinux", Out);
}

constexpr std::array ModuleSuffixes = {"", ".xz", ".zst", ".gz"};

/// `a/b.ko` for `a/b.ko.xz`; nothing if it is not a module's path.
std::string unpackedModulePath(llvm::StringRef Path) {
  for (const char *Suffix : ModuleSuffixes)
    Path.consume_back(Suffix);
  return Path.ends_with(".ko") ? Path.str() : "";
}

void addModulePaths(const SearchOptions &Options, const WantedObject &Wanted,
                    Candidates &Out) {
  if (!Wanted.Path.starts_with('[')) {
    addRecordedPath(Options, Wanted, Wanted.Path, Out);
    if (std::string Plain = unpackedModulePath(Wanted.Path); !Plain.empty())
      for (const char *Suffix : ModuleSuffixes)
        addRecordedPath(Options, Wanted, Plain + Suffix, Out);
  }
  // A release such as `../..` would have the whole disk searched.
  llvm::StringRef Release = Wanted.KernelRelease;
  if (Release.empty() || Release.starts_with(".") || Release.contains('/') ||
      llvm::any_of(Out, [](const Candidate &C) { return fs::exists(C.Path); }))
    return;
  std::string Name = kernelModuleName(Wanted.Path);
  std::vector<std::string> Found;
  std::error_code Failure;
  for (fs::recursive_directory_iterator
           Entry(join(Options.SymFs, "/lib/modules/" + Wanted.KernelRelease),
                 Failure, /*follow_symlinks=*/false),
       End;
       !Failure && Entry != End; Entry.increment(Failure))
    if (isKernelModulePath(Entry->path()) &&
        kernelModuleName(Entry->path()) == Name)
      Found.push_back(Entry->path());
  std::sort(Found.begin(), Found.end());
  for (std::string &Path : Found)
    Out.push_back({std::move(Path)});
}

void addDebugLinkPaths(const SearchOptions &Options, const WantedObject &Wanted,
                       const ElfImage &Binary, Candidates &Out) {
  const ElfSection *Link = Binary.section(".gnu_debuglink");
  if (!Link)
    return;
  ByteCursor In(Link->Stored, Binary.isLittleEndian());
  std::string Name(In.cString());
  In.skip(3 - (Name.size() % 4));
  uint32_t Checksum = In.u32();
  if (!In)
    return;
  auto Add = [&](const std::string &Folder) {
    Out.push_back({join(Folder, Name), Role::DebugFile, Checksum});
  };
  // The binary may have come from a cache, or through a symbolic link.
  std::string Recorded = path::parent_path(Wanted.Path).str();
  std::string Real = realFolder(Binary.path());
  for (const std::string &Folder : {Real, join(Options.SymFs, Recorded),
                                    path::parent_path(Binary.path()).str()}) {
    Add(Folder);
    Add(join(Folder, ".debug"));
  }
  for (const std::string &Root : debugFolders(Options))
    for (const std::string &Folder : {Recorded, Real, std::string()})
      Add(join(Root, Folder));
}

} // namespace

Candidates binaryPaths(const SearchOptions &Options,
                       const WantedObject &Wanted) {
  Candidates Out;
  if (Wanted.Kind == Type::Kernel)
    addKernelPaths(Options, Wanted, Out);
  else if (Wanted.Kind == Type::KernelModule)
    addModulePaths(Options, Wanted, Out);
  else if (Wanted.Kind == Type::File && !Wanted.Path.empty())
    addFilePaths(Options, Wanted, Out);
  else if (Wanted.Kind == Type::Vdso &&
           (!Wanted.Id.empty() ||
            (Wanted.Path == "[vdso]" && mayBeRunningKernel(Options, Wanted))))
    Out.push_back({"[vdso]", Role::OwnVdso});
  return Out;
}

Candidates pathsById(SearchContext &Search, const WantedObject &Wanted,
                     const BuildId &Id) {
  Candidates Out;
  if (Id.empty())
    return Out;
  const SearchOptions &Options = Search.Options;
  for (std::string &Path : Search.Given.withId(Id, Wanted.Path))
    Out.push_back({std::move(Path), Role::NamedByUser});
  // An old cache's entry for a kernel is its kallsyms.
  Role AsBinary = Wanted.Kind == Type::Kernel ? Role::Guess : Role::Binary;
  for (std::string &Path :
       cachePaths(Options, Wanted.Path, Id,
                  Wanted.Kind == Type::Vdso ? "vdso" : "elf"))
    Out.push_back({std::move(Path), AsBinary});
  for (const std::string &Folder : debugFolders(Options)) {
    std::string Entry = idEntry(Folder, Id, ".debug");
    Out.push_back({Entry + ".debug", Role::DebugFile});
    Out.push_back({Entry});
  }
  for (std::string &Path : cachePaths(Options, Wanted.Path, Id, "debug"))
    Out.push_back({std::move(Path), Role::DebugFile});
  return Out;
}

Candidates pathsByName(const SearchOptions &Options, const WantedObject &Wanted,
                       const ElfImage *Binary) {
  Candidates Out;
  if (Binary)
    addDebugLinkPaths(Options, Wanted, *Binary, Out);
  std::string Path = Wanted.Path;
  if (Wanted.Kind == Type::KernelModule) {
    llvm::StringRef Found =
        Binary && Path.starts_with('[') ? Binary->path() : Path;
    Found.consume_front(Options.SymFs);
    Path = unpackedModulePath(Found);
  } else if (Wanted.Kind == Type::Vdso) {
    Path = "/lib/modules/" + Wanted.KernelRelease + "/vdso/vdso64.so";
    Out.push_back({join(Options.SymFs, Path), Role::Guess});
  }
  if (Path.empty() || Path.starts_with('['))
    return Out;
  for (const std::string &Folder : debugFolders(Options))
    for (const char *Suffix : {".debug", ""})
      Out.push_back({join(Folder, Path + Suffix), Role::DebugFile});
  // Only an id can vouch for a file that merely has the same name.
  if (!Wanted.Id.empty() || (Binary && !Binary->buildId().empty()))
    for (const std::string &Folder : Options.DebugDirs)
      for (const char *Suffix : {".debug", ""})
        Out.push_back({join(Folder, path::filename(Path).str() + Suffix),
                       Role::DebugFile});
  return Out;
}

Candidates supplementPaths(const SearchOptions &Options,
                           const ElfImage &DebugFile, const std::string &Path) {
  Candidates Out;
  auto Add = [&](std::string Full) {
    Out.push_back({std::move(Full), Role::DebugFile});
  };
  std::string Folder = realFolder(DebugFile.path());
  if (!path::is_absolute(Path))
    Add(join(Folder, Path));
  else
    Out = debugFilePaths(Options, Path);
  // A debug package may have been unpacked anywhere.
  if (size_t Shared = Path.find(".dwz/"); Shared != std::string::npos)
    for (const std::string &Root : debugFolders(Options))
      Add(join(Root, Path.substr(Shared)));
  Add(join(Folder, path::filename(Path)));
  return Out;
}

Candidates debugFilePaths(const SearchOptions &Options,
                          const std::string &Path) {
  Candidates Out;
  if (!Options.SymFs.empty())
    Out.push_back({join(Options.SymFs, Path), Role::DebugFile});
  Out.push_back({Path, Role::DebugFile});
  return Out;
}

std::vector<std::string> cachedBinaryPaths(const SearchOptions &Options,
                                           const WantedObject &Wanted) {
  return cachePaths(Options, Wanted.Path, Wanted.Id, "elf");
}

std::vector<std::string> cachedKallsymsPaths(const SearchOptions &Options,
                                             const BuildId &Id) {
  return cachePaths(Options, "[kernel.kallsyms]", Id, "kallsyms");
}

bool isKernelModulePath(std::string_view Path) {
  return !unpackedModulePath(Path).empty();
}

std::string kernelModuleName(std::string_view Path) {
  std::string Name = path::filename(Path).trim("[]").split(".ko").first.str();
  std::replace(Name.begin(), Name.end(), '-', '_');
  return Name;
}

bool mayBeRunningKernel(const SearchOptions &Options,
                        const WantedObject &Wanted) {
  return Wanted.PathIsLocal ||
         (Options.SymFs.empty() &&
          (Wanted.KernelRelease.empty() ||
           Wanted.KernelRelease == running::kernelRelease()));
}

} // namespace llperf
