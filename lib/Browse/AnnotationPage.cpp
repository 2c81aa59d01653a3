// perf-annotate's table for one function, with nothing folded away.
#include "Annotate/Rows.h"
#include "Browse/Cursor.h"
#include "Browse/Page.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"
#include "Support/Timings.h"
#include "View/Spelling.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {
namespace {

/// A function is shown wherever its callers' code lies.
FilterSettings withoutFiltersOnCode(FilterSettings Filters) {
  Filters.Objects.clear();
  Filters.Symbols.clear();
  Filters.SymbolPart.clear();
  return Filters;
}

llvm::Expected<std::vector<Subject>> findSubjects(const Caption &Function,
                                                  const SubjectFinder &Finder,
                                                  const Profile &Data) {
  if (Function.Form == ValueForm::Address)
    return makeError("this code has no name, so it cannot be annotated; i "
                     "says why");
  if (Function.Form != ValueForm::Text)
    return Finder.behind(Function.value());
  if (!Function.Text.empty())
    return makeError(Function.Name + " stands for no code");
  if (!Function.Name.empty())
    return Finder.named(Function.Name);
  Diagnostics Unheard([](const Diagnostic &) {});
  return hottestWithCode(Finder, 1, Data, Unheard);
}

/// Of the first of All, as a report would have it.
Caption captionOf(const Annotations &All, const Profile &Data) {
  const Annotation &Shown = All.Functions.front();
  const std::string Bare = demangle(Shown.Name, All.Names);
  return {.Text = terminalSafe(Bare),
          .Bare = Bare,
          .Name = Shown.Name,
          .Object = Data.Objects[Shown.Object].Name,
          .Start = Shown.IsInlined || Shown.Listings.empty()
                       ? 0
                       : Shown.Listings.front().Entry.Value,
          .Form = Shown.IsInlined ? ValueForm::InlinedFunction
                                  : ValueForm::Function};
}

class AnnotationPage final : public Page {
public:
  explicit AnnotationPage(Caption Function, std::optional<CallSite> From = {})
      : Function(std::move(Function)), From(std::move(From)) {}

  llvm::Error show(const Scene &Next) override;
  void layOut(Extent NewRoom) override;
  Reaction press(const Key &Pressed) override;
  Screen draw() const override;

  Target target() const override { return {&Found}; }
  std::string hints() const override {
    return "Tab next hot  H hottest  Enter follow  s source  v lines  q back";
  }
  std::string command() const override;
  std::string remark() const override { return Gaps; }

private:
  /// The function, and the columns' titles.
  static constexpr size_t HeadingLines = 2;

  size_t height() const {
    return Room.Height - std::min(Room.Height, HeadingLines);
  }
  void makeRows();
  void switchTo(CodeView View);
  void goToHot(ptrdiff_t Step);
  Reaction follow();

