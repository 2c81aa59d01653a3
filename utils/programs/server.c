// A server in small: four workers answer requests, and eight more threads wait
// for jobs that never come. It is slow, yet it hardly uses the CPU.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { Workers = 4, Spares = 8, RequestsEach = 100 };

static pthread_mutex_t LogLock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t JobLock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t JobReady = PTHREAD_COND_INITIALIZER;
static volatile unsigned Checksum;

static void parse_request(void) {
  for (unsigned Byte = 0; Byte < 100000; ++Byte)
    Checksum = Checksum * 31 + Byte;
}

static void flush_log(void) { usleep(4000); }

static void log_request(void) {
  pthread_mutex_lock(&LogLock);
  flush_log();
  pthread_mutex_unlock(&LogLock);
}

static void *serve(void *Unused) {
  for (int Request = 0; Request < RequestsEach; ++Request) {
    parse_request();
    log_request();
  }
  return Unused;
}

static void *wait_for_jobs(void *Unused) {
  pthread_mutex_lock(&JobLock);
  for (;;)
    pthread_cond_wait(&JobReady, &JobLock);
  return Unused;
}

int main(void) {
  pthread_t Threads[Workers + Spares];
  for (int Next = 0; Next < Workers + Spares; ++Next)
    pthread_create(&Threads[Next], 0, Next < Workers ? serve : wait_for_jobs,
                   0);
  for (int Next = 0; Next < Workers; ++Next)
    pthread_join(Threads[Next], 0);
  printf("%d requests\n", Workers * RequestsEach);
}
