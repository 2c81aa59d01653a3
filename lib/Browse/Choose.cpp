#include "Browse/Choose.h"

#include "View/RecordedKeys.h"
#include "View/Spelling.h"

namespace llperf {
namespace {

/// A second zoom to the same thing zooms out.
template <typename T> void toggle(T &Filter, T Value) {
  Filter = Filter == Value ? T() : std::move(Value);
}

llvm::Error zoomToThread(const Target &At, FilterSettings &Filters) {
  if (At.Thread)
    toggle(Filters.Tids, {int32_t(At.Thread->Number)});
  else if (At.Command)
    toggle(Filters.Comms, {At.Command->Name});
  else if (At.Process)
    toggle(Filters.Pids, {int32_t(At.Process->Number)});
  else
    return makeError("this names no thread; sort the rows by comm or pid");
  return llvm::Error::success();
}

llvm::Error zoomToObject(const Target &At, FilterSettings &Filters) {
  const std::string Name = At.Object     ? At.Object->Name
                           : At.Function ? At.Function->Object
                                         : "";
  if (Name.empty())
    return makeError("the cursor is on no object");
  toggle(Filters.Objects, {Name});
  return llvm::Error::success();
}

llvm::Error zoomToFunction(const Target &At, const ShownReport &Shown,
                           FilterSettings &Filters) {
  llvm::Expected<Caption> Function = functionAt(At);
  if (!Function)
    return Function.takeError();
  if (Function->Name.empty())
    return makeError("this code has no name; d zooms to its object");
  if (Shown.Stacks)
    toggle(Filters.Focus, Function->pattern());
  else
    toggle(Filters.Symbols, {Function->Name});
  return llvm::Error::success();
}

/// The first after the present one that the inputs have.
llvm::Error takeNextMeasure(Workspace &Work, Choices &Next) {
  Query &Selection = Next.Rows.Selection;
  std::string FirstLack;
  for (size_t Step = 1; Step < TimeMeasureNames.size(); ++Step) {
    const auto Measure = TimeMeasure((size_t(Selection.Measure) + Step) %
                                     TimeMeasureNames.size());
    if (llvm::Error Lack = Work.headers(Measure).takeError()) {
      const std::string Why = llvm::toString(std::move(Lack));
      FirstLack = FirstLack.empty() ? Why : FirstLack;
      continue;
    }
    Selection.Measure = Measure;
    Next.Table = 0;
    Next.Rows.Filters.Event.clear();
    Next.Rows.Filters.HideIdle &= Measure != TimeMeasure::None;
    return llvm::Error::success();
  }
  return makeError(FirstLack);
}

llvm::Expected<Choices> sortedByNextUsual(const Scene &Now) {
  // The first stands for the recording's default.
  constexpr std::array<std::string_view, 6> Usual{"",     "sym", "dso",
                                                  "comm", "pid", "srcline"};
  const size_t Place =
      llvm::find(Usual, spellKeys(Now.Chosen.Rows.Sort)) - Usual.begin();
  return sortedBy(std::string(Usual[Place + 1 < Usual.size() ? Place + 1 : 0]),
                  Now);
}

llvm::Error change(char Letter, const Scene &Now, const Target &At,
                   Choices &Next) {
  FilterSettings &Filters = Next.Rows.Filters;
  const ShownReport &Shown = *Now.Shown;
  switch (Letter) {
  case 't':
    return zoomToThread(At, Filters);
  case 'd':
    return zoomToObject(At, Filters);
  case 'z':
    return zoomToFunction(At, Shown, Filters);
  case 'm':
    return takeNextMeasure(*Now.Work, Next);
  case 'o':
    return sortedByNextUsual(Now).moveInto(Next);
  case 'k':
    if (Shown.KernelName.empty())
      return makeError("nothing was sampled in the kernel");
    toggle(Filters.Objects, {Shown.KernelName});
    return llvm::Error::success();
  case 'c':
    Next.Rows.Children = !Shown.Plan.Children;
    if (llvm::Error Lack = Now.requireStacks("adding up callees"))
      return Lack;
    return checkOptions(Next.Rows);
  default:
    Filters.HideSystem = !Filters.HideSystem;
    return llvm::Error::success();
  }
}

} // namespace

llvm::Expected<Caption> functionAt(const Target &At) {
  if (!At.Function)
    return makeError("the cursor is on no function; rows need the key sym");
  if (At.Function->Form == ValueForm::Text &&
      At.Function->Name != "[truncated]")
    return makeError(At.Function->title() + " stands for no function");
  return *At.Function;
}

llvm::Expected<Choices> sortedBy(const std::string &Keys, const Scene &Now) {
  Choices Next = Now.Chosen;
  Next.Rows.Sort = {};
  if (!llvm::StringRef(Keys).trim().empty())
    if (llvm::Error Failure = parseFields(Keys).moveInto(Next.Rows.Sort))
      return Failure;
  llvm::Expected<const Profile &> Headers =
      Now.Work->headers(Next.Rows.Selection.Measure);
  if (!Headers)
    return Headers.takeError();
  llvm::Expected<std::vector<EventId>> Events =
      selectEvents(*Headers, Next.Rows.Filters.Event);
  if (!Events)
    return Events.takeError();
  if (llvm::Error Failure =
          withTraceKeys(Next.Rows, *Headers, *Events).moveInto(Next.Rows))
    return Failure;
  if (llvm::Error Failure = checkOptions(Next.Rows))
    return Failure;
  return Next;
}

llvm::Expected<std::optional<Choices>>
choiceFor(const Key &Pressed, const Scene &Now, const Target &At) {
  Choices Next = Now.Chosen;
  if (Pressed == "Tab" || Pressed == "BackTab") {
    const size_t Count = Now.Shown->Histograms.size();
    if (Count < 2)
      return makeError("there is no other event");
    Next.Table = (Next.Table + (Pressed == "Tab" ? 1 : Count - 1)) % Count;
    return Next;
  }
  if (Pressed.Name.size() != 1 ||
      !llvm::StringRef("tdzmokcx").contains(Pressed.Name))
    return std::nullopt;
  if (llvm::Error Failure = change(Pressed.Name.front(), Now, At, Next))
    return Failure;
  return Next;
}

} // namespace llperf
