#include "Testing.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace llperf {

TestRecording::TestRecording(StringRef Text, ArrayRef<StringRef> Options) {
  SmallString<64> Created;
  REQUIRE(!sys::fs::createUniqueDirectory("llperf-unittest", Created));
  Folder = Created.str();

  std::string Source = Folder + "/recording.txt";
  REQUIRE(!sys::writeFileWithEncoding(Source, Text));

  std::string Output = path();
  SmallVector<StringRef> Command = {LLPERF_BUILD_RECORDING, Source, "-o",
                                    Output};
  Command.append(Options.begin(), Options.end());
  REQUIRE(sys::ExecuteAndWait(Command.front(), Command) == 0);
}

TestRecording::~TestRecording() { CHECK(!sys::fs::remove_directories(Folder)); }

} // namespace llperf
