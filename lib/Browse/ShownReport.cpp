#include "Browse/ShownReport.h"

#include "Annotate/CostTable.h"
#include "Report/CallGraphText.h"
#include "Support/Counted.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Spellings.h"
#include "Support/Text.h"

#include "llvm/Support/Regex.h"

namespace llperf {

static Caption captionOf(const KeyValue &Value, const FunctionNames &Names,
                         std::string Text) {
  const bool IsOffset = Value.Form == ValueForm::FunctionOffset;
  return {.Text = std::move(Text),
          .Bare = Value.namesFunction() ? Names[Value.Name] : "",
          .Name = std::string(Value.Name),
          .Object = std::string(Value.Object),
          .Number = Value.Number,
          .Start = Value.Start,
          // An offset stands for the function that it is in.
          .Position = IsOffset ? 0 : Value.Position,
          .Form = IsOffset ? ValueForm::Function : Value.Form};
}

std::string Caption::title() const {
  return Bare.empty() ? Text : terminalSafe(Bare);
}

std::string Caption::fitted(size_t Width) const {
  constexpr size_t LeastName = 12;
  const std::string Own = title();
  const size_t At = Text.find(Own);
  if (displayWidth(Text) <= Width || Bare.empty() || At == std::string::npos)
    return elide(Text, Width);
  llvm::StringRef Rest = llvm::StringRef(Text).substr(At + Own.size());
  const std::string Tail =
      Rest.consume_back(" (inlined)") ? Rest.str() + " (i)" : Rest.str();
  const size_t Around = At + displayWidth(Tail);
  if (Width < Around + LeastName)
    return elide(Own, Width);
  // An overload gives up its parameters first, and last its scopes.
  const size_t Room = Width - Around;
  std::string Short = displayWidth(Own) <= Room || Bare == Name
                          ? Own
                          : terminalSafe(demangle(Name, NameStyle::Short));
  if (const std::string Plain = keepTemplateLevels(Short, 0);
      displayWidth(Plain) > Room)
    if (const std::string Last = withFewerScopes(Plain, Room - 2);
        Last != Plain)
      Short = "::" + Last;
  return Text.substr(0, At) + elide(Short, Room) + Tail;
}

std::string Caption::pattern() const {
  return "^" + llvm::Regex::escape(Bare.empty() ? Name : Bare) + "$";
}

bool Caption::holds(const std::string &Part) const {
  return Part.empty() || holdsPart(Name, Bare.empty() ? Name : Bare, Part);
}

static std::string titleOf(const Event &Counted, Weight Total) {
  std::string Title =
      terminalSafe(Counted.measure()) + ": " + counted(Total.Samples, "sample");
  if (const std::optional<uint64_t> Time =
          Counted.timeOf(Total.Samples, Total.Period))
    Title += ", " + secondsText(*Time);
  return Title;
}

ShownReport::ShownReport(Report Built, const Profile &Data)
    : Plan(Built.Plan), Histograms(std::move(Built.Histograms)),
      Stacks(std::move(Built.Stacks)) {
  for (const std::vector<KeyValue> &OfKey : Built.Values)
    Values.emplace_back(OfKey.size());
  for (const Histogram &Counts : Histograms) {
    const Event &Counted = Data.Events[Counts.Events.front()];
    EventNames.push_back(Counted.Name);
    EventTitles.push_back(titleOf(Counted, Counts.Totals.front()));
    for (const Row &Line : Counts.Rows)
      for (const auto [Key, Index] : llvm::enumerate(Line.Values))
        if (const KeyValue &Value = Built.Values[Key][Index];
            Values[Key][Index].Text.empty())
          Values[Key][Index] = captionOf(
              Value, Built.Names,
              terminalSafe(formatValue(Value, Built.Names, Decoration::Cell)));
  }
  const FunctionNames &Names =
      Built.FrameNames ? *Built.FrameNames : Built.Names;
  Labels.reserve(Built.Labels.size());
  for (const FrameLabel &Label : Built.Labels)
    Labels.push_back(captionOf(Label.Function, Names, frameText(Label, Names)));
  for (const MappedObject &Object : Data.Objects)
    if (Object.Kind == ObjectKind::Kernel)
      KernelName = Object.Name;
}

std::optional<size_t> ShownReport::findKey(std::string_view Name) const {
  for (const auto [Place, Key] : llvm::enumerate(Plan.Keys))
    if (Key->Name == Name && !Key->isField())
      return Place;
  return std::nullopt;
}

const Caption *ShownReport::cell(const Row &Line,
                                 std::string_view KeyName) const {
  const std::optional<size_t> Key = findKey(KeyName);
  return Key ? &Values[*Key][Line.Values[*Key]] : nullptr;
}

} // namespace llperf
