// The pages that are only read: the help, and the explanation.
#include "Browse/Cursor.h"
#include "Browse/Page.h"
#include "Report/Explain.h"
#include "Support/Fit.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {
namespace {

constexpr const char *Help = R"(Everywhere
  Arrows PageUp PageDown Home End   move; so do the mouse and its wheel
  q Esc    leave this view; the last q quits, and the last Esc undoes
  u        undo the last zoom, filter or other choice
  =        show the command that prints this view

Views
  a        annotate the function under the cursor
  b        its callers and callees, side by side
  f        flame graph
  T        activity over time, where a range can be chosen
  i        warnings, and why something has no name

Choices
  /        filter functions by name, while you type
  t d k    zoom to this thread, this object or the kernel; again to zoom out
  z        zoom to the stacks that hold this function; again to zoom out
  x        hide system frames, and give their cost to your own code
  c        add up callees, or do not
  s o      type the sort keys, or try the next usual ones
  Tab      next event
  m        next measure: wall, off-cpu, latency, critical-path

Rows, and callers and callees
  Enter +  open or close; so do Right and Left. Enter annotates a row
           that has nothing to open
  e E C    open all under this one, open everything, close everything
  v        in rows: open to callers or to callees
  Tab      in callers and callees: the other side; Enter goes to a function

Flame graph
  Enter    zoom to this box; Esc zooms out
  v        turn it over, so that sampled functions are on top

Annotation
  Tab H    the next hot instruction, and the hottest
  Enter    follow a jump or a call; Left goes back
  s v      without source, and with source alone

Time
  Space    start a range; n takes the next burst, stall or shift
  Enter    zoom to the range)";

class TextPage : public Page {
public:
  void layOut(Extent NewRoom) override;
  Reaction press(const Key &Pressed) override;
  Screen draw() const override {
    return {Lines.begin() + ptrdiff_t(Place.Top),
            Lines.begin() + ptrdiff_t(Place.end(Lines.size(), Room.Height))};
  }
  std::string hints() const override {
    return Lines.size() > Room.Height ? "Arrows scroll  q back" : "q back";
  }

protected:
  /// Terminal-safe, but for its line ends.
  void setText(std::string NewText) {
    Text = std::move(NewText);
    Lines.clear();
  }

private:
  std::string Text;
  Screen Lines;
  Extent Room;
  Cursor Place;
};

void TextPage::layOut(Extent NewRoom) {
  if (std::exchange(Room, NewRoom).Width != NewRoom.Width)
    Lines.clear();
  if (Lines.empty())
    for (const llvm::StringRef Line : llvm::split(Text, '\n')) {
      const std::string Margin(
          1 + std::min(Line.size() - Line.ltrim().size(), Room.Width / 2), ' ');
      if (displayWidth(Line) < Room.Width)
        Lines.emplace_back(" ").add(Line);
      else
        for (const std::string &Part :
             wrapped(Line.ltrim(), Room.Width - Margin.size()))
          Lines.emplace_back(Margin + Part);
    }
  // The cursor is the first line in sight.
  Place.Top = Place.At =
      std::min(Place.At, Lines.size() - std::min(Lines.size(), Room.Height));
}

Reaction TextPage::press(const Key &Pressed) {
  if (Pressed == "Left")
    return {.Leaves = true};
  return {.IsTaken = Pressed == "Click" ||
                     Place.move(Pressed == " " ? Key{"PageDown"} : Pressed,
                                Lines.size(), Room.Height)};
}

class HelpPage final : public TextPage {
public:
  llvm::Error show(const Scene &) override {
    setText(Help);
    return llvm::Error::success();
  }
  std::string command() const override { return "man perf-browse"; }
};

class ExplanationPage final : public TextPage {
public:
  llvm::Error show(const Scene &Next) override;
  std::string command() const override { return Command; }

private:
  std::string Command;
};

llvm::Error ExplanationPage::show(const Scene &Next) {
  Workspace &Work = *Next.Work;
  std::string Explanation;
  if (Next.histogram()) {
    Query Wanted = Next.Shown->Plan.Wanted;
    llvm::Expected<const Profile &> Headers = Work.headers(Wanted.Measure);
    if (!Headers)
      return Headers.takeError();
    askForGaps(*Headers, Wanted);
    FilterSettings Filters = Next.Chosen.Rows.Filters;
    llvm::Expected<std::shared_ptr<Session>> Loaded =
        Work.load(Wanted, Filters);
    if (!Loaded)
      return Loaded.takeError();
    const Profile &Data = (*Loaded)->profile();
    const View Samples(Data, Filters, Work.runtime().Threads);
    llvm::raw_string_ostream Out(Explanation);
    explainAsText(Out, {{findGaps(Samples, Next.eventIn(Data))}}, Data);
  }
  std::string Warnings;
  for (const Diagnostic &Warning : Work.runtime().Diags.all())
    Warnings.append("Warning: ")
        .append(terminalSafe(Warning.Text))
        .append("\n\n");
  setText(Warnings + Explanation);
  Command = Next.command("perf-hist") + " --explain";
  return llvm::Error::success();
}

} // namespace

std::unique_ptr<Page> helpPage() { return std::make_unique<HelpPage>(); }

std::unique_ptr<Page> explanationPage() {
  return std::make_unique<ExplanationPage>();
}

} // namespace llperf
