// What this machine says of its own kernel and processes.
#pragma once

#include "Support/BuildId.h"

#include <cstdint>

namespace llperf::running {

/// Each is empty where it cannot be told.
std::string kernelRelease();
BuildId kernelId();
BuildId moduleId(std::string_view Name);
/// The ELF image that the kernel maps into this process.
std::string_view vdso();

/// An entry of `/proc/PID`.
std::string procPath(int32_t Pid, std::string_view Entry);
/// The folder that is `/` to a process.
std::string rootOf(int32_t Pid);
/// A process's number in its own namespace, or Pid if it is gone.
int32_t ownNumberOf(int32_t Pid);

} // namespace llperf::running
