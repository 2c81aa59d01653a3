// A report with its texts made. It borrows nothing, so it outlives its view,
// and stays good when code is added to the profile.
#pragma once

#include "View/Histogram.h"

namespace llperf {

/// A key's value, or a frame of a call graph.
struct Caption {
  /// Terminal-safe.
  std::string Text;
  /// The name as filters know it, with no decoration.
  std::string Bare;
  /// As in KeyValue.
  std::string Name, Object;
  int64_t Number = 0;
  uint64_t Start = 0, Position = 0;
  ValueForm Form = ValueForm::Text;

  /// It borrows from this.
  KeyValue value() const {
    return {Number, Name, Object, Start, Position, Form};
  }
  bool isSameCodeAs(const Caption &Other) const {
    return value() == Other.value();
  }
  /// Terminal-safe, and with no decoration.
  std::string title() const;
  /// Its text in that many cells. A function keeps its own name longest.
  std::string fitted(size_t Width) const;
  /// For --focus.
  std::string pattern() const;
  /// Whether --symbol-filter would keep it.
  bool holds(const std::string &Part) const;
};

struct ShownReport {
  ShownReport(Report Built, const Profile &Data);

  ReportPlan Plan;
  /// One for each event that has samples.
  std::vector<Histogram> Histograms;
  std::vector<std::string> EventNames, EventTitles;
  /// For each of the plan's keys. Those that no row has are empty.
  std::vector<std::vector<Caption>> Values;
  std::vector<Caption> Labels;
  /// Null for a report without call graphs.
  std::unique_ptr<RowStacks> Stacks;
  /// Empty if it has no samples.
  std::string KernelName;

  /// Where the key of that name is among the plan's.
  std::optional<size_t> findKey(std::string_view Name) const;
  /// Null if the plan lacks that key.
  const Caption *cell(const Row &Line, std::string_view KeyName) const;
};

} // namespace llperf
