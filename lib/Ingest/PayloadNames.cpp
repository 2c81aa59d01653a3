#include "Ingest/PayloadNames.h"

#include "Ingest/PayloadReader.h"
#include "Support/Timings.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"

#include <deque>

namespace llperf {
namespace {

/// The distinct values of one field of one event.
struct FieldColumn {
  const FieldLayout *Field;
  absl::flat_hash_map<std::string_view, FieldValueId> Known;
  /// Those that the event may print otherwise, each in a payload of its own.
  std::vector<FieldValueId> Labelled;
  std::deque<std::string> Payloads;

  FieldValueId valueIn(std::string_view Payload, Table<FieldValue> &Values) {
    const std::string_view Value = Field->bytesIn(Payload).value_or("");
    FieldValueId &Slot = Known[Value];
    if (Slot)
      return Slot;
    Slot = Values.add(
        {Field->Name, Field->rawText(Value), "", Field->number(Value)});
    // Where a string ends in the event's text cannot be told.
    if (Field->Type != FieldLayout::Kind::Text && isOwnField(Field->Name)) {
      Labelled.push_back(Slot);
      appendOnly({Field, 1}, Payload, Payloads.emplace_back());
    }
    return Slot;
  }

  void relabel(std::span<std::string> Words, Table<FieldValue> &Values) const {
    for (auto [Which, Word] : llvm::zip(Labelled, Words))
      if (FieldValue &Value = Values[Which];
          !Word.empty() && Word != Value.Text)
        Value.Raw = std::exchange(Value.Text, std::move(Word));
  }
};

struct EventColumns {
  std::vector<FieldColumn> Fields;
  /// The payloads whose whole text is wanted.
  std::vector<PayloadId> Whole;
};

/// For when the library fails.
std::string listFields(const TraceFormat &Format, std::string_view Payload) {
  std::string Text;
  for (const FieldLayout &Field : Format.Fields)
    if (const auto Value = Field.bytesIn(Payload);
        Value && isOwnField(Field.Name))
      Text +=
          (Text.empty() ? "" : " ") + Field.Name + "=" + Field.rawText(*Value);
  return Text;
}

void takeTexts(PrintBatch &Batch, std::span<const PayloadId> Whole,
               const Event &Counted, Profile &Into) {
  if (Whole.empty())
    return;
  const bool Failed = Batch.Texts.empty();
  if (Failed || Batch.Texts.front().starts_with(NotUnderstoodMark))
    Into.Inputs.front().Warnings.push_back(
        std::string("libtraceevent ") +
        (Failed ? "fails on" : "does not understand") +
        " the print format of " + Counted.Name +
        ", so its fields are listed as recorded; a newer libtraceevent "
        "may print it");
  for (size_t Row = 0; Row < Whole.size(); ++Row)
    Into.Payloads[Whole[Row]].Text =
        Failed ? listFields(*Batch.Format, Batch.Payloads[Row])
               : std::move(Batch.Texts[Row]);
}

} // namespace

void namePayloads(std::span<const std::string> Stored,
                  const TracingData &Tracing,
                  std::span<const TraceFormat> Formats,
                  const PayloadParts &Wanted,
                  llvm::function_ref<KernelNamer()> FindNames,
                  const Runtime &Run, Profile &Into) {
  if (Stored.empty())
    return;
  const Timings::Scope Pass(Run.Timers, "print payloads");
  std::vector<EventColumns> Events(Formats.size());
  for (auto [Columns, Format] : llvm::zip(Events, Formats))
    for (const FieldLayout &Field : Format.Fields)
      if (Wanted.hasField(Field.Name))
        Columns.Fields.push_back({&Field});

  Into.Payloads.resize(Stored.size());
  for (size_t Row = 0; Row < Into.Payloads.size(); ++Row) {
    const auto [Event, Payload] = PayloadReader::stored(Stored[Row]);
    for (FieldColumn &Column : Events[Event].Fields)
      Into.Payloads[Row].Fields.push_back(
          Column.valueIn(Payload, Into.FieldValues));
    if (Wanted.Text)
      Events[Event].Whole.emplace_back(Row);
  }

  // For each event, a batch of whole payloads and then one for each field.
  std::vector<PrintBatch> Batches;
  for (auto [Columns, Format] : llvm::zip(Events, Formats)) {
    PrintBatch &Whole = Batches.emplace_back(PrintBatch{&Format});
    for (const PayloadId Which : Columns.Whole)
      Whole.Payloads.push_back(
          PayloadReader::stored(Stored[Which.Index]).Payload);
    for (const FieldColumn &Column : Columns.Fields)
      Batches.push_back({&Format,
                         Column.Field,
                         {Column.Payloads.begin(), Column.Payloads.end()}});
  }
  const bool NeedsNames = llvm::any_of(Batches, [](const PrintBatch &Batch) {
    return !Batch.Payloads.empty() && namesKernelFunctions(*Batch.Format) &&
           (!Batch.Field || Batch.Field->Type == FieldLayout::Kind::Address);
  });
  printPayloads(Batches, Tracing, NeedsNames ? FindNames() : nullptr,
                Run.Threads);

  auto Batch = Batches.begin();
  for (auto [Columns, Counted] : llvm::zip(Events, Into.Events)) {
    takeTexts(*Batch++, Columns.Whole, Counted, Into);
    for (const FieldColumn &Column : Columns.Fields)
      Column.relabel(Batch++->Texts, Into.FieldValues);
  }
}

} // namespace llperf
