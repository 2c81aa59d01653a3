#include "Testing.h"

#include "Support/Parallel.h"

using namespace llperf;

TEST_CASE("Loops on one pool may nest, and no two tasks share a worker") {
  ThreadPool Pool;
  const Workers Threads(Pool, 3);
  std::vector<std::vector<unsigned>> Counts(20, std::vector<unsigned>(3));
  parallelFor(Threads, Counts.size(), [&](size_t Outer, unsigned) {
    parallelFor(Threads, 500,
                [&](size_t, unsigned Worker) { ++Counts[Outer].at(Worker); });
  });
  for (const std::vector<unsigned> &ByWorker : Counts)
    CHECK(ByWorker[0] + ByWorker[1] + ByWorker[2] == 500);
}
