// Needs no library, so that it can be built for any target.
#define INLINE inline __attribute__((always_inline))

extern volatile int Sink;

namespace shapes {

INLINE void store(int Value) { Sink = Value; }

struct Square {
  int Side;
  INLINE int area() const {
    store(Side);
    return Side * Side;
  }
  int perimeter() const;
};

template <typename Action> __attribute__((noinline)) void repeat(Action Do) {
  for (int Round = 0; Round < Sink; ++Round)
    Do(Round);
}

// Each unit has a copy, and the linker keeps one.
__attribute__((noinline)) inline int twice(int Side) {
  return Square{Side}.area() + Square{Side + Sink}.area();
}

int measure(int Side);

} // namespace shapes
