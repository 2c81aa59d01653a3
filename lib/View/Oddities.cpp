// "Usual" is the median over the slots, and "spread" is the median distance
// from it, scaled to equal a standard deviation for normal noise. Unlike a mean
// and a variance, neither is moved by the few slots that are being looked for.
//
// A slot is odd only if its distance from the usual passes three tests: it is
// large enough to matter, large beside the spread, and more than the chance of
// sampling could give. So a busy level of 1.0 with a spread of 0.02 and 50
// samples a slot marks a burst above 1.5, and a stall below 0.5.
#include "View/Oddities.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace llperf {
namespace {

constexpr double Deviations = 3;
/// Of the usual level, and of a slot's cost.
constexpr double LeastLevelChange = 0.5, LeastShareChange = 0.3;

struct Usual {
  double Median = 0, Spread = 0;

  Usual() = default;
  explicit Usual(std::vector<double> Values) {
    Median = medianOf(Values);
    for (double &Value : Values)
      Value = std::abs(Value - Median);
    Spread = 1.4826 * medianOf(Values);
  }

private:
  static double medianOf(std::vector<double> &Values) {
    if (Values.empty())
      return 0;
    const auto Middle = Values.begin() + std::ssize(Values) / 2;
    std::ranges::nth_element(Values, Middle);
    return *Middle;
  }
};

class Marker {
public:
  Marker(Timeline &Line, const Event &Counted) : Line(Line), Counted(Counted) {}

  void markLevels();
  void markShares(std::span<const LabelCost> Costs,
                  std::span<const uint64_t> Ranks);

private:
  /// A slot that is cut short says too little.
  bool isJudged(const TimelineSlot &Slot) const {
    return Slot.Length >= Line.SlotWidth / 2;
  }
  double levelOf(const TimelineSlot &Slot) const {
    return Line.HasBusy ? Slot.Busy : Slot.Waiting;
  }
  /// A measure's time counts as the samples that it would have had.
  double samplesIn(Weight Cost) const {
    constexpr uint64_t UsualInterval = 250'000;
    if (Counted.Measured == TimeMeasure::None)
      return double(Cost.Samples);
    return double(Cost.Period) / double(Counted.SampleInterval != 0
                                            ? Counted.SampleInterval
                                            : UsualInterval);
  }
  /// What shares are of. Where waits count, that is one thread's time, or else
  /// threads that only ever wait would make every change look small.
  Weight wholeOf(const TimelineSlot &Slot) const {
    return Line.HasWaiting ? Weight{0, Slot.Length} : Slot.Cost;
  }
  /// A share of N samples has a standard deviation of at most 0.5 / sqrt(N).
  bool hasRisen(const TimelineSlot &Slot, double Share, Usual Shares) const {
    const double Chance = 0.5 / std::sqrt(samplesIn(wholeOf(Slot)));
    return isJudged(Slot) &&
           Share - Shares.Median >
               std::max({LeastShareChange, LeastLevelChange * Shares.Median,
                         Deviations * Shares.Spread,
                         (Deviations + 1) * Chance});
  }

