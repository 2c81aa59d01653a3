#include "Common/StartBrowser.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

namespace llperf {

void startBrowser(Tool &Self, int Argc, char **Argv, const char *First) {
  if (!Self.outputPath().empty())
    Self.failUsage("--tui does not go with -o");
  const std::string Own = llvm::sys::fs::getMainExecutable(Argv[0], nullptr);
  std::string Browser =
      llvm::sys::path::parent_path(Own).str() + "/perf-browse";
  std::vector<char *> Words{Browser.data()};
  if (First)
    Words.push_back(const_cast<char *>(First));
  Words.insert(Words.end(), Argv + 1, Argv + Argc + 1);
  ::execv(Browser.c_str(), Words.data());
  Self.fail("cannot run " + Browser + ": " +
            llvm::errnoAsErrorCode().message());
}

} // namespace llperf
