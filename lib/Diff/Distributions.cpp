// Boost's own quantiles of these distributions throw for some arguments,
// whatever the policy, so they are found from the tails.
#include "Diff/Distributions.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace llperf {

namespace math = boost::math;
namespace policies = boost::math::policies;

/// Nothing throws: an overflow gives infinity, and a slow search its best
/// answer so far.
using Policy =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::rounding_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>,
                     policies::promote_double<false>>;

/// The logarithm of the odds is nearly normal; this allows for its skew
/// (Cornish and Fisher).
static double approximateOddsBound(double A, double B, double Tail) {
  const double Z = std::numbers::sqrt2 * math::erfc_inv(2 * Tail, Policy());
  return A / B *
         std::exp(Z * std::sqrt(1 / A + 1 / B) +
                  (1 / B - 1 / A) * (Z * Z + 2) / 6);
}

static double exactOddsBound(double A, double B, double Tail) {
  constexpr unsigned Bits = 36;
  const auto Excess = [&](double Odds) {
    const double Beyond = Odds < 1
                              ? math::ibetac(A, B, Odds / (1 + Odds), Policy())
                              : math::ibeta(B, A, 1 / (1 + Odds), Policy());
    return std::log(std::max(Beyond, std::numeric_limits<double>::min()) /
                    Tail);
  };
  boost::uintmax_t MostSteps = 500;
  return math::tools::bracket_and_solve_root(
             Excess, approximateOddsBound(A, B, Tail),
             std::exp(std::sqrt(1 / A + 1 / B)), /*rising=*/false,
             math::tools::eps_tolerance<double>(Bits), MostSteps, Policy())
      .second;
}

double betaOddsBound(double A, double B, double Tail) {
  // The tail gets slower and less exact as A and B grow. From Many on, the
  // approximation is as good; and beside fewer, Countless has no noise to add.
  constexpr double Many = 1e5, Countless = 1e10;
  if (Tail <= 0)
    return std::numeric_limits<double>::infinity();
  if (std::min(A, B) >= Many)
    return approximateOddsBound(A, B, Tail);
  const double LessA = std::min(A, Countless), LessB = std::min(B, Countless);
  return exactOddsBound(LessA, LessB, Tail) * (A / LessA) / (B / LessB);
}

double studentBound(double Freedom, double Tail) {
  return std::sqrt(Freedom * betaOddsBound(0.5, Freedom / 2, 2 * Tail));
}

} // namespace llperf
