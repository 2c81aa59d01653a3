// The cells and sentences that the text and Markdown outputs share.
#pragma once

#include "Diff/Comparison.h"

namespace llperf::wording {

/// Numbers, then the verdict, then one for each key.
using Cells = std::vector<std::string>;
constexpr size_t VerdictColumn = 5, FirstKeyColumn = VerdictColumn + 1;

/// Keeps a name text in an output.
using Escape = std::string (*)(std::string_view);

const char *wordFor(Verdict Outcome);

Cells headings(const Comparison &Diff, Escape Name);
Cells totalCells(const Comparison &Diff);
Cells rowCells(const ComparedRow &Row, const Comparison &Diff, Escape Name);

/// What was compared and how, a sentence or two in each.
std::vector<std::string> notes(const Comparison &Diff, Escape Name);
/// Such as "The total and 2 rows are slower by more than 5%". Empty if none is.
std::string describeOutcome(const Comparison &Diff, Verdict Outcome);
std::string conclusion(const Comparison &Diff);
/// That the runs cannot tell what the total did, and how many would. Empty if
/// they can.
std::string totalDoubt(const Comparison &Diff);
/// What follows the conclusion: that, the rows in doubt, and cost that only
/// moved.
std::vector<std::string> reservations(const Comparison &Diff, Escape Name);

} // namespace llperf::wording
