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

/// For a reader: the hottest functions whose code was found, with a warning for
/// those that were passed over. If none has code, just the hottest.
std::vector<Subject> hottestWithCode(const SubjectFinder &Finder, size_t Count,
                                     const Profile &Data, Diagnostics &Diags);

/// Warns of the code, lines and source that annotations lack.
void warnOfGaps(const Annotations &All, const Profile &Data,
                const AnnotationStyle &Style, Diagnostics &Diags);

/// Warns of the code, lines and source that it could not show.
void writeAnnotationText(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data, const AnnotationStyle &Style,
                         Diagnostics &Diags);

void writeAnnotationJson(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data, const Diagnostics &Diags);

} // namespace llperf
