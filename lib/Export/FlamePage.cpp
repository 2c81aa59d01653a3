// Puts a profile into the flame graph's page, as the JSON that
// FlameGraphPage/profile.js reads: one tree of stacks, and series of costs on
// its nodes. It does not depend on the order of any profile's tables.
#include "Export/FlameGraph.h"
#include "Support/JsonWriter.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace llperf {
namespace {

constexpr std::string_view Html =
#include "FlameGraphPage.inc"
    ;
constexpr std::string_view DataMark = "PROFILE_DATA";
/// By CodeKind.
constexpr std::array Kinds = {"user", "kernel",  "jit",
                              "wait", "unknown", "thread"};

/// Returns the page's number for each frame that a stack holds.
std::vector<uint32_t> writeFrames(JsonWriter &Json, const FlamePage &Page) {
  std::vector<uint32_t> Numbers(Page.Frames.size(), NoIndex);
  for (const StackTree::Node &Next : llvm::drop_begin(Page.Nodes))
    Numbers[Next.Frame.Index] = 0;
  Interner<std::array<std::string_view, 3>> Functions;
  Interner<std::string_view> Strings;
  Json.lineBreak().key("positions").beginArray();
  for (uint32_t I = 0, Used = 0; I < Numbers.size(); ++I) {
    const FlameFrame &Frame = Page.Frames[I];
    if (Numbers[I] == NoIndex)
      continue;
    Numbers[I] = Used++;
    Json.value(
        Functions({Frame.Name, Frame.Object, Kinds[size_t(Frame.Kind)]}));
    Json.value(Strings(Frame.File)).value(Frame.Line).value(int(Frame.Inlined));
  }
  Json.endArray().lineBreak().key("functions").beginArray();
  for (const auto &Texts : std::move(Functions).take())
    for (const std::string_view Text : Texts)
      Json.value(Strings(Text));
  Json.endArray().lineBreak().key("strings").beginArray();
  for (const std::string_view Text : std::move(Strings).take())
    Json.value(terminalSafe(Text));
  Json.endArray();
  return Numbers;
}

/// The tree is a walk: a frame's number enters a new node, and a negative
/// number returns from that many.
void writeTree(JsonWriter &Json, const FlamePage &Page,
               std::span<const uint32_t> Numbers) {
  Json.lineBreak().key("tree").beginArray();
  for (uint32_t Node = 1; Node < Page.Nodes.size(); ++Node) {
    int Returns = 0;
    for (uint32_t Open = Node - 1; Open != Page.Nodes[Node].Caller; --Returns)
      Open = Page.Nodes[Open].Caller;
    if (Returns != 0)
      Json.value(Returns);
    Json.value(Numbers[Page.Nodes[Node].Frame.Index]);
  }
  Json.endArray();
}

struct NodeCost {
  uint32_t Node;
  uint64_t Samples = 0;
  double Period = 0;
  std::span<const SlotCost> OverTime;
};
struct Series {
  const FlameGroup *About = nullptr;
  /// By node.
  std::vector<NodeCost> Costs;
};

void describeSeries(JsonWriter &Json, const FlameGroup &Group) {
  Json.member("event", terminalSafe(Group.Counted->measure()));
  Json.member("unit", periodUnit(*Group.Counted));
  if (Group.Counted->Measured != TimeMeasure::None)
    Json.member("isMeasure", true);
  if (!Group.Task)
    Json.member("side", Group.Side);
  else
    Json.member("eventIndex", Group.EventIndex.Index)
        .member("comm", terminalSafe(Group.Task->Comm))
        .member("tid", Group.Task->Tid);
}

/// As in base 32, with the lowest digit first. The last digit is a character
/// from `_` to `~`. It takes a third of the room of JSON's numbers.
void appendPacked(std::string &Out, uint64_t Number) {
  constexpr std::string_view Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUV";
  for (; Number >= 32; Number /= 32)
    Out += Digits[Number % 32];
  Out += char('_' + Number);
}

/// Where all samples have one period, as those of a clock do, it is given once.
void writeTimes(JsonWriter &Json, const Series &Each) {
  const Weight First = Each.Costs.front().OverTime.front().Cost;
  const uint64_t Even = First.Period / std::max<uint64_t>(First.Samples, 1);
  const bool IsEven = llvm::all_of(Each.Costs, [&](const NodeCost &Node) {
    return llvm::all_of(Node.OverTime, [&](const SlotCost &Slot) {
      return Slot.Cost.Period == Slot.Cost.Samples * Even;
    });
  });
  if (IsEven)
    Json.member("evenPeriod", Even);
  if (const Event &Counted = *Each.About->Counted; !Counted.isClock())
    Json.member("sampleInterval", Counted.timeOf(1, 0));
  std::string Text;
  for (const NodeCost &Node : Each.Costs) {
    appendPacked(Text, Node.OverTime.size());
    for (uint32_t Previous = 0;
         const auto &[Account, Slot, Cost] : Node.OverTime) {
      const bool IsOne = Cost.Samples == 1;
      appendPacked(Text, 2 * (Slot - std::exchange(Previous, Slot)) + IsOne);
      if (!IsOne)
        appendPacked(Text, Cost.Samples);
      if (!IsEven)
        appendPacked(Text, Cost.Period);
    }
  }
  Json.member("times", Text);
}

void writeSeries(JsonWriter &Json, const FlamePage &Page) {
  std::map<std::string, Series> ByDescription;
  std::vector<Series *> OfGroup;
  for (const FlameGroup &Group : Page.Groups) {
    std::string Text;
    JsonWriter Members(Text);
    describeSeries(Members, Group);
    OfGroup.emplace_back(&ByDescription[Text])->About = &Group;
  }

  auto Times = Page.OverTime.begin();
  for (const auto [Number, Next] : llvm::enumerate(Page.Costs)) {
    const auto First = Times;
    while (Times != Page.OverTime.end() && Times->Account == Number)
      ++Times;
    std::vector<NodeCost> &Costs = OfGroup[Next.Group]->Costs;
    if (Costs.empty() || Costs.back().Node != Next.Node)
      Costs.push_back({.Node = Next.Node, .OverTime = {First, Times}});
    Costs.back().Samples += Next.Cost.Samples;
    Costs.back().Period +=
        double(Next.Cost.Period) * Page.Groups[Next.Group].Scale;
  }

  Json.lineBreak().key("series").beginArray();
  for (const auto &[Text, Each] : ByDescription) {
    if (Each.Costs.empty())
      continue;
    describeSeries(Json.lineBreak().beginObject(), *Each.About);
    Json.key("costs").beginArray();
    uint32_t Previous = 0;
    for (const NodeCost &Next : Each.Costs)
      Json.value(Next.Node - std::exchange(Previous, Next.Node))
          .value(Next.Samples)
          .value(Next.Period);
    Json.endArray();
    if (!Each.Costs.front().OverTime.empty() &&
        Each.About->Counted->hasTimeline())
      writeTimes(Json, Each);
    Json.endObject();
  }
  Json.endArray();
}

} // namespace

