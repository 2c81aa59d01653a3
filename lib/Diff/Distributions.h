// The quantiles that intervals need. Boost.Math is slow to compile, so only
// Distributions.cpp sees it. Each Tail is below a quarter.
#pragma once

namespace llperf {

/// The value that Student's t exceeds with probability Tail.
double studentBound(double Freedom, double Tail);

/// The odds p / (1 - p) at the value p that a beta distribution exceeds with
/// probability Tail. A and B are positive.
double betaOddsBound(double A, double B, double Tail);

} // namespace llperf
