// Which sort keys a recording has.
#pragma once

#include "View/Options.h"

namespace llperf {

/// Options with the words of --sort and --fields turned into the keys of
/// Events' fields, where they are those. Fails, listing the keys, on a word
/// that means nothing.
llvm::Expected<ReportOptions> withTraceKeys(ReportOptions Options,
                                            const Profile &Data,
                                            std::span<const EventId> Events);

/// The one key that Word names in Option, which takes only the keys of
/// tracepoints, of data, and of dimensions that are counted on request. Fails
/// unless Events can supply it.
llvm::Expected<KeyPtr> findSampleKey(const std::string &Word,
                                     const std::string &Option,
                                     const Profile &Data,
                                     std::span<const EventId> Events);

/// Gives each test its key, likewise.
llvm::Error findTestKeys(std::span<KeyTest> Tests, const Profile &Data,
                         std::span<const EventId> Events);

/// Narrows Wanted to those of Events that hold all of Keys. False, with Wanted
/// as it was, if none does.
bool countOnlyHolders(std::span<const KeyPtr> Keys, const Profile &Data,
                      std::span<const EventId> Events, Query &Wanted);

/// Fails unless Events can supply the key. The error says how to record it, and
/// lists the keys that they can supply.
llvm::Error requireKey(const SortKey &Key, const Profile &Data,
                       std::span<const EventId> Events);

} // namespace llperf
