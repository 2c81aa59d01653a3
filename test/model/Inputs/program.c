/* Functions with inlined calls, as a program, a library or a kernel. */
#define INLINE static inline __attribute__((always_inline))
#define FUNCTION(name) \
  __attribute__((noinline)) void name(volatile int *p) { *p = 1; outer(p); *p = __LINE__; }

INLINE void inner(volatile int *p) { *p += 2; }
INLINE void outer(volatile int *p) { *p *= 3; inner(p); *p -= 5; }

#if defined(KERNEL)
__asm__(".text\n.globl _text\n_text: nop");
FUNCTION(schedule)
FUNCTION(do_fault)
#elif defined(LIBRARY)
FUNCTION(compress)
FUNCTION(checksum)
#else
FUNCTION(parse)
FUNCTION(plan)
FUNCTION(run)
int main(void) { return 0; }
#endif
