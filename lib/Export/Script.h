// Single samples, as `perf script` prints them.
#pragma once

#include "Support/Timings.h"
#include "View/View.h"

namespace llperf {

/// In the order in which they are printed.
enum class ScriptField : uint8_t {
  Comm,
  Pid,
  Tid,
  Cpu,
  Misc,
  Time,
  Period,
  Event,
  Trace,
  Addr,
  DataSource,
  Weight,
  Ip,
  Sym,
  SymOff,
  Dso,
  DsoOff,
  SrcLine,
  /// Only the first of these that is asked for is shown.
  BrStack,
  BrStackSym,
  BrStackOff,
};

struct ScriptOptions {
  static constexpr uint32_t bit(ScriptField Field) {
    return 1U << unsigned(Field);
  }
  bool shows(ScriptField Field) const { return Fields & bit(Field); }
  bool showsBranches() const { return Fields >= bit(ScriptField::BrStack); }

  /// With commas between them.
  static std::string fieldNames();
  /// Applies the value of -F: a list, or +FIELD and -FIELD to edit the default.
  llvm::Error chooseFields(std::string_view List);

  uint32_t Fields = (bit(ScriptField::BrStack) - 1) &
                    ~(bit(ScriptField::Pid) | bit(ScriptField::Misc) |
                      bit(ScriptField::Addr) | bit(ScriptField::DataSource) |
                      bit(ScriptField::Weight) | bit(ScriptField::DsoOff) |
                      bit(ScriptField::SrcLine));
  /// Those of Fields that were named, and so must have been recorded.
  uint32_t Named = 0;
  bool HideCallChains = false, Nanoseconds = false;
  /// Whether times count from the first line, or from the line before.
  bool RelativeTimes = false, DeltaTimes = false;
  RecordKinds Records;
  NameStyle Names = NameStyle::Full;
};

/// Adds what the fields need to Wanted. Fails if one was not recorded.
llvm::Error askForScript(const ScriptOptions &Options,
                         const FilterSettings &Filters, const Profile &Headers,
                         std::span<const EventId> Events, Query &Wanted);

void writeScript(llvm::raw_ostream &Out, const View &Samples,
                 std::span<const EventId> Events, const ScriptOptions &Options,
                 Timings &Timers);

} // namespace llperf
