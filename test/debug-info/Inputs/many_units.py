"""Writes C files with several megabytes of debug information between them."""

for unit in range(10):
    with open(f"unit{unit}.c", "w") as source:
        print("extern volatile int Sink;", file=source)
        for number in range(40):
            members = " ".join(f"int m{n};" for n in range(300))
            print(f"struct s{number} {{ {members} }};", file=source)
        print("#define INLINE static inline __attribute__((always_inline))\n"
              "INLINE void inner(int v) { Sink = v; }\n"
              "INLINE void outer(int v) { inner(v); inner(v + 1); }\n"
              f"void work{unit}(int v) {{", file=source)
        for number in range(60 if unit == 0 else 2):
            print(f"  outer(v + {number});", file=source)
        print("}", file=source)

with open("main.c", "w") as source:
    print("volatile int Sink;", file=source)
    print("int main(void) { return 0; }", file=source)
