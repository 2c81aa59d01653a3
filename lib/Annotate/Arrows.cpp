// The arrows that join jumps to their targets.
#include "Annotate/Rows.h"

namespace llperf {
namespace {

constexpr size_t MostLanes = 5;

/// The sides of a cell that a line touches.
enum Side : uint8_t { Up = 1, Down = 2, Left = 4, Right = 8 };

constexpr std::array<const char *, 16> Glyphs{" ", "│", "│", "│", "─", "┘",
                                              "┐", "┤", "─", "└", "┌", "├",
                                              "─", "┴", "┬", "┼"};

struct Margin {
  /// The first is nearest the text.
  std::array<uint8_t, MostLanes> Lanes{};
  const char *Tip = " ";
};

/// The jumps to one row, which share a lane.
struct Bundle {
  size_t To = 0, First = 0, Last = 0;
  std::vector<size_t> Starts;

  bool goesBack() const { return Last > To; }
};

std::vector<Bundle> bundle(const std::vector<Jump> &Jumps) {
  std::map<size_t, Bundle> ByTarget;
  for (const Jump &Each : Jumps) {
    if (Each.OffScreen || Each.From == Each.To)
      continue;
    Bundle &Same =
        ByTarget.try_emplace(Each.To, Bundle{Each.To, Each.To, Each.To})
            .first->second;
    Same.First = std::min(Same.First, Each.From);
    Same.Last = std::max(Same.Last, Each.From);
    Same.Starts.push_back(Each.From);
  }
  std::vector<Bundle> Bundles;
  llvm::append_range(Bundles, llvm::make_second_range(ByTarget));
  std::ranges::stable_sort(
      Bundles, {}, [](const Bundle &Each) { return Each.Last - Each.First; });
  return Bundles;
}

bool isFree(const std::vector<Margin> &Margins, const Bundle &Arrow,
            size_t Lane) {
  for (size_t Row = Arrow.First; Row <= Arrow.Last; ++Row)
    if (Margins[Row].Lanes[Lane] & (Up | Down))
      return false;
  return true;
}

void draw(std::vector<Margin> &Margins, const Bundle &Arrow, size_t Lane) {
  for (size_t Row = Arrow.First; Row < Arrow.Last; ++Row) {
    Margins[Row].Lanes[Lane] |= Down;
    Margins[Row + 1].Lanes[Lane] |= Up;
  }
  const auto Join = [&](Margin &End) {
    End.Lanes[Lane] |= Right;
    for (size_t Inner = 0; Inner < Lane; ++Inner)
      End.Lanes[Inner] |= Left | Right;
  };
  for (const size_t Start : Arrow.Starts) {
    Join(Margins[Start]);
    if (std::string_view(Margins[Start].Tip) != ">")
      Margins[Start].Tip = "─";
  }
  Join(Margins[Arrow.To]);
  Margins[Arrow.To].Tip = ">";
}

} // namespace

std::vector<std::string> drawArrows(size_t Rows,
                                    const std::vector<Jump> &Jumps) {
  std::vector<Margin> Margins(Rows);
  for (const Jump &Each : Jumps)
    Margins[Each.From].Tip = Each.To <= Each.From ? "↑" : "↓";
  std::array<bool, MostLanes> IsUsed{};
  const auto Place = [&](const Bundle &Arrow, bool Outside) {
    for (size_t Tried = 0; Tried < MostLanes; ++Tried)
      if (const size_t Lane = Outside ? MostLanes - 1 - Tried : Tried;
          isFree(Margins, Arrow, Lane)) {
        draw(Margins, Arrow, Lane);
        IsUsed[Lane] = true;
        return;
      }
  };
  const std::vector<Bundle> Bundles = bundle(Jumps);
  for (const Bundle &Arrow : llvm::reverse(Bundles))
    if (Arrow.goesBack())
      Place(Arrow, true);
  for (const Bundle &Arrow : Bundles)
    if (!Arrow.goesBack())
      Place(Arrow, false);

  std::vector<std::string> Drawn(Rows);
  for (size_t Row = 0; Row < Rows && !Jumps.empty(); ++Row) {
    for (size_t Lane = MostLanes; Lane-- > 0;)
      if (IsUsed[Lane])
        Drawn[Row] += Glyphs[Margins[Row].Lanes[Lane]];
    Drawn[Row] += Margins[Row].Tip;
  }
  return Drawn;
}

} // namespace llperf
