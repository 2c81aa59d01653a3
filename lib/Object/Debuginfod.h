#pragma once

#include "Support/BuildId.h"
#include "Support/SharedLibrary.h"

#include <mutex>

namespace llperf {

/// Downloads from the servers in DEBUGINFOD_URLS through elfutils' client, so
/// that its cache, time-outs and remembered misses are shared with gdb. The
/// library is loaded on first use, and never without that variable.
///
/// Each call gives the path of a file in the client's cache, an empty path when
/// no server has it, or an error worth a warning. After a slow failure, no
/// more is asked. A server can send anything: the caller must verify the file's
/// id. Safe on any thread.
class Debuginfod {
public:
  ~Debuginfod();

  llvm::Expected<std::string> fetchDebugInfo(const BuildId &Id);
  llvm::Expected<std::string> fetchExecutable(const BuildId &Id);
  /// Path is as the debug information has it. Servers know only absolute ones.
  llvm::Expected<std::string> fetchSource(const BuildId &Id,
                                          const std::string &Path);

private:
  llvm::Error connect();
  template <typename Type, typename... Extra>
  llvm::Expected<std::string> fetch(const char *Name, const BuildId &Id,
                                    Extra... Arguments);

  std::mutex Lock;
  SharedLibrary Library;
  struct OpaqueClient *Connection = nullptr;
  /// Why downloads have been given up.
  std::string Outage;
};

} // namespace llperf
