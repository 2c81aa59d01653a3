#include "shapes.h"

volatile int Sink;

__attribute__((cold, noinline)) static void complain() { shapes::store(-1); }

int main() {
  shapes::Square Unit{Sink};
  if (Unit.area() < 0) {
    complain();
    Sink = Unit.area();
  }
  auto Nested = [&](int Extra) __attribute__((noinline)) {
    Sink = Unit.area() + Extra;
  };
  shapes::repeat([&](int Round) { Nested(Round + Unit.area()); });
  return shapes::measure(Unit.perimeter()) + shapes::twice(Sink);
}
