// Decides which values in different runs stand for the same thing.
#pragma once

#include "Diff/Runs.h"

namespace llperf {

struct Matching {
  /// For each of the runs' values, an index into Texts. Those that match have
  /// the same one.
  std::vector<uint32_t> TextOfValue;
  /// As rows show them, not yet escaped.
  std::vector<std::string> Texts;
  /// The objects that go by another's name.
  std::map<std::string, std::string> Renamed;

  const std::string &objectName(const std::string &Recorded) const;
};

/// Warns of objects whose functions cannot be matched.
Matching matchValues(const RunSet &Runs, NameStyle Style, const Runtime &Run);

} // namespace llperf
