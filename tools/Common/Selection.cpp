#include "Common/Selection.h"

#include "Common/CommandLine.h"
#include "Support/TextList.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

using llvm::Error;
using llvm::StringRef;

namespace llperf {
namespace {

StringRef takeName(StringRef &Text) {
  size_t End = 0;
  for (int Depth = 0; End < Text.size() && (Text[End] != ',' || Depth > 0);
       ++End) {
    // The brackets of `operator<` and `operator->` pair with nothing.
    const bool InOperator =
        Text.take_front(End).rtrim("<>=-").ends_with("operator");
    if (Text[End] == '(' || (Text[End] == '<' && !InOperator))
      ++Depth;
    else if (Text[End] == ')' || (Text[End] == '>' && !InOperator))
      --Depth;
  }
  const StringRef Name = Text.take_front(End).trim();
  Text = Text.substr(End + 1);
  return Name;
}

Error readNames(const std::string &Path, std::vector<std::string> &Names) {
  llvm::Expected<std::string> Skipped =
      readListFile(Path, "NAME", [&](std::string_view Line) {
        Names.emplace_back(Line);
        return true;
      });
  // A filter that lacks some of its names would give a wrong report.
  const std::string Problem =
      Skipped ? *Skipped : llvm::toString(Skipped.takeError());
  return Problem.empty() ? Error::success()
                         : makeError("cannot read " + Path + ": " + Problem);
}

/// Decimal seconds, exactly: a double would lose nanoseconds.
bool parseSeconds(StringRef Text, uint64_t &Nanoseconds) {
  constexpr size_t Decimals = 9;
  const auto [Whole, Fraction] = Text.split('.');
  return Text != "." && Fraction.size() <= Decimals &&
         !StringRef((Whole + Fraction).str() +
                    std::string(Decimals - Fraction.size(), '0'))
              .getAsInteger(10, Nanoseconds);
}

/// Either end may be left out. Each that is given begins with Sign.
std::optional<TimeRange> parseTimeRange(StringRef Text, StringRef Sign) {
  const auto Parse = [&](StringRef End, uint64_t &Time) {
    return End.empty() ||
           (End.consume_front(Sign) && !End.empty() && parseSeconds(End, Time));
  };
  const auto [Start, Stop] = Text.split(',');
  TimeRange Range;
  if (!Parse(Start, Range.First) || !Parse(Stop, Range.Last) ||
      Range.First > Range.Last)
    return std::nullopt;
  return Range;
}

bool parseShare(StringRef Text, double &Share) {
  const std::optional<double> Percent = parsePercent(Text);
  Share = Percent.value_or(0) / 100;
  return Percent && Text.contains('%');
}

std::optional<TimeShare> parseTimeShare(StringRef Text) {
  TimeShare Part;
  if (Text.contains('-')) {
    if (!parseShare(Text.split('-').first, Part.From) ||
        !parseShare(Text.split('-').second, Part.To))
      return std::nullopt;
  } else {
    const auto [Size, Ordinal] = Text.split('/');
    double Width = 0;
    unsigned Slice = 1;
    if (!parseShare(Size, Width) ||
        (Text.contains('/') && Ordinal.trim().getAsInteger(10, Slice)))
      return std::nullopt;
    Part = {Width * (Slice - 1.0), Width * Slice};
  }
  constexpr double RoundingSlack = 1e-9;
  if (!(Part.From >= 0 && Part.From < Part.To && Part.To <= 1 + RoundingSlack))
    return std::nullopt;
  Part.To = Part.To > 1 - RoundingSlack ? 1 : Part.To;
  return Part;
}

} // namespace

Error parseNames(StringRef Text, std::vector<std::string> &Names) {
  const size_t Before = Names.size();
  while (!Text.empty()) {
    StringRef Name = takeName(Text);
    if (!Name.consume_front("file://")) {
      if (!Name.empty())
        Names.push_back(Name.str());
      continue;
    }
    if (Error Failure = readNames(Name.str(), Names))
      return Failure;
  }
  return Names.size() == Before ? makeError("the list is empty")
                                : Error::success();
}

Error parseTaskIds(StringRef Text, std::vector<int32_t> &Ids) {
  std::vector<std::string> Words;
  if (Error Failure = parseNames(Text, Words))
    return Failure;
  for (const StringRef Word : Words)
    if (Word.getAsInteger(10, Ids.emplace_back()))
      return makeError("'" + Word + "' is not a number");
  return Error::success();
}

Error parseCpus(StringRef Text, std::vector<uint32_t> &Cpus) {
  constexpr uint32_t MostCpus = 1 << 16;
  for (const StringRef Word : llvm::split(Text, ',')) {
    const auto [From, To] = Word.split('-');
    uint32_t First = 0, Last = 0;
    if (From.trim().getAsInteger(10, First) ||
        (Word.contains('-') ? To : From).trim().getAsInteger(10, Last) ||
        First > Last || Last >= MostCpus)
      return makeError("'" + Word + "' is not a CPU below " +
                       llvm::Twine(MostCpus) + " or a range such as 2-3");
    while (First <= Last)
      Cpus.push_back(First++);
  }
  llvm::sort(Cpus);
  return Error::success();
}

Error parseTimes(StringRef Text, TimeSelection &When) {
  When = {};
  const bool InShares = Text.contains('%');
  const bool IsFromStart = !InShares && Text.contains('+');
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words, InShares ? "," : " ");
  if (Words.empty())
    return makeError("no time is given");
  for (const StringRef Word : Words) {
    // Otherwise `1.5, 2` would be two ranges that never end.
    if (!InShares && Words.size() > 1 && !Word.contains(','))
      return makeError("'" + Word +
                       "' is not START,STOP; spaces separate "
                       "ranges, so a range may hold none");
    const auto Range = parseTimeRange(Word, IsFromStart ? "+" : "");
    if (const auto Part = InShares ? parseTimeShare(Word) : std::nullopt)
      When.Shares.push_back(*Part);
    else if (IsFromStart && Range && Range->First < Range->Last)
      When.Offsets.push_back({Range->First, Range->Last});
    else if (IsFromStart)
      return makeError("'" + Word +
                       "' is not +START,+STOP: seconds from the recording's "
                       "start, the earlier first and each with its +");
    else if (Range)
      When.Ranges.push_back(*Range);
    else
      return makeError("'" + Word +
                       "' is neither START,STOP in seconds nor a share such as "
                       "10%-20% or 10%/2");
  }
  if (!When.Ranges.empty() && InShares)
    return makeError("seconds and percentages cannot be mixed");
  return Error::success();
}

} // namespace llperf
