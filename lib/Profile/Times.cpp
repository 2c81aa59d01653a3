#include "Profile/Times.h"

#include <algorithm>
#include <cmath>

namespace llperf {

Intervals unite(std::vector<Interval> Parts) {
  std::ranges::sort(Parts, {}, &Interval::Start);
  Intervals United;
  for (const Interval Next : Parts)
    if (!United.empty() && Next.Start <= United.back().End)
      United.back().End = std::max(United.back().End, Next.End);
    else if (Next.Start < Next.End)
      United.push_back(Next);
  return United;
}

Intervals complement(const Intervals &Parts) {
  Intervals Rest{{}};
  for (const Interval Next : Parts) {
    Rest.back().End = Next.Start;
    Rest.push_back({Next.End});
  }
  return unite(std::move(Rest));
}

Intervals intersect(const Intervals &A, const Intervals &B) {
  Intervals Outside = complement(A);
  for (const Interval Next : complement(B))
    Outside.push_back(Next);
  return complement(unite(std::move(Outside)));
}

uint64_t lengthOf(const Intervals &Parts) {
  uint64_t Length = 0;
  for (const Interval Next : Parts)
    Length += Next.length();
  return Length;
}

std::string exactSeconds(uint64_t Nanoseconds) {
  constexpr uint64_t Second = 1'000'000'000;
  std::string Fraction = std::to_string(Second + Nanoseconds % Second);
  Fraction.front() = '.';
  Fraction.erase(Fraction.find_last_not_of('0') + 1);
  return std::to_string(Nanoseconds / Second) +
         (Fraction == "." ? "" : Fraction);
}

Interval roundedInwards(Interval Times) {
  constexpr uint64_t Step = 1'000'000;
  const Interval Rounded{(Times.Start + Step - 1) / Step * Step,
                         Times.End / Step * Step};
  return Rounded.Start < Rounded.End ? Rounded : Times;
}

Intervals roundedInwards(Intervals Times) {
  for (Interval &Part : Times)
    Part = roundedInwards(Part);
  return Times;
}

std::string rangeText(Interval Part) {
  return "+" + exactSeconds(Part.Start) + "," +
         (Part.End == UINT64_MAX ? "" : "+" + exactSeconds(Part.End));
}

std::string rangesText(const std::vector<Interval> &Parts) {
  std::string Text;
  for (const Interval Part : Parts)
    Text.append(Text.empty() ? "" : " ").append(rangeText(Part));
  return Text;
}

uint64_t RecordedTime::timeAt(double Share) const {
  return Sampled.First +
         static_cast<uint64_t>(
             std::roundl((Sampled.Last - Sampled.First) * (long double)Share));
}

std::vector<Interval> RecordedTime::locate(const TimeSelection &When) const {
  const auto Offset = [&](uint64_t Time) {
    return Time == UINT64_MAX ? Time : Time - std::min(Time, Start);
  };
  std::vector<Interval> Parts = When.Offsets;
  for (const TimeRange Range : When.Ranges)
    Parts.push_back({Offset(Range.First), Offset(Range.Last)});
  for (const TimeShare Share : When.Shares)
    Parts.push_back({Share.From > 0 ? Offset(timeAt(Share.From)) : 0,
                     Share.To < 1 ? Offset(timeAt(Share.To)) : UINT64_MAX});
  return Parts;
}

std::string RecordedTime::describe() const {
  constexpr uint64_t Step = 1'000'000;
  const auto Up = [](uint64_t Time) { return (Time + Step - 1) / Step * Step; };
  return "it covers " + rangeText({0, Up(Duration)}) +
         " in seconds from its start, or " +
         exactSeconds(Start - Start % Step) + "," +
         exactSeconds(Up(Start + Duration)) + " on its own clock";
}

std::string RecordedTime::describeMiss(const TimeSelection &When,
                                       bool HasSamples) const {
  const std::vector<Interval> Parts = locate(When);
  const size_t Outside = std::ranges::count_if(Parts, [&](Interval Part) {
    return Part.Start > Duration || Part.End == 0;
  });
  if (Start == 0 || Parts.empty() || (HasSamples && Outside == 0))
    return "";
  if (Outside == 0)
    return "--time selects nothing, since no samples were taken then (a thread "
           "that waits has none); " +
           describe();
  return (HasSamples ? "a range of --time" : "--time") +
         (" selects nothing; " + describe());
}

} // namespace llperf
