#pragma once

#include "Object/MappedFile.h"
#include "Object/SearchOptions.h"

#include <map>
#include <mutex>
#include <vector>

namespace llperf::requests {

/// The source around lines, as llvm-symbolizer prints it. It reads each file
/// once, and is safe on any thread.
class SourceContext {
public:
  SourceContext(unsigned Lines, const SearchOptions &Search)
      : Lines(Lines), Search(Search) {}

  /// Empty if the file cannot be read.
  std::string around(std::string_view Path, uint32_t Line);

  /// Whole messages about the files that are there, but were not read.
  std::vector<std::string> refusals() const;

private:
  struct File {
    std::optional<MappedFile> Text;
    std::vector<uint32_t> LineStarts;
    std::string Refusal;
  };

  const File &open(std::string_view Path);

  unsigned Lines;
  const SearchOptions &Search;
  std::mutex Lock;
  std::map<std::string_view, File> Files;
};

} // namespace llperf::requests
