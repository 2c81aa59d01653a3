// The lines, inlined calls and variables of an index: how they are written,
// and read.
#pragma once

#include "Dwarf/DebugInfo.h"
#include "Object/IndexFile.h"

namespace llperf::index {

/// Asks Source at every address where its answer may change, and writes the
/// answers. So the index cannot disagree with the reader of DWARF.
void writeFrames(dwarf::DebugInfo &Source, Workers Threads,
                 IndexFileWriter &Out);

std::unique_ptr<dwarf::FrameSource>
readFrames(std::shared_ptr<const IndexFile> Index);

} // namespace llperf::index
