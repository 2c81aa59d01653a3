volatile int sink;
static inline __attribute__((always_inline)) void bump(void) { sink += 3; }
__attribute__((noinline)) void leaf(void) { bump(); }
int main(void) { leaf(); return 0; }
