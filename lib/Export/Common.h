// What the formats of stacks have in common.
#ifndef LLPERF_EXPORT_COMMON_H
#define LLPERF_EXPORT_COMMON_H

#include "Keys/KeyValue.h"
#include "Support/Parallel.h"
#include "View/Filter.h"

namespace llperf {

/// The samples of Events that pass the filters.
std::vector<const SampleCount *> keptSamples(const Filter &Samples,
                                             std::span<const EventId> Events);

/// Has an entry for each site's functionName.
FunctionNames nameFunctions(const SiteTable &Sites, NameStyle Style,
                            Workers Threads);

/// Code without a name goes by its object's, in brackets, as flame-graph tools
/// expect.
std::string bracketed(std::string_view ObjectName);

/// What an event's periods measure, in pprof's words.
const char *periodUnit(const Event &Counted);

} // namespace llperf

#endif
