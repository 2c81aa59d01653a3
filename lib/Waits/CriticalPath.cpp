#include "Waits/CriticalPath.h"

namespace llperf {

void CriticalPath::add(const Span &Spent) {
  if (Spans.size() <= Spent.Of.Index)
    Spans.resize(Spent.Of.Index + size_t(1));
  Spans[Spent.Of.Index].push_back(
      {Spent.Start, Activities(Spent.What), Spent.WokenBy});
}

class CriticalPath::Walker {
public:
  Walker(CriticalPath &Kept, const Table<Life> &Lives, TimeSheet &Into)
      : Kept(Kept), Lives(Lives), Into(Into), IsOnChain(Lives.size()) {}

  void run(LifeId Root) {
    push({Root, Lives[Root].Start, Lives[Root].End});
    while (!Chain.empty()) {
      if (Chain.back().From < Chain.back().To) {
        advance();
        continue;
      }
      IsOnChain[Chain.back().Of.Index] = false;
      Chain.pop_back();
    }
  }

private:
  /// A thread that is waited for, and the time that is left to explain.
  struct Step {
    LifeId Of;
    uint64_t From, To;
    ThreadId Name;
    LinkId Path;
  };

  void push(const Step &Next) {
    IsOnChain[Next.Of.Index] = true;
    Chain.push_back(Next);
  }

  /// The path of the last step, and then Link.
  LinkId extended(PathLink Link) {
    Link.Outer = Chain.back().Path;
    if (Chain.size() > MostLinks) {
      Link.Outer = LinkId(Kept.Links({.Outer = Chain[MostLinks - 1].Path,
                                      .What = PathLink::Kind::MoreWakers}));
      Link.Waiter = Link.Waker ? StackNumber() : Link.Waiter;
    }
    return LinkId(Kept.Links(Link));
  }

  void charge(Activity What, uint64_t Start, uint64_t End) {
    if (Chain.size() > 1) {
      What.Waker = What.Thread;
      What.Cause = WakeCause::Thread;
      What.Thread = RootName;
    }
    if (!What.Path)
      What.Path = Chain.back().Path;
    Into.add({Start, End, 0, What});
  }

  bool canFollow(LifeId Waker) const {
    return Waker && !IsOnChain[Waker.Index];
  }

  /// Explains the next part of the last step.
  void advance() {
    const Step Here = Chain.back();
    const Life &Own = Lives[Here.Of];
    const std::vector<KeptSpan> &Spans = Kept.Spans[Here.Of.Index];
    const auto Later =
        std::ranges::upper_bound(Spans, Here.From, {}, &KeptSpan::Start);
    const uint64_t End = Later != Spans.end()  ? Later->Start
                         : Here.From < Own.End ? Own.End
                                               : Here.To;
    const uint64_t To = Chain.back().From = std::min(End, Here.To);

    if (Here.From >= Own.End) {
      charge({.Thread = Here.Name, .Lack = StackLack::Exiting}, Here.From, To);
    } else if (Later != Spans.begin()) {
      explain(Later[-1], Here.From, To, /*EndsHere=*/End <= Here.To);
    } else if (canFollow(Own.Creator)) {
      push({Own.Creator, Here.From, To, Own.CreatorName,
            extended({.Waker = Own.CreatorName,
                      .What = PathLink::Kind::StartedBy})});
    } else if (Here.Name) {
      charge({.Thread = Here.Name, .State = TaskState::Unknown}, Here.From, To);
    }
  }

  void explain(const KeptSpan &Spent, uint64_t From, uint64_t To,
               bool EndsHere) {
    Activity What = Kept.Activities[Spent.Activity];
    if (Chain.size() == 1)
      RootName = What.Thread;
    const PathLink Link{
        .Waiter = What.Stack, .Waker = What.Waker, .Cause = What.Cause};
    if (EndsHere && canFollow(Spent.WokenBy))
      return push({Spent.WokenBy, From, To, What.Waker, extended(Link)});
    if (What.Cause != WakeCause::None && What.Cause != WakeCause::Unknown) {
      What.Path = extended(Link);
      What.Stack = {};
    }
    charge(What, From, To);
  }

  CriticalPath &Kept;
  const Table<Life> &Lives;
  TimeSheet &Into;
  std::vector<Step> Chain;
  /// By life. Only records that contradict each other lead back to a waiter.
  std::vector<bool> IsOnChain;
  ThreadId RootName;
};

void CriticalPath::walk(const Table<Life> &Lives, LifeId Root,
                        TimeSheet &Into) {
  Spans.resize(Lives.size());
  for (std::vector<KeptSpan> &OfOne : Spans)
    std::ranges::sort(OfOne, {}, &KeptSpan::Start);
  Walker(*this, Lives, Into).run(Root);
  Spans = {};
}

} // namespace llperf
