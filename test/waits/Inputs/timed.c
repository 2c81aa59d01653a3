// Times its own functions. main waits for a thread, which waits for a process.
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return Time.tv_sec + Time.tv_nsec / 1e9;
}

#define TIMED(Name, Work)                                                      \
  static void Name(void) {                                                     \
    const double Start = now();                                                \
    Work;                                                                      \
    dprintf(1, #Name " %f\n", now() - Start);                                  \
  }

static int Pipe[2];
static char Byte;
TIMED(child_naps, usleep(200000))
TIMED(thread_reads, read(Pipe[0], &Byte, 1))
TIMED(thread_naps, usleep(100000))

static void *thread(void *Unused) {
  thread_reads();
  thread_naps();
  return Unused;
}

static pthread_t Thread;
TIMED(main_joins, pthread_create(&Thread, 0, thread, 0); pthread_join(Thread, 0))

int main(void) {
  pipe(Pipe);
  if (fork() == 0) {
    child_naps();
    return write(Pipe[1], &Byte, 1) != 1;
  }
  main_joins();
  wait(0);
}
