#include "Diff/Distributions.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>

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

double studentBound(double Freedom, double Tail) {
  return math::quantile(math::complement(
      math::students_t_distribution<double, Policy>(Freedom), Tail));
}

double betaOddsBound(double A, double B, double Tail) {
  double Complement = 0;
  const double Bound = math::ibetac_inv(A, B, Tail, &Complement, Policy());
  return Bound / Complement;
}

} // namespace llperf
