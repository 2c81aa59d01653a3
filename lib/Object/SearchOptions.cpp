#include "Object/SearchOptions.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>

namespace llperf {

std::vector<std::string> usualDebugDirs() {
  const char *Named = std::getenv("LLPERF_DEBUG_FILE_DIRECTORY");
  std::vector<std::string> Folders;
  for (const llvm::StringRef Folder :
       llvm::split(Named ? Named : "/usr/lib/debug", ':'))
    if (!Folder.empty())
      Folders.push_back(Folder.str());
  return Folders;
}

std::string usualIndexDir() {
  // The XDG specification has a relative path ignored.
  if (const llvm::StringRef Cache = std::getenv("XDG_CACHE_HOME");
      Cache.starts_with('/'))
    return Cache.str() + "/llperf";
  const llvm::StringRef Home = std::getenv("HOME");
  return Home.empty() ? "" : Home.str() + "/.cache/llperf";
}

} // namespace llperf
