#include "View/Chains.h"

#include "Profile/StackCounter.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

using TraceCounter = StackCounter<Trace, ClassId>;

/// A class as a frame of a run: one at which a chain begins, and one at which
/// none does.
struct RunFrame {
  uint32_t Part;
  ClassId Beginning, Plain;
};

/// The class of all light frames at which no chain begins.
constexpr ClassId Light(0);

/// Cuts one thread's traces into runs. A run's Own is the code whose row has it
/// as a whole; other chains begin at its frames.
class Cutter {
public:
  Cutter(std::span<const RunFrame> Frames, size_t Parts, TraceCounter &Runs)
      : Frames(Frames), LastTrace(Parts + 1), Runs(Runs) {}

  template <typename Range> void cut(const Trace &Next, const Range &Path) {
    ++Traces;
    Run.resize(std::max(Run.size(), Next.Path.size() + 1));
    ClassId *const First = Run.data(), *End = First;
    if (Next.Own && Frames[Next.Own.Index].Part != NoIndex) {
      LastTrace[Frames[Next.Own.Index].Part] = Traces;
      for (const ClassId Frame : Path) {
        *End = Frames[Frame.Index].Plain;
        if (*End++ == Light)
          break;
      }
      Runs.count(
          {Next.Group, ClassId(Frames[Next.Own.Index].Part), {}, Next.Cost},
          {First, End});
    }
    End = First;
    for (const ClassId Frame : Path) {
      const RunFrame &As = Frames[Frame.Index];
      // Under recursion, a row's chain begins only at its first frame.
      if (As.Beginning && std::exchange(LastTrace[As.Part], Traces) != Traces)
        *End++ = As.Beginning;
      else if (End != First)
        *End++ = As.Plain;
      if (As.Plain == Light && End != First)
        Runs.count({Next.Group, {}, {}, Next.Cost},
                   {First, std::exchange(End, First)});
    }
    if (End != First)
      Runs.count({Next.Group, {}, {}, Next.Cost}, {First, End});
  }

private:
  std::span<const RunFrame> Frames;
  /// By code part: the last trace that gave it a chain.
  std::vector<uint32_t> LastTrace;
  uint32_t Traces = 0;
  std::vector<ClassId> Run;
  TraceCounter &Runs;
};

} // namespace

RowChains findChains(TraceSet Traced, const ChainSource &Source, size_t Rows,
                     llvm::function_ref<uint32_t(GroupId, uint32_t)> RowOf,
                     Workers Threads) {
  // By label, and the code part whose chain begins there.
  PairInterner Classes;
  Classes({NoIndex, NoIndex});
  std::vector<RunFrame> Frames;
  size_t Parts = 0;
  for (const auto &[Label, Part, Begins] : Source.Classes) {
    Frames.push_back(
        {Part,
         ClassId(Begins && Part != NoIndex ? Classes({Label, Part}) : NoIndex),
         ClassId(Classes({Label, NoIndex}))});
    Parts = std::max<size_t>(Parts, Part == NoIndex ? 0 : Part);
  }

  RowChains Found{std::vector<std::vector<Chain>>(Rows)};
  TraceSet Cut =
      collectTraces(Threads, Traced.Traces.size(),
                    [&](size_t First, size_t End, TraceSet &Into) {
                      TraceCounter Runs;
                      Cutter Own(Frames, Parts, Runs);
                      for (const Trace &Next :
                           std::span(Traced.Traces).subspan(First, End - First))
                        if (Source.Order == GraphOrder::Caller)
                          Own.cut(Next, Next.Path);
                        else
                          Own.cut(Next, llvm::reverse(Next.Path));
                      Into = {Runs.takeRows(), Runs.Store};
                    });
  Traced = {};
  Threads =
      Threads.atMost(std::min<size_t>(Cut.Traces.size() / RowsWorthAThread, 4));

  // Each thread lists the chains of some of the code parts.
  parallelFor(Threads, Threads.count(), [&](size_t Share, unsigned) {
    std::vector<uint32_t> PartAt(Classes.size());
    const auto IfOwn = [&](uint32_t Part) {
      return Part % Threads.count() == Share ? Part : NoIndex;
    };
    for (uint32_t Class = 0; Class < PartAt.size(); ++Class)
      PartAt[Class] = IfOwn(Classes[Class].second);
    // By code part: its row in the group that it was last seen in.
    std::vector<std::pair<GroupId, uint32_t>> Recent(Parts + 1);
    for (const auto &[In, Own, Path, Cost] : Cut.Traces) {
      const uint32_t Length = Path.size();
      for (uint32_t Depth = 0; Depth < std::min(Length, Own ? 1 : Length);
           ++Depth) {
        const uint32_t Part =
            Own ? IfOwn(Own.Index) : PartAt[Path[Depth].Index];
        if (Part == NoIndex)
          continue;
        auto &[Group, Row] = Recent[Part];
        if (std::exchange(Group, In) != In)
          Row = RowOf(Group, Part);
        if (Row != NoIndex)
          Found.ByRow[Row].push_back(
              {Path.begin() + Depth, Length - Depth, Cost});
      }
    }
  });
  Found.Frames = std::move(Cut.Paths);
  Found.Frames.forEachFrame(
      [&](ClassId &Frame) { Frame.Index = Classes[Frame.Index].first; });
  return Found;
}

} // namespace llperf