  /// As it was asked for, and as it turned out to be.
  Caption Function, Found;
  /// The call that was followed to it.
  std::optional<CallSite> From;
  Scene Now;
  Extent Room;
  std::shared_ptr<Session> Loaded;
  Annotations All;
  AnnotationStyle Style;
  std::string Gaps;
  std::vector<CostRow> Rows;
  /// The titles, and then one for each row.
  std::vector<std::string> Lines;
  /// The rows that have samples, hottest first.
  std::vector<size_t> Hot;
  Cursor Place;
  /// Whether the cursor is still to be put on the hottest row.
  bool IsNew = true;
  /// Where the jumps that were followed began.
  std::vector<size_t> Returns;
};

llvm::Error AnnotationPage::show(const Scene &Next) {
  if (llvm::Error Lack = Next.requireSamples())
    return Lack;
  Workspace &Work = *Next.Work;
  const BrowseSettings &Settings = Work.settings();
  FilterSettings Filters = withoutFiltersOnCode(Next.Chosen.Rows.Filters);
  Query Wanted = Next.Chosen.Rows.Selection;
  llvm::Expected<const Profile &> Headers = Work.headers(Wanted.Measure);
  if (!Headers)
    return Headers.takeError();
  if (llvm::Error Lack = askForAnnotation(Filters, *Headers, Settings.Calls,
                                          Settings.Branches, Wanted))
    return Lack;
  std::shared_ptr<Session> Opened;
  if (llvm::Error Failure = Work.load(Wanted, Filters).moveInto(Opened))
    return Failure;

  const Timings::Scope Pass(Work.runtime().Timers, "annotate");
  const Profile &Data = Opened->profile();
  const View Samples(Data, Filters, Work.runtime().Threads);
  const std::array Events{Next.eventIn(Data)};
  const SubjectFinder Finder(Samples, Events,
                             [&](std::span<const SymbolId> Functions) {
                               Opened->loadCode(Functions, {});
                             });
  llvm::Expected<std::vector<Subject>> Subjects =
      From ? Finder.calledAt(*From, Function.Name)
           : findSubjects(Function, Finder, Data);
  if (!Subjects)
    return Subjects.takeError();
  if (Subjects->empty())
    return makeError(Function.Name.empty()
                         ? "no function has samples"
                         : Function.title() + " has no code with samples");
  for (const Subject &Each : *Subjects)
    Opened->loadCode(Each.Hosts, Settings.Sources);
  All = annotate(Samples, Events, *Subjects, Settings.Content);
  All.Functions.resize(1);

  if (!Loaded)
    Style = Settings.Style;
  Style.Full = Style.Table.Color = true;
  Gaps.clear();
  Diagnostics OfThis([&](const Diagnostic &Warning) {
    Gaps = Gaps.empty() ? terminalSafe(Warning.Text) : Gaps;
    Work.runtime().Diags.warn(Warning);
  });
  warnOfGaps(All, Data, Style, OfThis);
  Found = Function.Form == ValueForm::Text ? captionOf(All, Data) : Function;
  if (!From)
    Function.Name = Found.Name;
  Loaded = std::move(Opened);
  Now = Next;
  // layOut makes them, once it knows the width.
  Rows.clear();
  Lines.clear();
  return llvm::Error::success();
}

void AnnotationPage::makeRows() {
  const Profile &Data = Loaded->profile();
  const Annotation &Shown = All.Functions.front();
  const CostTable Table(Data, All, Shown, Style.Table);
  RowMaker Maker(Data, Shown, All.Names, Table, Style);
  const bool ShowsSource = Maker.showsOnlySource();
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Rows = Maker.printCode(Out);
  Lines.clear();
  for (const llvm::StringRef Line : llvm::split(Text, '\n'))
    Lines.emplace_back(Line);
  Hot.clear();
  for (const auto [Index, Row] : llvm::enumerate(Rows))
    if ((ShowsSource || Row.Code) && Table.heat(Row.Spent) > 0)
      Hot.push_back(Index);
  std::ranges::stable_sort(Hot, std::greater(), [&](size_t Index) {
    return Table.heat(Rows[Index].Spent);
  });
}

void AnnotationPage::layOut(Extent NewRoom) {
  if (std::exchange(Room, NewRoom).Width != NewRoom.Width || Lines.empty()) {
    Style.Table.Width = std::max<size_t>(Room.Width, 2) - 1;
    makeRows();
  }
  if (std::exchange(IsNew, false) && !Hot.empty())
    Place.centreOn(Hot.front(), height());
  Place.settle(Rows.size(), height());
}

void AnnotationPage::switchTo(CodeView View) {
  const auto Near = std::find_if(Rows.begin() + ptrdiff_t(Place.At), Rows.end(),
                                 std::mem_fn(&CostRow::Code));
  const Instruction *Code = Near == Rows.end() ? nullptr : Near->Code;
  Style.View = View;
  Returns.clear();
  makeRows();
  const auto Same = std::ranges::find(Rows, Code, &CostRow::Code);
  IsNew = !Code || Same == Rows.end();
  if (!IsNew)
    Place.centreOn(Same - Rows.begin(), height());
}

void AnnotationPage::goToHot(ptrdiff_t Step) {
  if (Hot.empty())
    return;
  const ptrdiff_t Count = std::ssize(Hot),
                  Rank = llvm::find(Hot, Place.At) - Hot.begin();
  Place.centreOn(Hot[Rank == Count ? 0 : (Rank + Count + Step) % Count],
                 height());
}

Reaction AnnotationPage::follow() {
  const Instruction *Code = Rows.empty() ? nullptr : Rows[Place.At].Code;
  if (!Code || Code->Kind == Flow::Next || Code->Kind == Flow::Stop)
    return {.Says = "Enter follows a jump or a call"};
  const auto Goal = llvm::find_if(Rows, [&](const CostRow &Row) {
    return Row.Code && Row.Code->Address == Code->Target;
  });
  if (Goal != Rows.end() && Code->Kind != Flow::Call) {
    Returns.push_back(Place.At);
    Place.At = Goal - Rows.begin();
    return {};
  }
  const Profile &Data = Loaded->profile();
  llvm::StringRef Name =
      Code->Callee ? Data.Strings[Code->Callee] : llvm::StringRef();
  Name.consume_back("@plt");
  return {.Opens = std::make_unique<AnnotationPage>(
              Caption{.Name = Name.str()},
              CallSite{Data.Objects[All.Functions.front().Object].Name,
                       Code->Address + Code->Size})};
}

Reaction AnnotationPage::press(const Key &Pressed) {
  Key Moved = Pressed;
  if (Pressed == "Click" && Pressed.Line < HeadingLines)
    return {};
  Moved.Line -= HeadingLines;
  if (Pressed == "Enter" || Pressed == "Right" || Place.isClickedAgain(Moved))
    return follow();
  if (Pressed == "Left" && Returns.empty())
    return {.Leaves = true};
  if (Pressed == "Left") {
    Place.At = Returns.back();
    Returns.pop_back();
  } else if (Pressed == "Tab" || Pressed == "BackTab") {
    goToHot(Pressed == "Tab" ? 1 : -1);
  } else if (Pressed == "H") {
    IsNew = true;
  } else if (Pressed == "s" || Pressed == "v") {
    const CodeView Other =
        Pressed == "s" ? CodeView::Instructions : CodeView::Source;
    switchTo(Style.View == Other ? CodeView::Mixed : Other);
  } else {
    return {.IsTaken = Place.move(Moved, Rows.size(), height())};
  }
  return {};
}

Screen AnnotationPage::draw() const {
  const Annotation &Shown = All.Functions.front();
  const uint64_t Total = All.Totals.front().Period;
  std::string Facts =
      (Shown.IsInlined ? " (inlined)  in " : "  in ") +
      terminalSafe(Loaded->profile().Objects[Shown.Object].Name) + "  " +
      percentText(Shown.Spent.front().Self.Period, Total);
  if (Shown.Spent.front().Calls.Samples != 0)
    Facts += ", " + percentText(Shown.Inclusive.front().Period, Total) +
             " with its calls";
  Screen Drawn{ScreenLine(" ")};
  Drawn.front()
      .add(elide(terminalSafe(demangle(Shown.Name, All.Names)),
                 std::max(Room.Width / 2,
                          Room.Width - std::min(Room.Width, Facts.size() + 1))),
           Color::Bold)
      .add(Facts);
  Drawn.emplace_back(" ").add(ScreenLine::ofPainted(Lines.front()));
  for (size_t I = Place.Top; I < Place.end(Rows.size(), height()); ++I)
    Drawn.push_back(listLine(ScreenLine::ofPainted(Lines[I + 1]), I == Place.At,
                             Room.Width));
  return Drawn;
}

std::string AnnotationPage::command() const {
  constexpr std::array Views{"", " --view=source", " --view=asm"};
  return Now.Work->command("perf-annotate", withoutFiltersOnCode(Now.filters()),
                           Now.Chosen.Rows.Selection) +
         " --full" + Views[size_t(Style.View)] + " -s " +
         shellWord(All.Functions.front().Name);
}

} // namespace

std::unique_ptr<Page> annotationPage(Caption Function) {
  return std::make_unique<AnnotationPage>(std::move(Function));
}

} // namespace llperf
