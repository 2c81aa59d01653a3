// A program that cannot name its own addresses, as under the sanitizers'
// `enable_symbolizer_markup=1`, logs elements such as `{{{bt:0:0x55e1004}}}`,
// after others that give the build id and place of each module. See
// https://llvm.org/docs/SymbolizerMarkupFormat.html. LLVM's parser cuts each
// line into elements. Their addresses are gathered, and looked up as one batch.
#include "Requests/MarkupFilter.h"

#include "Requests/FrameNamer.h"
#include "Requests/MarkupContext.h"
#include "Support/Lines.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/Symbolize/Markup.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::StringRef;
using llvm::symbolize::MarkupNode;

namespace llperf::requests {
namespace {

/// An element of code, whose text has to wait for its frames.
struct CodeElement {
  /// Where it goes in the text.
  size_t At = 0;
  AddressBatch::Index Which = 0;
  /// For `pc`: what is shown if nothing is known.
  std::string Unnamed;
  /// For `bt`: its number, address and `(module+offset)`.
  std::optional<uint64_t> FrameNumber;
  RuntimeAddress Address;
  std::string Place;
  const char *LineEnd = "\n";
};

/// An element that stays as it was, in brackets that no filter takes for
/// markup.
std::string unnamed(const MarkupNode &Element) {
  return "[[[" + terminalSafe(Element.Text.drop_front(3).drop_back(3)) + "]]]";
}

bool isKnown(const ShownFrame &Frame) {
  return !Frame.Function.empty() || !Frame.File.empty();
}

/// llvm-symbolizer's word for what is unknown.
std::string orInvalid(std::string_view Name) {
  return Name.empty() ? "<invalid>" : terminalSafe(Name);
}

std::string describePc(const CodeElement &Element, const ShownFrame &Frame) {
  if (!isKnown(Frame))
    return Element.Unnamed;
  return llvm::formatv("{0}[{1}:{2}]", orInvalid(Frame.Function),
                       orInvalid(Frame.File), Frame.Line);
}

/// A line for each frame. Those of inlined calls are numbered as `#3.1`.
std::string describeBacktrace(const CodeElement &Element, uint64_t Number,
                              std::span<const ShownFrame> Frames) {
  std::string Text;
  for (const auto [Level, Frame] : llvm::enumerate(Frames)) {
    const bool IsInlined = Level + 1 < Frames.size();
    Text += llvm::formatv("{0,6}{1,-3} {2:x16} ", "#" + std::to_string(Number),
                          IsInlined ? "." + std::to_string(Level + 1) : "",
                          Element.Address.Value);
    if (isKnown(Frame))
      Text += llvm::formatv("{0} {1}:{2}:{3} ", orInvalid(Frame.Function),
                            orInvalid(Frame.File), Frame.Line, Frame.Column);
    Text.append(Element.Place).append(IsInlined ? Element.LineEnd : "");
  }
  return Text;
}

} // namespace

class MarkupFilter::State {
public:
  State(Targets &Modules, const Format &How, bool Color, Workers Threads,
        Targets::Handler Warn)
      : Modules(Modules), How(How), Color(Color), Threads(Threads),
        Warn(std::move(Warn)) {}

  bool isFull() const { return Modules.isFull(); }
  /// Line has its line end.
  void addLine(StringRef Line);
  void endModuleLine();
  void write(llvm::raw_ostream &Out);

private:
  /// An address of an element, and the module that it is in.
  struct Located {
    const MarkupContext::Mapping *Mapping = nullptr;
    LinkAddress Linked;
    Module *In = nullptr;
  };

  void complain(const MarkupNode &Element, const llvm::Twine &Cause);
  void addNodes(llvm::ArrayRef<MarkupNode> Nodes);
  void beginModuleLine(llvm::ArrayRef<MarkupNode> Before,
                       const MarkupContext::Module &Of);
  llvm::Error addContext(const MarkupNode &Element,
                         llvm::ArrayRef<MarkupNode> Before);
  Located locate(const MarkupNode &Element, RuntimeAddress Where);
  void addCode(const MarkupNode &Element);
  void addData(const MarkupNode &Element);

  Targets &Modules;
  const Format &How;
  bool Color;
  Workers Threads;
  Targets::Handler Warn;
  llvm::symbolize::MarkupParser Parser;
  MarkupContext Context;
  const char *LineEnd = "\n";

  /// A module and the mappings that follow it share one line.
  const MarkupContext::Module *OpenModule = nullptr;
  std::vector<const MarkupContext::Mapping *> OpenMappings;

