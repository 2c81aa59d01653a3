// A comparison for a terminal, a pull request or a program.
#pragma once

#include "Diff/Comparison.h"
#include "Report/TextReport.h"

namespace llperf {

/// Of Style, LineWidth, Headings and Color apply.
void writeDiffText(llvm::raw_ostream &Out, const Comparison &Diff,
                   const TextStyle &Style);
void writeDiffMarkdown(llvm::raw_ostream &Out, const Comparison &Diff);
void writeDiffJson(llvm::raw_ostream &Out, const Comparison &Diff,
                   const Diagnostics &Diags);

} // namespace llperf
