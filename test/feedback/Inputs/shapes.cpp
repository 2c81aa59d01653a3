// Inlined calls within inlined calls, a loop that is unrolled, a jump table,
// virtual and tail calls, a call into the C library, and code that never runs.
#include <cstdio>
#include <cstdlib>

#define APART __attribute__((noinline))

static inline int twice(int N) { return N % 3 ? 2 * N : N / 7; }
static inline int inner(int N) {
  return twice(N) + twice(N + 1);
}

struct Shape {
  virtual int area(int N) = 0;
};
struct Square : Shape {
  APART int area(int N) override { return N * N; }
};
struct Line : Shape {
  APART int area(int N) override { return inner(N); }
};

volatile int Sink;
int Table[256];

APART static int choose(int N) {
  switch (N % 6) {
  case 0: Sink = 1; return N + 3;
  case 1: Sink += 2; return N * 5;
  case 2: Sink ^= 3; return N - 9;
  case 3: Sink *= 7; return N / 3;
  case 4: Sink -= N; return atoi("4");
  }
  return 0;
}

APART int tail(int N) { return choose(N + 1); }

APART int sum(int Count) {
  int Total = 0;
  for (int I = 0; I < Count; ++I)
    Total += Table[I];
  return Total;
}

APART void never() { std::puts("never"); }

int main(int Argc, char **) {
  Square Big;
  Line Thin;
  Shape *volatile Shapes[] = {&Big, &Thin, &Thin, &Thin};
  int Total = 0;
#pragma nounroll
  for (int I = 0; I < 200 * Argc; ++I) {
    Total += Shapes[I % 4]->area(I);
    if (I % 2)
      Total += tail(I / 2);
    if (I % 10 == 0)
      Total += sum(I);
    if (Total == -1)
      never();
  }
  std::printf("%d\n", Total);
}