  Timeline &Line;
  const Event &Counted;
};

void Marker::markLevels() {
  std::vector<double> Levels;
  double AllLevels = 0, Samples = 0;
  for (const TimelineSlot &Slot : Line.Slots)
    if (isJudged(Slot)) {
      Levels.push_back(levelOf(Slot));
      AllLevels += Slot.Busy + Slot.Waiting;
      Samples += samplesIn(Slot.Cost);
    }
  if (Samples == 0)
    return;
  const Usual Level(std::move(Levels));
  const double OfOneSample = AllLevels / Samples;
  const double Chance =
      Deviations * std::sqrt((Level.Median + OfOneSample) * OfOneSample);
  const double Least = std::max(LeastLevelChange * Level.Median, Chance);
  const double Noise = Deviations * Level.Spread;
  for (TimelineSlot &Slot : Line.Slots) {
    const double Change = levelOf(Slot) - Level.Median;
    if (!isJudged(Slot))
      continue;
    // However much the level varies, next to nothing is a stall.
    if (Change > std::max(Least, Noise))
      Slot.Mark = Line.HasBusy ? Oddity::Burst : Oddity::Stall;
    else if (-Change > std::max(Least, std::min(Noise, 0.9 * Level.Median)))
      Slot.Mark = Line.HasBusy ? Oddity::Stall : Oddity::Burst;
  }
}

void Marker::markShares(std::span<const LabelCost> Costs,
                        std::span<const uint64_t> Ranks) {
  const size_t Filled =
      llvm::count_if(Line.Slots, [](const TimelineSlot &Slot) {
        return Slot.Cost.Period != 0;
      });
  const auto ShareOf = [&](const LabelCost &Cost, uint64_t LabelCost::*Part) {
    return double(Cost.*Part) /
           std::max<double>(1, wholeOf(Line.Slots[Cost.Slot]).Period);
  };
  const auto UsualOf = [&](std::span<const LabelCost> Own,
                           uint64_t LabelCost::*Part) {
    if (2 * Own.size() < Filled)
      return Usual();
    std::vector<double> Shares(std::max(Filled, Own.size()));
    for (const auto &[Share, Cost] : llvm::zip(Shares, Own))
      Share = ShareOf(Cost, Part);
    return Usual(std::move(Shares));
  };

  // By slot: the own cost above each label's usual share, for new work that no
  // one function stands for; and the rises that pass the tests.
  std::vector<double> Excess(Line.Slots.size());
  std::vector<std::vector<std::pair<double, uint32_t>>> Rises(Excess.size());
  for (std::span<const LabelCost> Own; !Costs.empty();
       Costs = Costs.subspan(Own.size())) {
    Own = {Costs.begin(), llvm::find_if(Costs, [&](const LabelCost &Cost) {
             return Cost.Label != Costs.front().Label;
           })};
    const Usual Self = UsualOf(Own, &LabelCost::Self),
                Total = UsualOf(Own, &LabelCost::Total);
    for (const LabelCost &Cost : Own) {
      Excess[Cost.Slot] +=
          std::max(0.0, ShareOf(Cost, &LabelCost::Self) - Self.Median);
      if (const double Share = ShareOf(Cost, &LabelCost::Total);
          hasRisen(Line.Slots[Cost.Slot], Share, Total))
        Rises[Cost.Slot].emplace_back(Share - Total.Median, Cost.Label);
    }
  }

  std::vector<double> OfFilled;
  for (const auto &[Slot, Own] : llvm::zip(Line.Slots, Excess))
    if (Slot.Cost.Period != 0)
      OfFilled.push_back(Own);
  const Usual Excesses(std::move(OfFilled));
  for (auto [Slot, Own, Risen] : llvm::zip(Line.Slots, Excess, Rises)) {
    if (Slot.Mark == Oddity::None &&
        (!Risen.empty() || hasRisen(Slot, Own, Excesses)))
      Slot.Mark = Oddity::Shift;
    if (Risen.empty())
      continue;
    const double Alike = 0.95 * std::ranges::max(Risen).first;
    Slot.Risen =
        std::ranges::max(Risen, {}, [&](const auto &Rise) {
          return std::tuple(Rise.first >= Alike, Ranks[Rise.second],
                            std::string_view(Line.Labels[Rise.second]));
        }).second;
  }
}

} // namespace

void markOddities(Timeline &Line, const Event &Counted,
                  std::span<const LabelCost> Costs,
                  std::span<const uint64_t> Ranks) {
  // Fewer have no usual.
  constexpr size_t FewestSlots = 4;
  if (Line.Slots.size() < FewestSlots)
    return;
  Marker Marks(Line, Counted);
  Marks.markLevels();
  Marks.markShares(Costs, Ranks);
}

void findEpisodes(Timeline &Line) {
  // An episode is named by what rose in its heaviest slot.
  uint64_t Heaviest = 0;
  for (const TimelineSlot &Slot : Line.Slots) {
    if (Slot.Mark == Oddity::None)
      continue;
    if (Line.Episodes.empty() || Line.Episodes.back().Mark != Slot.Mark ||
        Line.Episodes.back().Times.End != Slot.Times.Start ||
        (Slot.Mark == Oddity::Shift &&
         Line.Episodes.back().Risen != Slot.Risen)) {
      Line.Episodes.push_back({Slot.Times, Slot.Mark, NoIndex});
      Heaviest = 0;
    }
    Episode &Last = Line.Episodes.back();
    Last.Times.End = Slot.Times.End;
    if (Slot.Risen != NoIndex && Slot.Cost.Period > Heaviest) {
      Last.Risen = Slot.Risen;
      Heaviest = Slot.Cost.Period;
    }
  }
}

} // namespace llperf
