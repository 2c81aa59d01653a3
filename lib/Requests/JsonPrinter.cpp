// llvm-symbolizer's JSON, whose members are in alphabetical order. LLVM's own
// printer builds a tree for each answer, which costs more than the lookup.
#include "Requests/Answer.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf::requests {
namespace {

class JsonWriter {
public:
  JsonWriter(std::string &Out, bool Pretty, Position Where)
      : Out(Out), Pretty(Pretty), Depth(Where == Position::Alone ? 0 : 1),
        IsFirst(Where != Position::LaterInArray) {
    if (Where == Position::FirstInArray)
      Out += '[';
  }

  /// An empty Key stands for an element of an array.
  void open(std::string_view Key, char Bracket) {
    startValue(Key);
    Out += Bracket;
    ++Depth;
    IsFirst = true;
  }
  void close(char Bracket) {
    --Depth;
    if (!IsFirst)
      breakLine();
    Out += Bracket;
    IsFirst = false;
  }
  void text(std::string_view Key, std::string_view Value) {
    startValue(Key);
    appendJsonString(Out, Value);
  }
  void number(std::string_view Key, uint32_t Value) {
    startValue(Key);
    Out += std::to_string(Value);
  }
  void hex(std::string_view Key, std::optional<uint64_t> Value) {
    startValue(Key);
    Out += '"';
    if (Value)
      appendHex(Out, *Value);
    Out += '"';
  }

private:
  void breakLine() {
    if (Pretty)
      Out.append("\n").append(2 * Depth, ' ');
  }
  void startValue(std::string_view Key) {
    if (!std::exchange(IsFirst, false))
      Out += ',';
    if (Depth > 0)
      breakLine();
    if (!Key.empty())
      Out.append("\"").append(Key).append(Pretty ? "\": " : "\":");
  }

  std::string &Out;
  bool Pretty;
  size_t Depth;
  bool IsFirst;
};

} // namespace

static void writeFrame(JsonWriter &Json, const ShownFrame &Frame) {
  Json.open("", '{');
  Json.number("Column", Frame.Column);
  Json.number("Discriminator", Frame.Discriminator);
  Json.text("FileName", Frame.File);
  Json.text("FunctionName", Frame.Function);
  Json.number("Line", Frame.Line);
  if (!Frame.Source.empty())
    Json.text("Source", Frame.Source);
  Json.hex("StartAddress", Frame.Start);
  Json.text("StartFileName", Frame.StartFile);
  Json.number("StartLine", Frame.StartLine);
  Json.close('}');
}

static void writeMembers(JsonWriter &Json, const Answer &Given,
                         const Format &How) {
  const Request &Asked = Given.Asked;
  bool ByName = How.Rules == Dialect::LlvmSymbolizer &&
                Asked.Fault == Flaw::None && !Given.Address;
  bool ShowsFrames = false;
  if (Given.Address)
    Json.hex("Address", Given.Address);
  if (Asked.IsRow) {
    Json.open("Columns", '[');
    for (llvm::StringRef Column : llvm::split(Asked.Line, '\t'))
      Json.text("", Column);
    Json.close(']');
  }
  if (!Given.Error.empty()) {
    Json.open("Error", '{');
    llvm::StringRef Cause = Given.Error;
    Cause.consume_front(std::string(Given.Module) + ": ");
    Json.text("Message", Cause);
    Json.close('}');
  } else if (Asked.Asks == Question::Data) {
    Json.open("Data", '{');
    Json.text("Name", Given.Frames[0].Function);
    Json.hex("Size", Given.Size);
    Json.hex("Start", Given.Frames[0].Start.value_or(0));
    Json.close('}');
  } else if (Asked.Asks == Question::Locals) {
    Json.open("Frame", '[');
    Json.close(']');
  } else if (ByName) {
    Json.open("Loc", '[');
    for (const ShownFrame &Frame : Given.Frames)
      if (!Frame.File.empty())
        writeFrame(Json, Frame);
    Json.close(']');
  } else {
    ShowsFrames = true;
  }
  Json.text("ModuleName", Given.Module);
  if (Asked.Fault == Flaw::None && !Asked.Symbol.empty())
    Json.text("SymName", Asked.Symbol);
  if (ShowsFrames) {
    Json.open("Symbol", '[');
    for (const ShownFrame &Frame : Given.Frames)
      writeFrame(Json, Frame);
    Json.close(']');
  }
}

void appendJson(std::string &Out, const Answer &Given, const Format &How,
                Position Where) {
  JsonWriter Json(Out, How.Pretty, Where);
  Json.open("", '{');
  writeMembers(Json, Given, How);
  Json.close('}');
  if (Where == Position::Alone)
    Out += '\n';
}

} // namespace llperf::requests
