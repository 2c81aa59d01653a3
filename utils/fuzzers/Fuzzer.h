// What the fuzz targets share. docs/testing.md says how to add one.
#pragma once

#include <string>
#include <string_view>

namespace llperf {

/// Each target defines this.
void fuzz(std::string_view Input);

/// A regular file in memory, for a parser that takes a path.
class ScratchFile {
public:
  explicit ScratchFile(std::string_view Contents);
  ScratchFile(const ScratchFile &) = delete;
  ScratchFile &operator=(const ScratchFile &) = delete;
  ~ScratchFile();

  std::string path() const;

private:
  int Descriptor;
};

/// Reads every byte, so that the sanitizer checks a view that a parser gave.
void touch(std::string_view Text);

/// A broken promise counts as a fault.
void require(bool Holds);

} // namespace llperf
