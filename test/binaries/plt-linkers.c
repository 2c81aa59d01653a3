// Stubs in .plt, .plt.sec and .plt.got are named for their targets, IRELATIVE
// ones included, whichever linker laid them out.
// REQUIRES: x86_64, lld, mold
// RUN: %cc -O1 -fPIE -fcf-protection -c %s -o a.o
// RUN: for flags in -fuse-ld=bfd '-fuse-ld=bfd -Wl,-z,ibtplt' '-fuse-ld=bfd -Wl,-z,now' \
// RUN:     '%use-lld' '%use-lld -Wl,-z,force-ibt' -fuse-ld=mold; do \
// RUN:   %cc -pie a.o -o a $flags 2>/dev/null; \
// RUN:   %S/Inputs/name-calls a main | FileCheck %s --match-full-lines || exit; \
// RUN: done
// CHECK:      getpid@plt
// CHECK-NEXT: getuid@plt
// CHECK-NEXT: picked@plt

// RUN: %cc -static a.o -o static
// RUN: %S/Inputs/name-calls static main | grep -x picked@plt

int getpid(void), getuid(void);
// Taking its address too moves its stub to .plt.got.
void *address(void) { return getuid; }

static int version(void) { return 1; }
static void *resolver(void) { return version; }
__attribute__((ifunc("resolver"))) int picked(void);

int main(void) {
  getpid();
  getuid();
  return picked() + 1;
}
