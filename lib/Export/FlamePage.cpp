// Puts a profile into the flame graph's page, as the JSON that
// FlameGraphPage/profile.js reads: one tree of stacks, and series of costs on
// its nodes. It does not depend on the order of any profile's tables.
#include "Export/Common.h"
#include "Export/FlameGraph.h"
#include "Support/JsonWriter.h"

#include <map>

namespace llperf {
namespace {

constexpr std::string_view Html =
#include "FlameGraphPage.inc"
    ;
constexpr std::string_view DataMark = "PROFILE_DATA";

/// Returns the page's number for each frame that a stack holds.
std::vector<uint32_t> writeFrames(JsonWriter &Json, const FlamePage &Page) {
  std::vector<uint32_t> Numbers(Page.Frames.size(), NoIndex);
  for (const Trace &Next : Page.Stacks.Traces)
    for (const ClassId Frame : Next.Path)
      Numbers[Frame.Index] = 0;
  Interner<std::array<std::string_view, 3>> Functions;
  Interner<std::string_view> Strings;
  Json.lineBreak().key("positions").beginArray();
  for (uint32_t I = 0, Used = 0; I < Numbers.size(); ++I) {
    const FlameFrame &Frame = Page.Frames[I];
    if (Numbers[I] == NoIndex)
      continue;
    Numbers[I] = Used++;
    Json.value(Functions({Frame.Name, Frame.Object, Frame.Kind}));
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

struct NodeCost {
  uint32_t Node;
  uint64_t Samples = 0;
  double Period = 0;
};
struct Series {
  const FlameGroup *About = nullptr;
  /// By node.
  std::vector<NodeCost> Costs;
};

void describeSeries(JsonWriter &Json, const FlameGroup &Group) {
  Json.member("event", terminalSafe(Group.Counted->measure()));
  Json.member("unit", periodUnit(*Group.Counted));
  if (!Group.Task)
    Json.member("side", Group.Side);
  else
    Json.member("eventIndex", Group.EventIndex.Index)
        .member("comm", terminalSafe(Group.Task->Comm))
        .member("tid", Group.Task->Tid);
}

/// The tree is a walk: a frame's number enters a new node, and a negative
/// number returns from that many. Sorted stacks are already in that order.
void writeStacks(JsonWriter &Json, const FlamePage &Page,
                 std::span<const uint32_t> Numbers) {
  std::map<std::string, Series> ByDescription;
  std::vector<Series *> OfGroup;
  for (const FlameGroup &Group : Page.Groups) {
    std::string Text;
    JsonWriter Members(Text);
    describeSeries(Members, Group);
    OfGroup.emplace_back(&ByDescription[Text])->About = &Group;
  }

  Json.lineBreak().key("tree").beginArray();
  uint32_t Nodes = 0;
  Stack<ClassId> Last;
  for (const Trace &Next : Page.Stacks.Traces) {
    const auto [New, Left] = std::ranges::mismatch(Next.Path, Last);
    if (Left != Last.end())
      Json.value(Left - Last.end());
    for (const ClassId Frame : std::span(New, Next.Path.end()))
      Json.value(Numbers[Frame.Index]);
    Nodes += Next.Path.end() - New;
    Last = Next.Path;
    std::vector<NodeCost> &Costs = OfGroup[Next.Group.Index]->Costs;
    if (Costs.empty() || Costs.back().Node != Nodes)
      Costs.push_back({Nodes});
    Costs.back().Samples += Next.Cost.Samples;
    Costs.back().Period +=
        double(Next.Cost.Period) * Page.Groups[Next.Group.Index].Scale;
  }

  Json.endArray().lineBreak().key("series").beginArray();
  for (const auto &[Text, Each] : ByDescription) {
    if (Each.Costs.empty())
      continue;
    describeSeries(Json.lineBreak().beginObject(), *Each.About);
    Json.key("costs").beginArray();
    uint32_t Previous = 0;
    for (const auto &[Node, Samples, Period] : Each.Costs)
      Json.value(Node - std::exchange(Previous, Node))
          .value(Samples)
          .value(Period);
    Json.endArray().endObject();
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
  writeStacks(Json, Page, writeFrames(Json, Page));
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