  std::string Text;
  AddressBatch Addresses;
  std::vector<CodeElement> Waiting;
};

void MarkupFilter::State::complain(const MarkupNode &Element,
                                   const llvm::Twine &Cause) {
  constexpr size_t LongestQuote = 200;
  Warn(("'" + Element.Text.take_front(LongestQuote) + "': " + Cause).str());
}

MarkupFilter::State::Located
MarkupFilter::State::locate(const MarkupNode &Element, RuntimeAddress Where) {
  const MarkupContext::Mapping *Mapping = Context.find(Where);
  if (!Mapping) {
    complain(Element, "no mmap element covers this address");
    return {};
  }
  // The name is only a label, but is worth trying: the id decides.
  const MarkupContext::Module &Of = *Mapping->Of;
  const Target *In = &Modules.open(Of.Name, Of.Id);
  if (!In->Opened && !Modules.options().Object.empty())
    if (const Target &Given = Modules.open(Modules.options().Object, Of.Id);
        Given.Opened)
      In = &Given;
  if (!In->Opened)
    Warn(In->Error);
  return {Mapping, Mapping->LinkedAt + (Where - Mapping->Start),
          In->Opened.get()};
}

/// `pc:ADDRESS[:KIND]` and `bt:NUMBER:ADDRESS[:KIND]`
void MarkupFilter::State::addCode(const MarkupNode &Element) {
  const bool IsBacktrace = Element.Tag == "bt";
  CodeElement Code{.Unnamed = unnamed(Element), .LineEnd = LineEnd};
  llvm::ArrayRef<StringRef> Fields = Element.Fields;
  if (uint64_t Number = 0;
      IsBacktrace && !Fields.empty() && !Fields[0].getAsInteger(10, Number)) {
    Code.FrameNumber = Number;
    Fields = Fields.drop_front();
  }
  const auto Address = parseMarkupAddress(Fields.empty() ? "" : Fields[0]);
  const StringRef Usual = IsBacktrace ? "ra" : "pc";
  const StringRef Kind = Fields.size() > 1 ? Fields[1] : Usual;
  Located Found;
  if (!Address || IsBacktrace != Code.FrameNumber.has_value() ||
      (Kind != "ra" && Kind != "pc")) {
    complain(Element, IsBacktrace ? "expected bt:NUMBER:0xADDRESS[:ra|pc]"
                                  : "expected pc:0xADDRESS[:ra|pc]");
  } else {
    Code.Address = RuntimeAddress(*Address - (Kind == "ra" ? 1 : 0));
    Found = locate(Element, Code.Address);
  }
  if (!Found.In) {
    Text += Code.Unnamed;
    return;
  }
  Code.At = Text.size();
  Code.Which = Addresses.add(*Found.In, Found.Linked);
  Code.Place = "(" + terminalSafe(Found.Mapping->Of->Name) + "+" +
               hexText(Found.Linked.Value) + ")";
  Waiting.push_back(std::move(Code));
}

void MarkupFilter::State::addData(const MarkupNode &Element) {
  const auto Address =
      parseMarkupAddress(Element.Fields.empty() ? "" : Element.Fields[0]);
  if (!Address)
    complain(Element, "expected data:0xADDRESS");
  const Located Found =
      Address ? locate(Element, RuntimeAddress(*Address)) : Located();
  const SymbolEntry *Symbol =
      Found.In ? Found.In->symbolAt(Found.Linked) : nullptr;
  NameCache Names(How.Rules, 1);
  Text +=
      Symbol
          ? terminalSafe(
                FrameNamer(How, Names).declaration(*Symbol, nullptr).Function)
          : unnamed(Element);
}

void MarkupFilter::State::addNodes(llvm::ArrayRef<MarkupNode> Nodes) {
  for (const MarkupNode &Node : Nodes) {
    if (Node.Tag == "pc" || Node.Tag == "bt")
      addCode(Node);
    else if (Node.Tag == "data")
      addData(Node);
    else if (Node.Tag == "symbol" && !Node.Fields.empty())
      Text += terminalSafe(demangle(Node.Fields[0], NameStyle::Full));
    else if (Color || !Node.Text.starts_with('\033') || !Parser.isSGR(Node))
      Text += Node.Text;
  }
}

void MarkupFilter::State::beginModuleLine(llvm::ArrayRef<MarkupNode> Before,
                                          const MarkupContext::Module &Of) {
  endModuleLine();
  addNodes(Before);
  Text += "[[[ELF module #" + hexText(Of.Number) + " \"" +
          terminalSafe(Of.Name) + "\"";
  OpenModule = &Of;
}

void MarkupFilter::State::endModuleLine() {
  if (!std::exchange(OpenModule, nullptr))
    return;
  std::ranges::sort(OpenMappings, {}, &MarkupContext::Mapping::Start);
  char Separator = ' ';
  for (const MarkupContext::Mapping *Mapped : std::exchange(OpenMappings, {}))
    Text += llvm::formatv("{0}[{1:x}-{2:x}]({3})",
                          std::exchange(Separator, ','), Mapped->Start.Value,
                          Mapped->Start.Value + Mapped->Size - 1, Mapped->Mode);
  Text.append("]]]").append(LineEnd);
}

/// Before is what precedes the element in its line, such as a time stamp.
llvm::Error MarkupFilter::State::addContext(const MarkupNode &Element,
                                            llvm::ArrayRef<MarkupNode> Before) {
  if (Element.Tag == "module") {
    auto Added = Context.addModule(Element.Fields);
    if (!Added)
      return Added.takeError();
    beginModuleLine(Before, *Added);
    Text += "; BuildID=" + Added->Id.hex();
  } else if (Element.Tag == "mmap") {
    auto Added = Context.addMapping(Element.Fields);
    if (!Added)
      return Added.takeError();
    if (OpenModule != Added->Of) {
      beginModuleLine(Before, *Added->Of);
      Text += "; adds";
    }
    OpenMappings.push_back(&*Added);
  } else if (!Context.empty()) {
    endModuleLine();
    addNodes(Before);
    Text.append("[[[reset]]]").append(LineEnd);
    Context = {};
  }
  return llvm::Error::success();
}

void MarkupFilter::State::addLine(StringRef Line) {
  if (Line.size() > LongestLine)
    Warn(std::string("some of the log is copied without reading its markup: ") +
         whyUnreadable(Line));
  if (Line.size() > LongestLine ||
      (!Line.contains("{{{") && !Line.contains('\033'))) {
    endModuleLine();
    Text += Line;
    return;
  }
  LineEnd = Line.ends_with("\r\n") ? "\r\n" : "\n";
  Parser.parseLine(Line);
  std::vector<MarkupNode> Nodes;
  while (std::optional<MarkupNode> Node = Parser.nextNode()) {
    if (llvm::is_contained({"reset", "module", "mmap"}, Node->Tag)) {
      llvm::Error Failure = addContext(*Node, Nodes);
      // The format has the rest of such a line left out.
      if (!Failure)
        return;
      complain(*Node, llvm::toString(std::move(Failure)));
    }
    Nodes.push_back(std::move(*Node));
  }
  endModuleLine();
  addNodes(Nodes);
}

void MarkupFilter::State::write(llvm::raw_ostream &Out) {
  resolveFor(How, Addresses, Threads);
  NameCache Names(How.Rules, Addresses.size());
  FrameNamer Namer(How, Names);
  size_t Copied = 0;
  for (const CodeElement &Code : Waiting) {
    Out << StringRef(Text).slice(std::exchange(Copied, Code.At), Code.At);
    if (Code.FrameNumber) {
      std::vector<ShownFrame> Frames;
      Namer.addFrames(Frames, Addresses[Code.Which]);
      Out << describeBacktrace(Code, *Code.FrameNumber, Frames);
    } else {
      Out << describePc(Code, Namer.flatFrame(Addresses[Code.Which]));
    }
  }
  Out << StringRef(Text).substr(Copied);
  Out.flush();
  Text.clear();
  Waiting.clear();
  Addresses = {};
  Modules.endBatch();
}

MarkupFilter::MarkupFilter(Targets &Modules, const Format &How, bool Color,
                           Workers Threads, Targets::Handler Warn)
    : Self(std::make_unique<State>(Modules, How, Color, Threads,
                                   std::move(Warn))) {}

MarkupFilter::~MarkupFilter() = default;

void MarkupFilter::filter(std::string_view Text, llvm::raw_ostream &Out) {
  while (!Text.empty()) {
    while (!Text.empty() && !Self->isFull()) {
      const size_t Size = std::min(Text.find('\n'), Text.size() - 1) + 1;
      Self->addLine(Text.substr(0, Size));
      Text.remove_prefix(Size);
    }
    Self->write(Out);
  }
}

void MarkupFilter::finish(llvm::raw_ostream &Out) {
  Self->endModuleLine();
  Self->write(Out);
}

} // namespace llperf::requests
