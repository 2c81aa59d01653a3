#include "Fuzzer.h"

#include <cstdint>
#include <cstdlib>
#include <sys/mman.h>
#include <unistd.h>

namespace llperf {

ScratchFile::ScratchFile(std::string_view Contents)
    : Descriptor(::memfd_create("fuzz", MFD_CLOEXEC)) {
  require(::pwrite(Descriptor, Contents.data(), Contents.size(), 0) ==
          static_cast<ssize_t>(Contents.size()));
}

ScratchFile::~ScratchFile() { ::close(Descriptor); }

std::string ScratchFile::path() const {
  return "/proc/self/fd/" + std::to_string(Descriptor);
}

void touch(std::string_view Text) {
  std::string Copy(Text);
  asm volatile("" : : "r"(Copy.data()) : "memory");
}

void require(bool Holds) {
  if (!Holds)
    std::abort();
}

} // namespace llperf

// NOLINTBEGIN(readability-identifier-naming): the runtimes look these up.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  llperf::fuzz({reinterpret_cast<const char *>(Data), Size});
  return 0;
}

// LLVM's archives are not instrumented, so their poisoning is unreliable.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:quarantine_size_mb=32:handle_abort=1";
}

extern "C" const char *__ubsan_default_options() {
  return "print_stacktrace=1";
}
// NOLINTEND(readability-identifier-naming)
