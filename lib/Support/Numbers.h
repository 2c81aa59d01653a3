#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <string>

namespace llperf {

/// One number through printf, in at most 63 characters.
template <typename T> std::string printed(const char *Format, T Number) {
  std::array<char, 64> Text{};
  std::snprintf(Text.data(), Text.size(), Format, Number);
  return Text.data();
}

/// `0x1f`, with zeros in front up to Width digits.
inline void appendHex(std::string &Out, uint64_t Number, size_t Width = 0) {
  char Digits[16];
  size_t Count =
      std::to_chars(Digits, std::end(Digits), Number, 16).ptr - Digits;
  Out.append("0x");
  if (Width > Count)
    Out.append(Width - Count, '0');
  Out.append(Digits, Count);
}

inline std::string hexText(uint64_t Number) {
  std::string Text;
  appendHex(Text, Number);
  return Text;
}

/// A share of nothing is zero.
inline double percent(uint64_t Part, uint64_t Whole) {
  return Whole == 0
             ? 0
             : 100.0 * static_cast<double>(Part) / static_cast<double>(Whole);
}

inline std::string percentText(uint64_t Part, uint64_t Whole) {
  std::array<char, 32> Text{};
  char *const End =
      std::to_chars(Text.data(), &Text.back(), percent(Part, Whole),
                    std::chars_format::fixed, 2)
          .ptr;
  *End = '%';
  return {Text.data(), End + 1};
}

/// Such as `4.215 s`, or `0.031 ms` for less than a millisecond.
inline std::string secondsText(uint64_t Nanoseconds) {
  return Nanoseconds < 1'000'000 ? printed("%.3f ms", double(Nanoseconds) / 1e6)
                                 : printed("%.3f s", double(Nanoseconds) / 1e9);
}

/// The shortest text that reads back as the same number.
inline std::string unrounded(double Number) {
  std::array<char, 32> Text{};
  return {Text.data(),
          std::to_chars(Text.data(), Text.data() + Text.size(), Number).ptr};
}

} // namespace llperf
