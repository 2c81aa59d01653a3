#pragma once

#include <memory>
#include <unistd.h>

namespace llperf::fleet {

struct CloseDescriptor {
  void operator()(const int *Number) const {
    ::close(*Number);
    delete Number;
  }
};

/// An open descriptor, and any lock on it. It may be -1.
using Descriptor = std::unique_ptr<const int, CloseDescriptor>;

inline Descriptor own(int Number) { return Descriptor(new int(Number)); }

} // namespace llperf::fleet
