#include "Object/RunningSystem.h"

#include "Object/ElfImage.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SwapByteOrder.h"

#include <sys/auxv.h>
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

std::string procPath(int32_t Pid, std::string_view Entry) {
  return ("/proc/" + llvm::Twine(Pid) + "/" + Entry).str();
}

std::string rootOf(int32_t Pid) { return procPath(Pid, "root"); }

int32_t ownNumberOf(int32_t Pid) {
  std::string Status = readAll(procPath(Pid, "status"));
  llvm::StringRef Numbers =
      llvm::StringRef(Status).split("\nNSpid:").second.split('\n').first;
  int32_t Own = 0;
  return Numbers.rsplit('\t').second.getAsInteger(10, Own) ? Pid : Own;
}

} // namespace llperf::running
