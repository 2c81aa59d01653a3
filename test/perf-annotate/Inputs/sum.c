// The source that sum.s claims to come from.
static inline long mix(long x) {
  x ^= x >> 13;
  return x * scale;
}

long sum(long *values, long count) {
  long total = 0;
  for (long i = 0; i < count; i++) {
    total += mix(values[i]);
    if (total < 0)
      total = overflow(total);
  }
  calls++;
  return report(total);
}

long once(long x) { return mix(x); }
