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
  Add("--comms", llvm::join(Filters.Comms, ","));
  Add("--pid", Numbers(Filters.Pids));
  Add("--tid", Numbers(Filters.Tids));
  Add("--dsos", llvm::join(Filters.Objects, ","));
  Add("--symbols", llvm::join(Filters.Symbols, ","));
  Add("--symbol-filter", Filters.SymbolPart);
  Add("--focus", Filters.Focus);
  Add("--ignore", Filters.Ignore);
  for (const KeyTest &Test : Filters.Tests)
    Add("--where", Test.Word + Test.Relation + Test.Value);
  Add("--cpu", Numbers(Selection.Cpus));
  Add("--time", Filters.During ? rangesText(*Filters.During)
                               : spellTimes(Selection.When));
  if (Filters.HideUnresolved)
    Words.emplace_back("--hide-unresolved");
  if (Filters.HideIdle)
    Words.emplace_back("--hide-idle");
  return llvm::join(Words, " ");
}

} // namespace llperf
