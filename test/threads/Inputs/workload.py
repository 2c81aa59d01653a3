"""Writes sources and a recording's text, large enough for several threads in
every pass, and the folded stacks that the recording holds."""

import collections
import random

LIBRARIES, FUNCTIONS, SAMPLES = 3, 700, 2000
KERNEL = 0xffffffff81000000

for library in range(LIBRARIES):
    with open(f"lib{library}.s", "w") as source:
        for function in range(FUNCTIONS):
            name = f"f{library}_{function}"
            # Function 0 is the outermost. Each takes 16 bytes.
            last = "" if function else ".cfi_undefined %rip"
            print(f".type {name}, @function\n{name}: .cfi_startproc\n{last}\n"
                  f"nop\n.fill 15, 1, 0x90\n.cfi_endproc\n.size {name}, 16",
                  file=source)

with open("kallsyms", "w") as kallsyms:
    print(f"{KERNEL:x} T _text", file=kallsyms)
    for function in range(1, 2000):
        print(f"{KERNEL + 16 * function:x} T k{function}", file=kallsyms)

chance = random.Random(1)
folded: collections.Counter[str] = collections.Counter()
with open("recording", "w") as text:
    print("event cycles fields=+regs stack-size=4096\ncomm 1 app\n"
          "build-id [kernel.kallsyms] 0123456789abcdef kernel\n"
          f"mmap kernel {KERNEL} 0x100000 [kernel.kallsyms]_text "
          f"offset={KERNEL} old", file=text)
    for library in range(LIBRARIES):
        print(f"map 1 lib{library}.so", file=text)
    for sample in range(SAMPLES):
        stack = [f"f{chance.randrange(LIBRARIES)}_"
                 f"{chance.randrange(1, FUNCTIONS)}" for _ in range(3)]
        stack.append("f0_0")
        leaf, *callers = (f"{name}+{chance.randrange(1, 16)}"
                          for name in stack)
        address = leaf
        if sample % 10 == 0:
            function = chance.randrange(1, 100)
            stack.insert(0, f"k{function}")
            address = f"{KERNEL + 16 * function}"
            address += f" chain=kernel,{address}"
        print(f"sample 1 {address} regs=sp=0x7000,ip={leaf} "
              f"stack={','.join(callers)},0 count=2", file=text)
        folded[";".join(["app", *reversed(stack)])] += 2
        if sample % 100 == 0:
            print(f"fork {sample + 2} 1\nround", file=text)

with open("expected", "w") as expected:
    for line, weight in folded.items():
        print(line, weight, file=expected)
