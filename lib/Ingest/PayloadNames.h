#pragma once

#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Runtime.h"
#include "Tracepoints/Printer.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llperf {

/// Turns the payloads that PayloadReaders stored into Into's Payloads and
/// FieldValues. Each distinct value is printed once. FindNames is called only
/// if a format names kernel functions.
void namePayloads(std::span<const std::string> Stored,
                  const TracingData &Tracing,
                  std::span<const TraceFormat> Formats,
                  const PayloadParts &Wanted,
                  llvm::function_ref<KernelNamer()> FindNames,
                  const Runtime &Run, Profile &Into);

} // namespace llperf
