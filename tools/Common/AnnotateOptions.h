// perf-annotate's own options, which perf-browse reads for `perf-annotate
// --tui`.
#pragma once

#include "Annotate/Output.h"
#include "Common/CommandLine.h"

namespace llperf {

struct AnnotateOptions {
  std::vector<std::string> Names;
  unsigned Top = 5;
  bool Calls = true, Branches = true, Json = false, Browse = false;
  SourceSearch Sources;
  AnnotationOptions Content;
  AnnotationStyle Style;
};

void addAnnotateOptions(CommandLine &Line, AnnotateOptions &Chosen);

/// Those that perf report has too.
void addSourceOptions(CommandLine &Line, SourceSearch &Sources,
                      PercentType &Percentages);
llvm::Error checkSourceOptions(const SourceSearch &Sources);

} // namespace llperf
