// The labels mark addresses for a recording, and are stripped once it is built.
#define INLINE static inline __attribute__((always_inline))
#define MARK(name) __asm__ volatile("nop\n" #name ": nop")

INLINE void inner(void) { MARK(at_inner); }
INLINE void middle(void) { inner(); }
void outer(void) {
  middle();
  MARK(at_outer);
}
INLINE void wrapper(void) { MARK(at_wrapper); }
int main(void) { wrapper(); }
