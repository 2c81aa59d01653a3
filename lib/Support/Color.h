// A terminal's colours, as the parameters of its SGR escape sequence.
#pragma once

#include <string>

namespace llperf {

enum class Color { Plain, Bold, Faint, Red = 31, Green, Yellow, Cyan = 36 };

/// The text itself unless Enabled.
inline std::string painted(const std::string &Text, Color In, bool Enabled) {
  if (!Enabled || In == Color::Plain || Text.empty())
    return Text;
  return "\033[" + std::to_string(int(In)) + "m" + Text + "\033[0m";
}

/// perf's colours for a share of the cost.
inline Color heatColor(double Percent) {
  return Percent >= 5     ? Color::Red
         : Percent >= 0.5 ? Color::Green
                          : Color::Plain;
}

} // namespace llperf
