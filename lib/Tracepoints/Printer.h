// Payloads as their events' formats print them.
#pragma once

#include "Support/Parallel.h"
#include "Tracepoints/Formats.h"

#include <functional>

namespace llperf {

struct KernelFunction {
  /// Null if there is none.
  const char *Name = nullptr;
  uint64_t Start = 0;
};
/// It takes no lock.
using KernelNamer = std::function<KernelFunction(uint64_t Address)>;

/// Whether printing the event can ask a KernelNamer.
bool namesKernelFunctions(const TraceFormat &Format);

/// Payloads of one event, to print whole or for one field.
struct PrintBatch {
  const TraceFormat *Format = nullptr;
  const FieldLayout *Field = nullptr;
  std::vector<std::string_view> Payloads;

  /// One for each payload, or none if the library failed. As in perf, a field's
  /// is what follows `NAME=` in the event's text; empty if there is none.
  std::vector<std::string> Texts;
};

/// How the library begins the text of an event whose format is beyond it.
constexpr std::string_view NotUnderstoodMark = "[FAILED TO PARSE]";

/// Fills in each batch's Texts. Names may be empty.
void printPayloads(std::span<PrintBatch> Batches, const TracingData &Tracing,
                   const KernelNamer &Names, Workers Processes);

} // namespace llperf
