#include "Export/Common.h"

#include "Support/Counted.h"

#include "llvm/Support/Path.h"

namespace llperf {

std::string exportTitle(std::span<const std::string> Paths) {
  if (Paths.empty())
    return "";
  return firstOf(llvm::sys::path::filename(Paths.front()).str(), Paths.size());
}

std::string exportTitle(const Profile &Data) {
  std::vector<std::string> Paths;
  Paths.reserve(Data.Inputs.size());
  for (const RecordingInfo &Input : Data.Inputs)
    Paths.push_back(Input.Path);
  return exportTitle(Paths);
}

} // namespace llperf
