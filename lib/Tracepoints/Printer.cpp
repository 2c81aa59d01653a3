#include "Tracepoints/Printer.h"

#include "Tracepoints/Isolation.h"
#include "Tracepoints/Library.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llperf {
namespace {

/// The library reads as far as an offset and a length of 16 bits can reach,
/// wherever the payload ends.
constexpr size_t PaddedPayloadSize = size_t(3) << 16;

bool isPlainWord(llvm::StringRef Word) {
  return !Word.empty() && llvm::isAlpha(Word.front()) &&
         Word.find_first_of("=:") == llvm::StringRef::npos;
}

/// What follows `NAME=` or `NAME:`: a word or, as in `reason:remote IPI send`,
/// a run of plain ones.
std::string valueLabelled(std::string_view Text, std::string_view Name) {
  std::string Value;
  for (llvm::StringRef Word : llvm::split(Text, ' ')) {
    if (!Value.empty() && (!isPlainWord(Value) || !isPlainWord(Word)))
      break;
    if (!Value.empty())
      Value.append(" ").append(Word);
    else if (Word.consume_front(Name) &&
             (Word.consume_front("=") || Word.consume_front(":")))
      Value = Word;
  }
  return Value;
}

char *resolveFunction(void *Namer, unsigned long long *Address, char **Module) {
  const KernelFunction Found = (*static_cast<KernelNamer *>(Namer))(*Address);
  *Address = Found.Start;
  *Module = nullptr;
  return const_cast<char *>(Found.Name);
}

/// Prints one batch's payloads, in the child.
class BatchPrinter {
public:
  BatchPrinter(const SharedLibrary &Library, const TracingData &Tracing,
               const KernelNamer &Names, const PrintBatch &Batch)
      : Batch(Batch), Order(Tracing.Order),
        Event(parseFormat(Library, Tracing, Batch.Format->Text)),
        Print(Library.function<decltype(tep_print_event)>("tep_print_event")),
        Padded(PaddedPayloadSize, '\0') {
    if (!Event)
      std::abort();
    LLPERF_TEP(Library, trace_seq_init, &Line);
    if (Batch.Format->Text.find("%s") != std::string_view::npos)
      LLPERF_TEP(Library, tep_parse_printk_formats, Event->tep,
                 Tracing.Constants.c_str());
    if (Names)
      LLPERF_TEP(Library, tep_set_function_resolver, Event->tep,
                 resolveFunction, const_cast<KernelNamer *>(&Names));
    for (const FieldLayout &Field : Batch.Format->Fields)
      FixedSize = std::max<size_t>(FixedSize, Field.Offset + Field.Size);
    HasOwnLabel = Batch.Field && labelShowsOnlyItsField();
  }

  const PrintBatch &batch() const { return Batch; }

  std::string textOf(std::string_view Payload) {
    if (!Batch.Field)
      return std::string(print(Payload));
    return HasOwnLabel ? labelledIn(Payload) : "";
  }

private:
  std::string_view print(std::string_view Payload) {
    Payload.copy(Padded.data(), Padded.size());
    // The library finds the event by this.
    Order.store(Padded.data(), static_cast<uint16_t>(Event->id));
    tep_record Record{};
    Record.data = Padded.data();
    Record.size = static_cast<int>(std::max(Payload.size(), FixedSize));
    Line.len = 0;
    Print(Event->tep, &Line, &Record, "%s", TEP_PRINT_INFO);
    std::fill_n(Padded.begin(), std::min(Payload.size(), Padded.size()), '\0');
    // Only absurd padding makes more, and it would for every sample.
    if (Line.len > Batch.Format->Text.size() + size_t(8) * Record.size + 4096)
      std::abort();
    return {Line.buffer, Line.len};
  }

  std::string labelledIn(std::string_view Payload) {
    return valueLabelled(print(Payload), Batch.Field->Name);
  }

  /// The payloads have lost their other fields, so the word must need none.
  bool labelShowsOnlyItsField() {
    if (Batch.Field->Reach != FieldLayout::Extent::Fixed)
      return false;
    const std::string Zeros(FixedSize, '\0');
    std::string Alone = Zeros, Together = Zeros;
    Alone.replace(Batch.Field->Offset, Batch.Field->Size, Batch.Field->Size, 1);
    for (const FieldLayout &Field : Batch.Format->Fields)
      if (Field.Reach == FieldLayout::Extent::Fixed)
        Together.replace(Field.Offset, Field.Size, Field.Size, 1);
    const std::string Word = labelledIn(Alone);
    return Word == labelledIn(Together) && Word != labelledIn(Zeros);
  }

  const PrintBatch &Batch;
  ByteOrder Order;
  tep_event *Event;
  decltype(tep_print_event) *Print;
  trace_seq Line{};
  std::string Padded;
  size_t FixedSize = 0;
  bool HasOwnLabel = false;
};

} // namespace

bool namesKernelFunctions(const TraceFormat &Format) {
  for (const char *Conversion : {"%ps", "%pS", "%pf", "%pF"})
    if (llvm::StringRef(Format.Text).contains(Conversion))
      return true;
  return false;
}

void printPayloads(std::span<PrintBatch> Batches, const TracingData &Tracing,
                   const KernelNamer &Names, Workers Processes) {
  std::vector<uint32_t> BatchOfJob;
  std::vector<size_t> FirstJobs;
  for (const PrintBatch &Batch : Batches) {
    FirstJobs.push_back(BatchOfJob.size());
    BatchOfJob.insert(BatchOfJob.end(), Batch.Payloads.size(),
                      FirstJobs.size() - 1);
  }
  // Had it failed to load, there would be no formats.
  const auto Library = llvm::expectedToOptional(loadTraceEventLibrary());
  if (!Library)
    return;
  std::optional<BatchPrinter> Printer;
  auto Texts = runIsolated(BatchOfJob, Processes, [&](size_t Job) {
    const PrintBatch &Batch = Batches[BatchOfJob[Job]];
    if (!Printer || &Printer->batch() != &Batch)
      Printer.emplace(*Library, Tracing, Names, Batch);
    return Printer->textOf(Batch.Payloads[Job - FirstJobs[BatchOfJob[Job]]]);
  });
  for (auto [Text, Batch] : llvm::zip(Texts, BatchOfJob))
    if (Text)
      Batches[Batch].Texts.push_back(std::move(*Text));
  for (PrintBatch &Batch : Batches)
    if (Batch.Texts.size() != Batch.Payloads.size())
      Batch.Texts.clear();
}

} // namespace llperf
