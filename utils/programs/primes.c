// The program that utils/demo profiles: it counts primes in two ways.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline bool divides(unsigned divisor, unsigned n) {
  return n % divisor == 0;
}

static inline bool is_prime(unsigned n) {
  for (unsigned divisor = 2; divisor * divisor <= n; ++divisor)
    if (divides(divisor, n))
      return false;
  return true;
}

__attribute__((noinline)) void count_by_division(unsigned limit) {
  unsigned count = 0;
  for (unsigned n = 2; n < limit; ++n)
    count += is_prime(n);
  printf("%u primes below %u\n", count, limit);
}

__attribute__((noinline)) void count_by_sieve(unsigned limit) {
  bool *composite = calloc(limit, sizeof *composite);
  if (!composite)
    abort();
  unsigned count = 0;
  for (unsigned n = 2; n < limit; ++n) {
    if (composite[n])
      continue;
    ++count;
    for (unsigned multiple = 2 * n; multiple < limit; multiple += n)
      composite[multiple] = true;
  }
  printf("%u primes below %u\n", count, limit);
  free(composite);
}

int main(void) {
  count_by_division(3000000);
  count_by_sieve(30000000);
  return 0;
}
