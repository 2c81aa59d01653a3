#include "Annotate/Output.h"
#include "Support/JsonWriter.h"

namespace llperf {
namespace {

/// Each function writes members of an object that its caller has begun.
struct AnnotationWriter {
  JsonWriter &Json;
  const Annotations &All;
  const Profile &Data;

  void writeFunction(const Annotation &Function) {
    Json.member("name", demangle(Function.Name, All.Names));
    Json.member("mangled", Function.Name);
    Json.member("dso", Data.Objects[Function.Object].Name);
    Json.member("inlined", Function.IsInlined);
    writeCosts(Function.Spent);
    Json.lineBreak(2).key("loops").beginArray();
    for (const Listing &Code : Function.Listings)
      for (const Loop &Cycle : Code.Loops)
        Json.lineBreak(3).object([&] {
          Json.key("address").hex(Code.Instructions[Cycle.Head].Address.Value);
          Json.member("instructions", Cycle.Instructions);
          writeCosts(Cycle.Spent);
        });
    Json.endArray().lineBreak(2).key("instructions").beginArray();
    for (const Listing &Code : Function.Listings)
      for (const Instruction &Row : Code.Instructions)
        Json.lineBreak(3).object(
            [&] { writeInstruction(Function, Code, Row); });
    Json.endArray();
  }

  void writeCost(const Cost &Spent) {
    Json.member("samples", Spent.Self.Samples);
    Json.member("period", Spent.Self.Period);
    if (Spent.Latency.Samples != 0)
      Json.member("latency", Spent.meanLatency());
    if (Spent.Calls.Samples != 0) {
      Json.key("calls").beginObject().member("samples", Spent.Calls.Samples);
      Json.member("period", Spent.Calls.Period).endObject();
    }
  }

  void writeCosts(const Costs &Spent) {
    writeCost(Spent.front());
    if (Spent.size() == 1)
      return;
    Json.key("events").beginArray();
    for (const auto &[Event, Each] : llvm::zip(All.Events, Spent)) {
      Json.beginObject().member("event", Data.Events[Event].Name);
      writeCost(Each);
      Json.endObject();
    }
    Json.endArray();
  }

  void writePlace(const SourceLine &Line, const std::string &Prefix) {
    Json.key(Prefix + "file");
    Line.File ? Json.value(Data.Sources[Line.File].Path) : Json.null();
    Json.member(Prefix + "line", Line.Line);
  }

  void writeInstruction(const Annotation &Function, const Listing &Code,
                        const Instruction &Row) {
    Json.key("address").hex(Row.Address.Value);
    Json.member("offset", static_cast<int64_t>(Row.Address - Code.Entry));
    Json.member("size", Row.Size);
    if (Function.IsInlined || Function.Listings.size() > 1)
      Json.member("symbol", Code.Name);
    Json.member("text", Row.Text);
    writeCosts(Row.Spent);
    if (Row.Taken != 0)
      Json.member("taken", Row.Taken).member("mispredicted", Row.Mispredicted);
    const SourceLine *Line = &Function.Lines[Row.Line];
    writePlace(*Line, "");
    Json.key("inlined").beginArray();
    while (Line->Caller) {
      Json.beginObject().key("function");
      if (Line->Function)
        Json.value(demangle(Data.Strings[Line->Function], All.Names));
      else
        Json.null();
      Line = &Function.Lines[Line->Caller];
      writePlace(*Line, "call_");
      Json.endObject();
    }
    Json.endArray();
  }
};

} // namespace

void writeAnnotationJson(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data, const Diagnostics &Diags) {
  std::string Text;
  JsonWriter Json(Text, JsonLayout::Spaced);
  Json.beginObject().key("functions");
  Json.objectLines(1, All.Functions, [&](const Annotation &Function) {
    AnnotationWriter{Json, All, Data}.writeFunction(Function);
    Out << Text;
    Text.clear();
  });
  if (!All.MissingFiles.empty()) {
    Json.lineBreak().key("missing_files");
    Json.objectLines(1, All.MissingFiles, [&](const MissingFile &File) {
      Json.member("dso", Data.Objects[File.Object].Name);
      Json.member("reason", File.Reason).member("period", File.Periods.front());
    });
  }
  Diags.writeTo(Json.lineBreak());
  Json.endObject().endLine();
  Out << Text;
}

} // namespace llperf
