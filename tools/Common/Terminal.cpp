#include "Common/Terminal.h"

#include <cerrno>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace llperf {

bool writeAll(int Descriptor, std::string_view Bytes) {
  while (!Bytes.empty()) {
    ssize_t Count = ::write(Descriptor, Bytes.data(), Bytes.size());
    if (Count >= 0) {
      Bytes.remove_prefix(Count);
    } else if (errno == EAGAIN) {
      pollfd Writable = {Descriptor, POLLOUT, 0};
      ::poll(&Writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void writeToStandardError(std::string_view Text) {
  writeAll(STDERR_FILENO, Text);
}

unsigned terminalColumns(int Descriptor) {
  winsize Size = {};
  ::ioctl(Descriptor, TIOCGWINSZ, &Size);
  return Size.ws_col ? Size.ws_col : 80;
}

unsigned terminalRows(int Descriptor) {
  winsize Size = {};
  ::ioctl(Descriptor, TIOCGWINSZ, &Size);
  return Size.ws_row;
}

bool isInBackground(int Descriptor) {
  pid_t Foreground = ::tcgetpgrp(Descriptor);
  return Foreground > 0 && Foreground != ::getpgrp();
}

} // namespace llperf
