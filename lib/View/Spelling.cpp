#include "View/Spelling.h"

#include "Support/Numbers.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

std::string shellWord(std::string_view Text) {
  const auto IsPlain = [](char Letter) {
    return llvm::isAlnum(Letter) ||
           llvm::StringRef("%+,-./:=@_").contains(Letter);
  };
  if (!Text.empty() && llvm::all_of(Text, IsPlain))
    return std::string(Text);
  return "'" + llvm::join(llvm::split(Text, '\''), "'\\''") + "'";
}

static std::string listOf(const auto &Entries, const char *Between,
                          auto Spell) {
  std::string Text;
  for (const auto &Entry : Entries)
    Text.append(Text.empty() ? "" : Between).append(Spell(Entry));
  return Text;
}

static std::string spellTimes(const TimeSelection &When) {
  return rangesText(When.Offsets) +
         listOf(When.Ranges, " ",
                [](TimeRange Range) {
                  return exactSeconds(Range.First) + "," +
                         (Range.Last == UINT64_MAX ? ""
                                                   : exactSeconds(Range.Last));
                }) +
         listOf(When.Shares, ",", [](TimeShare Share) {
           return printed("%g%%-", 100 * Share.From) +
                  printed("%g%%", 100 * Share.To);
         });
}

std::string spellFilters(const FilterSettings &Filters,
                         const Query &Selection) {
  std::vector<std::string> Words;
  const auto Add = [&](const char *Option, const std::string &Value) {
    if (!Value.empty())
      Words.insert(Words.end(), {Option, shellWord(Value)});
  };
  const auto Numbers = [](const auto &List) {
    return listOf(List, ",",
                  [](auto Number) { return std::to_string(Number); });
  };
  // Only a list in a file can hold a name with a comma.
  const auto AddNames = [&](const char *Option,
                            const std::vector<std::string> &Names) {
    if (llvm::none_of(Names,
                      [](llvm::StringRef Name) { return Name.contains(','); }))
      return Add(Option, llvm::join(Names, ","));
    Words.insert(Words.end(),
                 {Option, "file://<(printf '%s\\n' " +
                              listOf(Names, " ", shellWord) + ")"});
  };
  AddNames("--comms", Filters.Comms);
  Add("--pid", Numbers(Filters.Pids));
  Add("--tid", Numbers(Filters.Tids));
  AddNames("--dsos", Filters.Objects);
  Add("--symbols", llvm::join(Filters.Symbols, ","));
  Add("--symbol-filter", Filters.SymbolPart);
  Add("--focus", Filters.Focus);
  Add("--ignore", Filters.Ignore);
  Add("--hide-frames", Filters.HideFrames);
  Add("--ignore-callees", Filters.IgnoreCallees);
  for (const KeyTest &Test : Filters.Tests)
    Add("--where", Test.Word + Test.Relation + Test.Value);
  Add("--cpu", Numbers(Selection.Cpus));
  Add("--time", Filters.During ? rangesText(*Filters.During)
                               : spellTimes(Selection.When));
  if (Filters.HideUnresolved)
    Words.emplace_back("--hide-unresolved");
  if (Filters.HideSystem)
    Words.emplace_back("--hide-system");
  if (Filters.HideIdle)
    Words.emplace_back("--hide-idle");
  return llvm::join(Words, " ");
}

std::string spellCommand(const std::string &Program,
                         const std::vector<std::string> &Inputs,
                         const FilterSettings &Filters,
                         const Query &Selection) {
  std::string Command = Program;
  if (Inputs != std::vector<std::string>{"perf.data"})
    Command += " -i " + listOf(Inputs, " ", shellWord);
  if (Selection.PathOf && Selection.Measure == TimeMeasure::CriticalPath)
    Command += " --path-of " + std::to_string(*Selection.PathOf);
  else if (Selection.Measure != TimeMeasure::None)
    Command += std::string(" --measure=") + nameOf(Selection.Measure);
  if (!Filters.Event.empty())
    Command += " --event " + shellWord(Filters.Event);
  if (!Filters.WeighBy.empty())
    Command += " --weight " + shellWord(Filters.WeighBy);
  if (Selection.MaxStack != Query().MaxStack)
    Command += " --max-stack " + std::to_string(Selection.MaxStack);
  if (!Filters.Inlines)
    Command += " --no-inline";
  if (Filters.Names != NameStyle::Short)
    Command +=
        Filters.Names == NameStyle::Full ? " --full-names" : " --no-demangle";
  const std::string Rest = spellFilters(Filters, Selection);
  return Rest.empty() ? Command : Command + " " + Rest;
}

std::string spellKeys(const FieldList &List) {
  return (List.Extends && !List.Fields.empty() ? "+" : "") +
         listOf(List.Fields, ",", [](const Field &Column) {
           return !Column.Word.empty() ? Column.Word
                  : Column.Key         ? Column.Key->Name
                                       : std::string(Column.Amount->Name);
         });
}

static std::string spellGraph(const GraphOptions &Graph) {
  if (Graph.Type == GraphType::None)
    return "none";
  std::vector<std::string> Words;
  if (Graph.Threshold)
    Words.push_back(printed("%g", *Graph.Threshold));
  if (Graph.Order)
    Words.emplace_back(Graph.Order == GraphOrder::Caller ? "caller" : "callee");
  if (Graph.Key != GraphKey::Function)
    Words.emplace_back(Graph.Key == GraphKey::Line ? "srcline" : "address");
  return llvm::join(Words, ",");
}

std::string spellRows(const ReportOptions &Options) {
  std::string Words;
  const auto Add = [&](const char *Option, const std::string &Value) {
    if (!Value.empty())
      Words.append(" ").append(Option).append(" ").append(shellWord(Value));
  };
  Add("-s", spellKeys(Options.Sort));
  Add("-F", spellKeys(Options.Fields));
  Add("-g", spellGraph(Options.Graph));
  Add("--parent", Options.Filters.Parent);
  if (Options.PercentLimit)
    Add("--percent-limit", printed("%g", *Options.PercentLimit));
  if (Options.TimeQuantum != ReportOptions().TimeQuantum)
    Add("--time-quantum", exactSeconds(Options.TimeQuantum) + "s");
  for (const auto &[IsSet, Flag] :
       {std::pair(Options.Children == true, " --children"),
        {Options.Children == false, " --no-children"},
        {Options.Branches == true, " --branch-stack"},
        {Options.Branches == false, " --no-branch-stack"},
        {Options.Filters.OnlyWithParent, " --exclude-other"},
        {Options.ShowSamples, " -n"},
        {Options.ShowPeriod, " --show-total-period"},
        {Options.ShowModes, " --show-cpu-utilization"},
        {Options.Relative, " --percentage=relative"},
        {Options.MemoryMode, " --mem-mode"},
        {Options.RawFields, " --raw-trace"},
        {Options.FullSourcePaths, " --full-source-path"}})
    Words += IsSet ? Flag : "";
  return Words;
}

} // namespace llperf
