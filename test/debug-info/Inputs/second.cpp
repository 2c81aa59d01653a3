#include "shapes.h"

namespace shapes {

int Square::perimeter() const { return 4 * Side + area(); }

int measure(int Side) {
  int Total = twice(Side);
  for (int Step = 0; Step < Side; ++Step)
    Total += Step & 1 ? Square{Step}.area() : Square{Sink}.perimeter();
  return Total;
}

int neverCalled(int Side) { return Square{Side}.area() + twice(Side); }

} // namespace shapes
