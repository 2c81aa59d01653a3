// When an index is used. It is preferred, since it is faster, except where
// another file would tell more: an index never hides better debug information.
#pragma once

#include "Object/ObjectFiles.h"

namespace llperf::index {

/// The index that should give the symbols, or null.
std::shared_ptr<const IndexFile> forSymbols(ObjectFiles &Files);
/// The index that should give the frames, or null.
std::shared_ptr<const IndexFile> forFrames(ObjectFiles &Files);

/// Whether New was made from less than Old. DWARF counts before symbols.
bool isPoorer(const IndexSummary &New, const IndexSummary &Old);

} // namespace llperf::index
