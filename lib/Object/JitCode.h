// Code that a runtime compiled, as told by its perf map or its jitdump.
#pragma once

#include "Object/MappedFile.h"
#include "Support/Address.h"

#include <algorithm>
#include <span>
#include <vector>

namespace llperf {

struct JitLine {
  /// From the function's start. The line holds until the next one's offset.
  uint64_t Offset = 0;
  std::string_view File;
  uint32_t Line = 0, Column = 0;
};

struct JitFunction {
  RuntimeAddress Start;
  uint64_t Size = 0;
  std::string_view Name;
  /// The rest is known only from a jitdump. Code that moved has an entry for
  /// each place.
  uint64_t LoadedAt = 0;
  std::string_view Code;
  /// Its call-frame rules, laid out to follow its code at a multiple of 8.
  std::string_view EhFrame;
  size_t FirstLine = 0, LineCount = 0;

  RuntimeAddress end() const { return Start + std::min(Size, ~Start.Value); }
};

/// A perf map has lines of `START SIZE NAME`, in hexadecimal. The result is as
/// that of readList.
llvm::Expected<std::string>
readMapLines(std::string_view Text,
             llvm::function_ref<void(const JitFunction &)> Add);

/// Whatever it hands out lives as long as it does.
class JitCode {
public:
  /// Errors are to follow "PATH: ".
  static llvm::Expected<JitCode> readMap(const std::string &Path);
  static llvm::Expected<JitCode> readDump(const std::string &Path);
  static llvm::Expected<JitCode> fromDump(MappedFile File);

  /// What could not be read, if anything, to follow "PATH: ".
  const std::string &damage() const { return Damage; }
  /// Whether LoadedAt is in nanoseconds of CLOCK_MONOTONIC.
  bool hasMonotonicTimes() const { return MonotonicTimes; }

  /// In order of loading.
  std::span<const JitFunction> functions() const { return Functions; }
  /// EM_*, or zero for a perf map.
  uint32_t machine() const { return Machine; }

  struct Question {
    RuntimeAddress Where;
    /// By default, after everything was loaded.
    uint64_t When = UINT64_MAX;
  };
  struct Answer {
    /// The last one loaded there by then, or null.
    const JitFunction *Function = nullptr;
    /// Whether code of another name had been there before.
    bool WasReused = false;
  };
  /// Sorts all the functions, so ask everything together.
  std::vector<Answer> find(std::span<const Question> Questions) const;

  std::span<const JitLine> linesOf(const JitFunction &Function) const {
    return std::span(Lines).subspan(Function.FirstLine, Function.LineCount);
  }
  /// Null where no line is known.
  const JitLine *lineAt(const JitFunction &Function,
                        RuntimeAddress Where) const;

private:
  class DumpReader;

  explicit JitCode(MappedFile File) : File(std::move(File)) {}

  MappedFile File;
  std::vector<JitFunction> Functions;
  std::vector<JitLine> Lines;
  std::string Damage;
  uint32_t Machine = 0;
  bool MonotonicTimes = false;
};

} // namespace llperf
