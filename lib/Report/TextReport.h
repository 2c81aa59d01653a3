// Reports as text, laid out as `perf report --stdio` does.
#pragma once

#include "View/Histogram.h"

namespace llperf {

struct TextStyle {
  /// When set, it stands between cells, which are not padded.
  std::string Separator;
  /// Fixed widths of the first columns. Zero leaves a column free.
  std::vector<unsigned> ColumnWidths;
  /// The width to fit lines into, or zero for any.
  unsigned LineWidth = 0;
  bool Headings = true, Color = false, SymbolAddresses = false;
  /// The value of --time, which the heading repeats.
  std::string TimeSlices;
};

void writeText(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data,
               const TextStyle &Style);

} // namespace llperf
