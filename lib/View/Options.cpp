#include "View/Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using llvm::StringRef;

namespace llperf {
namespace {

llvm::SmallVector<StringRef> splitWords(StringRef Text) {
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words, ", \t");
  return Words;
}

std::optional<Field>
firstField(llvm::function_ref<bool(StringRef Name)> IsWanted) {
  for (const KeyPtr &Key : sortKeys())
    if (IsWanted(Key->Name) || IsWanted(Key->Alias))
      return Field{.Key = Key};
  for (const Measure &Amount : measures())
    if (IsWanted(Amount.Name))
      return Field{.Amount = &Amount};
  return std::nullopt;
}

/// Sets Target to the enumerator whose name, among Names, Word begins.
template <typename Enum, typename Destination>
bool choose(StringRef Word, std::initializer_list<StringRef> Names,
            Destination &Target) {
  const auto *Found = llvm::find_if(Names, [&](StringRef Name) {
    return Name.starts_with_insensitive(Word);
  });
  if (Found != Names.end())
    Target = static_cast<Enum>(Found - Names.begin());
  return Found != Names.end();
}

bool applyGraphWord(StringRef Word, GraphOptions &Options) {
  return choose<GraphType>(Word, {"graph", "fractal", "flat", "folded", "none"},
                           Options.Type) ||
         choose<GraphOrder>(Word, {"caller", "callee"}, Options.Order) ||
         choose<GraphKey>(Word, {"function", "srcline", "address"},
                          Options.Key) ||
         choose<GraphValue>(Word, {"percent", "period", "count"},
                            Options.Value);
}

} // namespace

Field findField(std::string_view Name) {
  const std::string Lower = StringRef(Name).lower();
  if (auto Exact = firstField([&](StringRef N) { return N == Lower; })) {
    if (Exact->Key && yieldsToField(*Exact->Key))
      Exact->Word = Name;
    return *Exact;
  }
  Field Guess = firstField([&](StringRef N) {
                  return N.starts_with(Lower);
                }).value_or(Field());
  Guess.Word = Name;
  return Guess;
}

llvm::Expected<FieldList> parseFields(std::string_view Text) {
  StringRef Rest = StringRef(Text).trim();
  FieldList List{.Extends = Rest.consume_front("+")};
  for (const StringRef Word : splitWords(Rest))
    List.Fields.push_back(findField(Word));
  if (List.Fields.empty())
    return makeError("no key is given");
  return List;
}

llvm::Error parseGraphOptions(std::string_view Text, GraphOptions &Options) {
  unsigned Numbers = 0;
  for (StringRef Word : splitWords(Text)) {
    if (applyGraphWord(Word, Options))
      continue;
    double Threshold = 0;
    if (Numbers == 0 && !Word.rtrim('%').getAsDouble(Threshold) &&
        Threshold >= 0 && Threshold <= 100)
      Options.Threshold = Threshold;
    else if (Numbers != 1 || Word.getAsInteger(10, Options.PrintLimit))
      return makeError(
          "'" + Word +
          "' is not a type (graph, fractal, flat, folded, none), a threshold "
          "from 0 to 100, a print limit after it, an order (caller, callee), a "
          "key (function, srcline, address) or a value (percent, period, "
          "count)");
    ++Numbers;
  }
  Options.Asked = Options.Type != GraphType::None;
  return llvm::Error::success();
}

llvm::Expected<uint64_t> parseDuration(std::string_view Text) {
  constexpr std::array<std::pair<StringRef, double>, 4> Units{
      {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
  for (const auto &[Unit, Scale] : Units) {
    StringRef Number = StringRef(Text).trim();
    double Amount = 0;
    if (Number.consume_back_insensitive(Unit) &&
        !Number.rtrim().getAsDouble(Amount) && Amount * Scale >= 1 &&
        Amount * Scale < 1e18)
      return static_cast<uint64_t>(std::llround(Amount * Scale));
  }
  return makeError("'" + StringRef(Text) +
                   "' is not a positive time with a unit (s, ms, us or ns)");
}

bool mentions(const ReportOptions &Options, std::string_view Name) {
  const Field Wanted = findField(Name);
  return llvm::is_contained(Options.Sort.Fields, Wanted) ||
         llvm::is_contained(Options.Fields.Fields, Wanted);
}

FilterSettings withDefaultParent(const ReportOptions &Options) {
  FilterSettings Filters = Options.Filters;
  if (Filters.Parent.empty() &&
      (Filters.OnlyWithParent || mentions(Options, "parent")))
    Filters.Parent = "^sys_|^do_page_fault";
  return Filters;
}

std::string firstAskingFor(Recorded What, const ReportOptions &Options) {
  if (What == Recorded::Branches && Options.Branches == true)
    return "--branch-stack";
  for (const FieldList *List : {&Options.Sort, &Options.Fields})
    for (const Field &Column : List->Fields)
      if (Column.Key && Column.Word.empty() && Column.Key->Needs == What)
        return "the key " + Column.Key->Name;
  if (What != Recorded::Stacks)
    return "";
  if (Options.Graph.Asked)
    return "--call-graph";
  if (!Options.Filters.Parent.empty())
    return "--parent";
  if (Options.Filters.OnlyWithParent)
    return "--exclude-other";
  if (!Options.Filters.Focus.empty())
    return "--focus";
  return Options.Filters.Ignore.empty() ? "" : "--ignore";
}

llvm::Error checkOptions(const ReportOptions &Options) {
  const auto Conflict = [](const std::string &A, const std::string &B) {
    return makeError(A + " cannot be used with " + B);
  };
  const std::string ForBranches = firstAskingFor(Recorded::Branches, Options);
  const std::string ForStacks = Options.Children == true
                                    ? "--children"
                                    : firstAskingFor(Recorded::Stacks, Options);
  if (!ForBranches.empty() && Options.Branches == false)
    return Conflict(ForBranches, "--no-branch-stack");
  if (!ForBranches.empty() && !ForStacks.empty())
    return Conflict(ForBranches, ForStacks);
  if (!ForBranches.empty() && Options.MemoryMode)
    return Conflict(ForBranches, "--mem-mode");
  if (Options.Hierarchy && Options.Children == true)
    return Conflict("--hierarchy", "--children");
  if (mentions(Options, "overhead_children") &&
      (Options.Hierarchy || Options.Children == false))
    return Conflict("overhead_children",
                    Options.Hierarchy ? "--hierarchy" : "--no-children");
  return llvm::Error::success();
}

} // namespace llperf
