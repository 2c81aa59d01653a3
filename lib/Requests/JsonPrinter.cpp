// llvm-symbolizer's JSON, whose members are in alphabetical order. LLVM's own
// printer builds a tree for each answer, which costs more than the lookup.
#include "Requests/Answer.h"
#include "Support/JsonWriter.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf::requests {

static void writeFrame(JsonWriter &Json, const ShownFrame &Frame) {
  Json.beginObject();
  if (Frame.IsApproximate)
    Json.member("Approximate", true);
  Json.member("Column", Frame.Column);
  Json.member("Discriminator", Frame.Discriminator);
  Json.member("FileName", Frame.File);
  Json.member("FunctionName", Frame.Function);
  Json.member("Line", Frame.Line);
  if (!Frame.Source.empty())
    Json.member("Source", Frame.Source);
  Json.key("StartAddress");
  Frame.Start ? Json.hex(*Frame.Start) : Json.value("");
  Json.member("StartFileName", Frame.StartFile);
  Json.member("StartLine", Frame.StartLine);
  Json.endObject();
}

static void writeLocal(JsonWriter &Json, const dwarf::Local &Variable) {
  const auto HexOrEmpty = [&](const char *Key, std::optional<uint64_t> Value) {
    Json.key(Key);
    Value ? Json.hex(*Value) : Json.value("");
  };
  Json.beginObject();
  Json.member("DeclFile", Variable.File).member("DeclLine", Variable.Line);
  if (Variable.FrameOffset)
    Json.member("FrameOffset", *Variable.FrameOffset);
  Json.member("FunctionName", Variable.Function).member("Name", Variable.Name);
  HexOrEmpty("Size", Variable.Size);
  HexOrEmpty("TagOffset", Variable.TagOffset);
  Json.endObject();
}

static void writeMembers(JsonWriter &Json, const Answer &Given,
                         const Format &How) {
  const Request &Asked = Given.Asked;
  bool ByName = How.Rules == Dialect::LlvmSymbolizer &&
                Asked.Fault == Flaw::None && !Given.Address;
  bool ShowsFrames = false;
  if (Given.Address)
    Json.key("Address").hex(*Given.Address);
  if (Asked.IsRow)
    Json.key("Columns").array(llvm::split(Asked.Line, '\t'));
  if (!Given.Error.empty()) {
    llvm::StringRef Cause = Given.Error;
    Cause.consume_front(std::string(Given.Module) + ": ");
    Json.key("Error").beginObject().member("Message", Cause).endObject();
  } else if (Asked.Asks == Question::Data) {
    Json.key("Data").beginObject();
    Json.member("Name", Given.Frames[0].Function);
    Json.key("Size").hex(Given.Size);
    Json.key("Start").hex(Given.Frames[0].Start.value_or(0));
    Json.endObject();
  } else if (Asked.Asks == Question::Locals) {
    Json.key("Frame").beginArray();
    for (const dwarf::Local &Variable : Given.Locals)
      writeLocal(Json, Variable);
    Json.endArray();
  } else if (ByName) {
    Json.key("Loc").beginArray();
    for (const ShownFrame &Frame : Given.Frames)
      if (!Frame.File.empty())
        writeFrame(Json, Frame);
    Json.endArray();
  } else {
    ShowsFrames = true;
  }
  Json.member("ModuleName", Given.Module);
  if (Asked.Fault == Flaw::None && !Asked.Symbol.empty())
    Json.member("SymName", Asked.Symbol);
  if (ShowsFrames) {
    Json.key("Symbol").beginArray();
    for (const ShownFrame &Frame : Given.Frames)
      writeFrame(Json, Frame);
    Json.endArray();
  }
}

void appendJson(std::string &Out, const Answer &Given, const Format &How,
                Position Where) {
  JsonWriter Json(Out, How.Pretty ? JsonLayout::Pretty : JsonLayout::Compact);
  if (Where == Position::FirstInArray)
    Json.beginArray();
  else if (Where == Position::LaterInArray)
    Json.resumeArray();
  Json.object([&] { writeMembers(Json, Given, How); });
  if (Where == Position::Alone)
    Json.endLine();
}

} // namespace llperf::requests
