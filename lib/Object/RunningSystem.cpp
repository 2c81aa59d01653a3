#include "Object/RunningSystem.h"

#include "Object/ElfImage.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SwapByteOrder.h"

#include <filesystem>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/statfs.h>
#include <sys/utsname.h>

#include <link.h>

namespace llperf::running {
namespace {

/// Files under /proc and /sys report no true size, so they cannot be mapped.
std::string readAll(const llvm::Twine &Path) {
  auto Buffer = llvm::MemoryBuffer::getFileAsStream(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

BuildId idInNotesFile(const llvm::Twine &Path) {
  return buildIdInNotes(readAll(Path), llvm::sys::IsLittleEndianHost, 4);
}

} // namespace

std::string hostName() {
  utsname Names = {};
  return ::uname(&Names) == 0 ? Names.nodename : "";
}

std::string kernelRelease() {
  utsname Names = {};
  return ::uname(&Names) == 0 ? Names.release : "";
}

BuildId kernelId() { return idInNotesFile("/sys/kernel/notes"); }

BuildId moduleId(std::string_view Name) {
  return idInNotesFile("/sys/module/" + llvm::StringRef(Name) +
                       "/notes/.note.gnu.build-id");
}

std::string_view vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how it is handed over.
  const auto *Head = reinterpret_cast<ElfW(Ehdr) *>(getauxval(AT_SYSINFO_EHDR));
  if (!Head)
    return {};
  // The section headers come last.
  return {reinterpret_cast<const char *>(Head),
          Head->e_shoff + (size_t(Head->e_shnum) * Head->e_shentsize)};
}

uint32_t chainLimit() {
  const std::string Text = readAll("/proc/sys/kernel/perf_event_max_stack");
  uint32_t Limit = 0;
  return llvm::StringRef(Text).trim().getAsInteger(10, Limit) ? 0 : Limit;
}

bool keepsInodeNumbers(const std::string &Path) {
  constexpr uint32_t Zfs = 0x2fc12fc1;
  constexpr auto Sound = std::to_array<uint32_t>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
       TMPFS_MAGIC, SQUASHFS_MAGIC, Zfs});
  struct statfs Status = {};
  return ::statfs(Path.c_str(), &Status) == 0 &&
         llvm::is_contained(Sound, uint32_t(Status.f_type));
}

std::string procPath(int32_t Pid, std::string_view Entry) {
  return ("/proc/" + llvm::Twine(Pid) + "/" + Entry).str();
}

std::string rootOf(int32_t Pid) { return procPath(Pid, "root"); }

std::string pathToMappedFile(int32_t Pid, const std::string &Path,
                             uint64_t Inode) {
  namespace fs = std::filesystem;
  if (Pid <= 0 || !FileIdentity::of(rootOf(Pid)))
    return "";
  if (hasInode(rootOf(Pid) + Path, Inode))
    return rootOf(Pid) + Path;
  // The number may be another process's by now, and the inode another file's.
  const auto LeadsToIt = [&](const std::string &Link) {
    std::error_code Failure;
    const std::string Target = fs::read_symlink(Link, Failure);
    const bool IsDeleted = Target.ends_with(Path + " (deleted)");
    return Inode == 0
               ? IsDeleted
               : (IsDeleted || Target.ends_with(Path)) && hasInode(Link, Inode);
  };
  if (LeadsToIt(procPath(Pid, "exe")))
    return procPath(Pid, "exe");
  // Only a privileged user may follow map_files, but it may still be open.
  for (const char *Folder : {"map_files", "fd"}) {
    std::error_code Failure;
    for (fs::directory_iterator Entry(procPath(Pid, Folder), Failure), End;
         !Failure && Entry != End; Entry.increment(Failure))
      if (LeadsToIt(Entry->path()))
        return Entry->path();
  }
  return "";
}

int32_t ownNumberOf(int32_t Pid) {
  std::string Status = readAll(procPath(Pid, "status"));
  llvm::StringRef Numbers =
      llvm::StringRef(Status).split("\nNSpid:").second.split('\n').first;
  int32_t Own = 0;
  return Numbers.rsplit('\t').second.getAsInteger(10, Own) ? Pid : Own;
}

} // namespace llperf::running
