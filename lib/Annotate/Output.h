#pragma once

#include "Annotate/CostTable.h"

namespace llperf {

class Diagnostics;

enum class CodeView : uint8_t { Mixed, Source, Instructions };

struct AnnotationStyle {
  TableStyle Table;
  CodeView View = CodeView::Mixed;
  /// Rows under this percentage are folded, unless they are within Context rows
  /// of one that is not.
  double FoldBelow = 0.5;
  unsigned Context = 3;
  bool Full = false;
  /// Whether each instruction that has samples gives its file and line.
  bool PrintLines = false;
  bool FullPaths = false;
};

/// Warns of the code, lines and source that it could not show.
void writeAnnotationText(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data, const AnnotationStyle &Style,
                         Diagnostics &Diags);

void writeAnnotationJson(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data);

} // namespace llperf
