#include "Report/DataFormats.h"

#include "Support/JsonWriter.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

std::vector<std::string> columnNames(const ReportPlan &Plan) {
  std::vector<std::string_view> All{"event", "inlined"};
  for (const Field &Column : Plan.Columns)
    All.push_back(Column.Key ? std::string_view(Column.Key->Name)
                             : Column.Amount->Name);
  std::vector<std::string> Names;
  Names.reserve(Plan.Columns.size());
  for (const Field &Column : Plan.Columns)
    Names.push_back(Column.Key ? Column.Key->nameAmong(All)
                               : std::string(Column.Amount->Name));
  return Names;
}

const KeyValue &valueOf(const Report &Result, const Row &Line,
                        const Field &Column) {
  const size_t Key = Result.Plan.keyIndex(Column.Key);
  return Result.Values[Key][Line.Values[Key]];
}

std::string amountOf(const Histogram &Counts, const Row &Line,
                     const Field &Column) {
  const uint64_t Amount = Column.Amount->Read(Line.Costs.front());
  return Column.Amount->IsShare
             ? unrounded(percent(Amount, Counts.Totals.front().Period))
             : std::to_string(Amount);
}

bool isNumber(const KeyValue &Value) {
  return Value.Form == ValueForm::Cpu || Value.Form == ValueForm::Time ||
         Value.Form == ValueForm::Integer;
}

std::string csvValue(const KeyValue &Value, const FunctionNames &Names) {
  std::string Text = formatValue(Value, Names, Decoration::Frame);
  return isNumber(Value) ? Text : csvCell(Text);
}

void writeJsonRow(JsonWriter &Json, const Report &Result,
                  const std::vector<std::string> &Names,
                  const Histogram &Counts, const Row &Line) {
  bool IsInlined = false;
  for (const auto [Column, Name] : llvm::zip(Result.Plan.Columns, Names)) {
    Json.escapedKey(Name);
    if (Column.Amount) {
      Json.raw(amountOf(Counts, Line, Column));
      continue;
    }
    const KeyValue &Value = valueOf(Result, Line, Column);
    const std::string Text = formatValue(Value, Result.Names, Decoration::Bare);
    if (Value.Form == ValueForm::Absent)
      Json.null();
    else
      isNumber(Value) ? Json.raw(Text) : Json.value(Text);
    IsInlined |= Value.Form == ValueForm::InlinedFunction;
  }
  if (IsInlined)
    Json.member("inlined", true);
}

} // namespace

void askForPlainRows(ReportOptions &Options) {
  Options.ShowSamples = Options.ShowPeriod = true;
  Options.Group = false;
  Options.Hierarchy = false;
  Options.Graph.Type = GraphType::None;
}

void writeJson(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data,
               const Diagnostics &Diags) {
  const std::vector<std::string> Names = columnNames(Rows.Plan);
  std::string Text;
  JsonWriter Json(Text, JsonLayout::Spaced);
  Json.beginObject().key("events").beginArray();
  for (const Histogram &Counts : Rows.Histograms) {
    const Event &Counted = Data.Events[Counts.Events.front()];
    Json.lineBreak(2).beginObject().member("name", Counted.Name);
    Json.member("samples", Counts.Totals.front().Samples);
    Json.member("period", Counts.Totals.front().Period);
    Json.member("lost", Counted.LostSamples);
    if (!Counted.WeighedBy.empty())
      Json.member("weight", Counted.WeighedBy);
    if (Counted.Measured != TimeMeasure::None)
      Json.member("measure", nameOf(Counted.Measured));
    Json.key("rows").beginArray();
    for (const Row &Line : Counts.Rows) {
      Json.lineBreak(4).object(
          [&] { writeJsonRow(Json, Rows, Names, Counts, Line); });
      Out << Text;
      Text.clear();
    }
    Json.lineBreak(2).endArray().endObject();
  }
  Diags.writeTo(Json.lineBreak().endArray());
  Json.endObject().endLine();
  Out << Text;
}

void writeCsv(llvm::raw_ostream &Out, const Report &Rows, const Profile &Data) {
  Out << "event";
  for (const std::string &Name : columnNames(Rows.Plan))
    Out << ',' << csvCell(Name);
  Out << '\n';
  for (const Histogram &Counts : Rows.Histograms) {
    const std::string Name = csvCell(Data.Events[Counts.Events.front()].Name);
    for (const Row &Line : Counts.Rows) {
      Out << Name;
      for (const Field &Column : Rows.Plan.Columns)
        Out << ','
            << (Column.Amount
                    ? amountOf(Counts, Line, Column)
                    : csvValue(valueOf(Rows, Line, Column), Rows.Names));
      Out << '\n';
    }
  }
}

void writeAddresses(llvm::raw_ostream &Out, const Profile &Data,
                    std::span<const HotAddress> Hot) {
  for (const auto &[Which, Cost] : Hot) {
    const Location *Where = &Data.Locations[Which];
    const MappedObject &Object = Data.Objects[Where->Object];
    Out << terminalSafe(Object.Path.empty() ? Object.Name : Object.Path)
        << "\t0x";
    Out.write_hex(Where->Address.Value)
        << '\t' << Cost.Samples << '\t' << Cost.Period;
    if (!Object.recordedId().empty())
      Out << "\tBUILDID:" << Object.Id.hex();
    // Without the file, the link address is unknown.
    if (Object.hasFileOffsets() && !hasAddress(*Where))
      Out << "\tFILEOFFSET";
    Out << '\n';
  }
}

} // namespace llperf
