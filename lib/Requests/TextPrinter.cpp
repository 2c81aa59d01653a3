// The text of llvm-symbolizer and GNU addr2line, and rows of tables.
#include "Requests/Answer.h"
#include "Support/Numbers.h"
#include "Support/Text.h"
#include "Support/TextList.h"

namespace llperf::requests {

/// Writes `:12:3` in one step, since that is done for every frame.
template <typename... Numbers>
static void appendAfterColons(std::string &Out, Numbers... Values) {
  constexpr size_t Widest = sizeof ":4294967295";
  char Text[Widest * sizeof...(Values)];
  char *End = Text;
  ((*End = ':', End = std::to_chars(End + 1, End + Widest, Values).ptr), ...);
  Out.append(Text, End - Text);
}

static void appendName(std::string &Out, std::string_view Name) {
  appendTerminalSafe(Out, Name.empty() ? "??" : Name);
}

void appendFileAndLine(std::string &Out, const ShownFrame &Frame) {
  appendName(Out, Frame.File);
  appendAfterColons(Out, Frame.Line);
}

void appendKeepingTabs(std::string &Out, std::string_view Text) {
  for (size_t Tab = 0; (Tab = Text.find('\t')) != std::string_view::npos;
       Text.remove_prefix(Tab + 1)) {
    appendTerminalSafe(Out, Text.substr(0, Tab));
    Out += '\t';
  }
  appendTerminalSafe(Out, Text);
}

static void appendRow(std::string &Out, const Answer &Given,
                      const Format &How) {
  const Request &Asked = Given.Asked;
  if (Asked.Fault != Flaw::Blank) {
    appendKeepingTabs(Out, Asked.IsRow ? Asked.Line : trimmed(Asked.Line));
    for (const ShownFrame &Frame : Given.Frames) {
      if (How.Functions != FunctionNames::None) {
        Out += '\t';
        appendName(Out, Frame.Function);
      }
      Out += '\t';
      appendFileAndLine(Out, Frame);
    }
  }
  Out += '\n';
}

static void appendVerboseLocation(std::string &Out, const ShownFrame &Frame,
                                  OutputStyle Style) {
  auto AddNumber = [&](const char *Label, uint32_t Value) {
    Out.append(Label).append(std::to_string(Value));
  };
  Out += "  Filename: ";
  appendName(Out, Frame.File);
  if (Frame.StartLine) {
    Out += "\n  Function start filename: ";
    appendTerminalSafe(Out, Frame.StartFile);
    AddNumber("\n  Function start line: ", Frame.StartLine);
  }
  if (Frame.Start && Style == OutputStyle::Llvm) {
    Out += "\n  Function start address: ";
    appendHex(Out, *Frame.Start);
  }
  AddNumber("\n  Line: ", Frame.Line);
  AddNumber("\n  Column: ", Frame.Column);
  if (Frame.Discriminator)
    AddNumber("\n  Discriminator: ", Frame.Discriminator);
  if (Frame.IsApproximate)
    Out += "\n  Approximate: true";
}

static void appendLocation(std::string &Out, const ShownFrame &Frame,
                           const Format &How) {
  if (How.Verbose)
    return appendVerboseLocation(Out, Frame, How.Style);
  appendName(Out, Frame.File);
  if (How.Style == OutputStyle::Llvm)
    appendAfterColons(Out, Frame.Line, Frame.Column);
  else if (How.Rules == Dialect::Addr2line && Frame.Line == 0)
    Out += ":?";
  else
    appendAfterColons(Out, Frame.Line);
  if (Frame.IsApproximate)
    Out += " (approximate)";
  if (How.Style != OutputStyle::Llvm && Frame.Discriminator &&
      (How.Rules != Dialect::Addr2line || Frame.Line != 0))
    Out += " (discriminator " + std::to_string(Frame.Discriminator) + ")";
}

static void appendFrames(std::string &Out, std::span<const ShownFrame> Frames,
                         bool AreInlined, const Format &How) {
  bool Named = How.Functions != FunctionNames::None;
  bool IsAddr2line = How.Rules == Dialect::Addr2line;
  // perf and the sanitizers wait for exactly this after each real answer.
  if (IsAddr2line && Frames[0].File.empty() && !Frames[0].Start &&
      Frames.size() == 1) {
    if (Named)
      Out += How.Pretty ? "?? " : "??\n";
    Out += "??:0\n";
    return;
  }
  for (const ShownFrame &Frame : Frames) {
    if (How.Pretty && AreInlined && &Frame != Frames.data() &&
        (Named || IsAddr2line))
      Out += " (inlined by) ";
    if (Named) {
      appendName(Out, Frame.Function);
      if (How.Pretty)
        Out += " at ";
      else
        Out += '\n';
    }
    appendLocation(Out, Frame, How);
    Out += '\n';
    if (!Frame.Source.empty() && !How.Verbose)
      Out += Frame.Source;
  }
}

static void appendData(std::string &Out, const Answer &Given) {
  const ShownFrame &Variable = Given.Frames[0];
  appendName(Out, Variable.Function);
  Out += "\n" + std::to_string(Variable.Start.value_or(0)) + " " +
         std::to_string(Given.Size) + "\n";
  if (Variable.File.empty())
    Out += "??:?";
  else
    appendFileAndLine(Out, Variable);
  Out += '\n';
}

static void appendLocals(std::string &Out,
                         std::span<const dwarf::Local> Locals) {
  const auto AddNumber = [&](const auto &Value, char After) {
    Out.append(Value ? std::to_string(*Value) : "??").push_back(After);
  };
  if (Locals.empty())
    Out += "??\n";
  for (const dwarf::Local &Variable : Locals) {
    for (const std::string *Name : {&Variable.Function, &Variable.Name}) {
      appendName(Out, *Name);
      Out += '\n';
    }
    appendName(Out, Variable.File);
    Out.append(":").append(std::to_string(Variable.Line)).push_back('\n');
    AddNumber(Variable.FrameOffset, ' ');
    AddNumber(Variable.Size, ' ');
    AddNumber(Variable.TagOffset, '\n');
  }
}

void appendText(std::string &Out, const Answer &Given, const Format &How) {
  if (Given.Asked.IsRow || How.Style == OutputStyle::Tsv)
    return appendRow(Out, Given, How);
  if (How.Addresses && Given.Address) {
    appendHex(Out, *Given.Address,
              How.Rules == Dialect::Addr2line ? 2 * How.AddressSize : 0);
    Out += How.Pretty ? ": " : "\n";
  }
  switch (Given.Asked.Asks) {
  case Question::Code:
    // Without an address, the frames are the places that a symbol names.
    appendFrames(Out, Given.Frames, Given.Address.has_value(), How);
    break;
  case Question::Data:
    appendData(Out, Given);
    break;
  case Question::Locals:
    appendLocals(Out, Given.Locals);
    break;
  }
  if (How.Style == OutputStyle::Llvm)
    Out += '\n';
}

} // namespace llperf::requests
