// What this machine says of its own kernel and processes.
#pragma once

#include "Support/BuildId.h"

#include <cerrno>
#include <cstdint>
#include <unistd.h>

namespace llperf::running {

/// Each is empty where it cannot be told.
std::string hostName();
std::string kernelRelease();
BuildId kernelId();
BuildId moduleId(std::string_view Name);
/// The ELF image that the kernel maps into this process.
std::string_view vdso();

/// kernel.perf_event_max_stack, or zero.
uint32_t chainLimit();
/// Whether the file's file system shows a mapping the inode numbers that it
/// shows everyone else, and keeps them. Overlays and FUSE, for two, do not.
bool keepsInodeNumbers(const std::string &Path);

/// An entry of `/proc/PID`.
std::string procPath(int32_t Pid, std::string_view Entry);
/// The folder that is `/` to a process.
std::string rootOf(int32_t Pid);
/// Also true of a zombie.
inline bool hasEnded(int32_t Pid) {
  return ::access(rootOf(Pid).c_str(), F_OK) != 0 && errno == ENOENT;
}
/// A path that opens the very file that a live process has mapped, though it be
/// deleted or in a container. Empty if there is none that we may follow. An
/// Inode of zero is unknown, and then only a deleted file is found.
std::string pathToMappedFile(int32_t Pid, const std::string &Path,
                             uint64_t Inode);
/// A process's number in its own namespace, or Pid if it is gone.
int32_t ownNumberOf(int32_t Pid);

} // namespace llperf::running
