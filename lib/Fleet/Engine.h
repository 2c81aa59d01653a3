#pragma once

#include "Fleet/Sql.h"

namespace llperf::fleet {

/// DuckDB or Spark, run as its own command-line client.
class Engine {
public:
  /// Looks on PATH. The error says how to get it.
  static llvm::Expected<Engine> find(EngineKind Kind);

  /// Hands each row that the script prints to Take, and stops at its first
  /// error. Fails with the engine's message unless the script ran to its end.
  llvm::Error
  run(const std::string &Script,
      llvm::function_ref<llvm::Error(std::string_view Row)> Take) const;

private:
  Engine(EngineKind Kind, std::string Program)
      : Kind(Kind), Program(std::move(Program)) {}

  /// Whether Spark's settings name no cluster.
  bool runsLocally() const;
  std::vector<std::string> command(const std::string &ScriptPath) const;

  EngineKind Kind;
  std::string Program;
};

/// A path by which an engine can reach a folder. Both take some characters for
/// patterns, so a folder with those in its path is reached through Alias, which
/// works only on this machine, and while that lives.
llvm::Expected<std::string> plainPathTo(const std::string &Folder,
                                        Descriptor &Alias);

} // namespace llperf::fleet
