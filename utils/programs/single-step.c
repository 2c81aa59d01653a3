// A library to preload, for utils/trace-branches. It sets x86's trap flag, and
// writes the address of each instruction that then runs to descriptor 3, after
// the program's load address. STEPS in the environment ends the program early.
#define _GNU_SOURCE
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { Capacity = 1 << 16, TrapFlag = 0x100 };

static uint64_t Addresses[Capacity], Used, StepsLeft;

static void flush(void) {
  if (write(3, Addresses, Used * sizeof(*Addresses)) < 0)
    _exit(1);
  Used = 0;
}

static void on_step(int Signal, siginfo_t *Info, void *Context) {
  (void)Signal, (void)Info;
  Addresses[Used++] = ((ucontext_t *)Context)->uc_mcontext.gregs[REG_RIP];
  if (--StepsLeft == 0 || Used == Capacity)
    flush();
  if (StepsLeft == 0)
    _exit(0);
}

__attribute__((constructor)) static void start(void) {
  StepsLeft = strtoull(getenv("STEPS"), NULL, 10);
  Addresses[Used++] = _r_debug.r_map->l_addr;
  const struct sigaction Action = {.sa_sigaction = on_step,
                                   .sa_flags = SA_SIGINFO};
  sigaction(SIGTRAP, &Action, NULL);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TrapFlag);
}

__attribute__((destructor)) static void stop(void) {
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TrapFlag);
  flush();
}
