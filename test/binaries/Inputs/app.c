#ifndef WORK
#define WORK work
#endif
volatile int Sink;
__attribute__((noinline)) static void WORK(void) { Sink = 1; }
int main(void) {
  WORK();
  return Sink;
}
