// Profiles for the tools that build a program: the compiler, BOLT and the
// linker. Each describes one binary, which must be the very build that ran.
#pragma once

#include "Support/Runtime.h"
#include "View/CodeCounts.h"

namespace llperf {

class Module;

enum class FeedbackFormat : uint8_t { LlvmSample, Bolt, SymbolOrder };

/// Adds what a format needs to Wanted.
void askForFeedback(FeedbackFormat Format, const Profile &Headers,
                    std::span<const EventId> Events, Query &Wanted);

/// The busiest program or, if Names is not empty, the binary that it names.
llvm::Expected<ObjectId> chooseBinary(const View &Samples, EventId Event,
                                      std::span<const std::string> Names,
                                      Diagnostics &Diags);

/// Files is null if that build was not found. An empty profile is an error, and
/// a thin one gets a warning.
llvm::Expected<std::string> makeFeedback(FeedbackFormat Format,
                                         const MappedObject &Binary,
                                         Module *Files, CodeCounts Counts,
                                         const std::string &EventName,
                                         const Runtime &Run);

} // namespace llperf
