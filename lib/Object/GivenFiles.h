#pragma once

#include "Support/BuildId.h"
#include "Support/Error.h"

#include <map>
#include <mutex>
#include <vector>

namespace llperf {

/// The files and folders of --binary, which are known by their build ids and
/// not by their names. They are read when first asked for. Safe on any thread.
class GivenFiles {
public:
  explicit GivenFiles(std::vector<std::string> Paths)
      : Paths(std::move(Paths)) {}

  /// Fails unless Path is a folder, or an ELF file with a build id.
  static llvm::Error check(const std::string &Path);

  /// If there is none, those given singly that are named after the binary at
  /// Path, so that the user hears why they are refused.
  std::vector<std::string> withId(const BuildId &Id, llvm::StringRef Path);

private:
  void scan();

  std::vector<std::string> Paths;
  std::once_flag Scanned;
  std::map<BuildId, std::vector<std::string>> ById;
};

} // namespace llperf