void writeFlamePage(llvm::raw_ostream &Out, const FlamePage &Page) {
  std::string Text;
  JsonWriter Json(Text);
  Json.beginObject().member("title", terminalSafe(Page.Title));
  if (!Page.Compares.empty())
    Json.member("compares", Page.Compares);
  Json.key("notes").objectLines(0, Page.Notes, [&](const auto &Note) {
    if (Note.first)
      Json.member("eventIndex", Note.first.Index);
    Json.member("text", terminalSafe(Note.second));
  });
  if (const std::optional<TimeSlots> &Slots = Page.Slots)
    Json.key("slots").object([&] {
      Json.member("start", Slots->Whole.Start).member("end", Slots->Whole.End);
      Json.member("width", Slots->Width).member("count", Slots->size());
    });
  writeTree(Json, Page, writeFrames(Json, Page));
  writeSeries(Json, Page);
  Json.endObject();

  const size_t Mark = Html.find(DataMark);
  Out << Html.substr(0, Mark);
  // With no `<` in it, no name can end the script element that holds the data.
  std::string_view Rest = Text;
  for (size_t At = 0; (At = Rest.find('<')) != std::string_view::npos;
       Rest.remove_prefix(At + 1))
    Out << Rest.substr(0, At) << "\\u003c";
  Out << Rest << Html.substr(Mark + DataMark.size());
}

} // namespace llperf
