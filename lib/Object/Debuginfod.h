#pragma once

#include "Support/BuildId.h"
#include "Support/SharedLibrary.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <functional>
#include <mutex>

namespace llperf {

/// Downloads from the servers in DEBUGINFOD_URLS through elfutils' client, so
/// that its cache, time-outs and remembered misses are shared with gdb. The
/// library is loaded on first use, and never without that variable. After a
/// slow failure, only its cache is used. Safe on any thread.
class Debuginfod {
public:
  enum class Kind : uint8_t { DebugInfo, Executable, Source };
  /// Gets the path of a file in the client's cache. A server can send anything,
  /// so it must verify the file, and fail with the reason.
  using Taker = llvm::function_ref<llvm::Error(const std::string &)>;

  using LogReader = std::function<void(std::string_view)>;

  /// OnLog may be empty.
  explicit Debuginfod(LogReader OnLog) : OnLog(std::move(OnLog)) {}
  ~Debuginfod();

  /// Take is not called if no server has the file, which is no error. An error
  /// is worth a warning. Source is a path as the debug information has it;
  /// servers know only absolute ones.
  llvm::Error fetch(Kind What, const BuildId &Id, Taker Take,
                    const std::string &Source = "");

private:
  struct Download {
    /// Empty if no server has it.
    std::string Path;
    bool WasCached = false;
  };

  llvm::Error connect();
  llvm::Expected<Download> ask(Kind What, const BuildId &Id,
                               const std::string &Source);
  std::string takeLog() const;

  LogReader OnLog;
  std::mutex Lock;
  SharedLibrary Library;
  struct OpaqueClient *Connection = nullptr;
  /// Where the client tells what it does.
  int Log = -1;
  /// Why downloads have been given up.
  std::string Outage;
};

} // namespace llperf
