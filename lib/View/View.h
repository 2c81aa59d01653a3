// A profile as one set of filters shows it. This is the one place that decides
// which samples count, which frames are shown and under what names, and what
// shares are of. Reports, exports, diffs and annotation only draw what they get
// from here. Any number of views can be made of one loaded profile.
//
// Most take two steps. `trace` groups the samples that look alike to them, and
// `addUp` (Totals.h) turns those traces into self and total costs.
#pragma once

#include "Keys/SortKey.h"
#include "View/Filter.h"
#include "View/Traces.h"

namespace llperf {

/// What a view cannot tell apart gets one number: a group for contexts, and a
/// class for sites. NoIndex leaves out a context's samples, or a site's frames.
struct Grouping {
  std::vector<uint32_t> GroupOfContext, ClassOfSite;
  enum class Frames : uint8_t { None, Callers, All } Paths = Frames::None;
  /// Whether to trace the samples whose own code the filters drop, for the sake
  /// of their callers.
  bool ForCallers = false;
  /// If set, a class to put above each context's stacks.
  std::vector<uint32_t> RootOfContext;
  /// Whether each row of samples gets a trace of its own, whose group is then
  /// the number of that row.
  bool ByRow = false;
};

class View {
public:
  /// Applies every filter but Event. Patterns must have passed checkPattern,
  /// and the settings askForFilters.
  View(const Profile &Data, const FilterSettings &Settings,
       Workers Threads = {});
  View(const View &) = delete;
  View &operator=(const View &) = delete;

  const Profile &profile() const { return Data; }
  const SiteTable &sites() const { return Sites; }
  NameStyle nameStyle() const { return Style; }
  Workers threads() const { return Threads; }
  /// The values of keys may borrow from the view. For one thread.
  KeyContext keyContext(bool FullSourcePaths = false,
                        bool FullObjectPaths = false) const {
    return {Data, Sites, Texts, FullSourcePaths, FullObjectPaths};
  }

  /// Whether it is left out of totals and stacks, as if never recorded.
  bool hides(SiteId Which) const;
  /// The filters on objects and symbols.
  bool keepsCode(SiteId Which) const {
    return KeptFunctions[Sites.functionOf(Which)];
  }
  /// Of all the profile's functions.
  const FunctionNames &names() const;
  /// As stacks show it. Code with no name goes by its object's, in brackets.
  std::string shownName(SiteId Which) const;

  // Of a row of the profile's samples.
  /// Within the time that is shown.
  Weight cost(size_t Row) const {
    return CostsDuring.empty() ? Data.Samples[Row].Cost : CostsDuring[Row];
  }
  /// What it is charged to: the sampled site or, if that is hidden, a caller's.
  SiteId own(size_t Row) const {
    return Ends.empty() ? SiteTable::sampled(Data.Samples[Row].Where)
                        : Ends[Row].Own;
  }
  /// An index into what mapContexts gives.
  uint32_t shownContext(size_t Row) const {
    return WithParents.empty() ? Data.Samples[Row].Context.Index
                               : ShownContextOfRow[Row];
  }
  /// Whether it passes every filter. A branch does for the code at either end.
  bool keeps(size_t Row) const { return Passed[Row] == AllTests; }
  /// Whether it passes all but those on its own code.
  bool keepsForCallers(size_t Row) const {
    return (Passed[Row] | CodeTest) == AllTests;
  }
  /// Whether it is kept, or would be if it had a name.
  bool selects(size_t Row) const {
    return (Passed[Row] | NameTest) == AllTests;
  }

  /// The filters on threads.
  bool keeps(const ListedRecord &Listed) const {
    return KeptLooks[Listed.Look];
  }

  struct ContextCosts {
    /// Of all its samples, those not hidden, and those that keepsForCallers and
    /// keeps hold for.
    Weight Recorded, Whole, ForCallers, Kept;
    bool IsShown = false;

    ContextCosts &operator+=(const ContextCosts &More);
  };
  const ContextCosts &costs(ContextId Which) const {
    return Costs[Which.Index];
  }
  /// What shares are of: all that is not hidden. Branch records count only for
  /// an event that has nothing else.
  Weight whole(EventId Event) const { return sumsOf(Event).Whole; }
  /// Likewise, what passes every filter.
  Weight kept(EventId Event) const { return sumsOf(Event).Kept; }
  /// Likewise, with what is hidden.
  Weight recorded(EventId Event) const { return sumsOf(Event).Recorded; }
  /// The rows of an event's samples, kept or not. For one thread.
  std::span<const uint32_t> rowsOf(EventId Event) const;

  /// By location: whether the events' samples for callers pass through it, or a
  /// branch of theirs starts there.
  std::vector<uint8_t> reachedLocations(std::span<const EventId> Events) const;

  /// For Grouping. Number is asked only of contexts that have samples to show.
  std::vector<uint32_t>
  mapContexts(llvm::function_ref<uint32_t(const ShownContext &)> Number) const;
  /// A GroupOfContext that gives each of Events its place in that list.
  std::vector<uint32_t> groupByEvent(std::span<const EventId> Events) const;
  TraceSet trace(const Grouping &How) const;

private:
  enum : uint8_t { ContextTest = 1, CodeTest = 2, NameTest = 4, AllTests = 7 };

  /// The innermost frame that matches one pattern.
  struct Matches {
    std::vector<SiteId> ByLocation;
    SiteId Truncated;

    bool inUse() const { return !ByLocation.empty(); }
    SiteId in(const SampleCount &Sample, StackEnd End) const;
  };

  /// Where a row's stack ends, once frames are hidden.
  struct ShownEnd {
    SiteId Own;
    /// How many of the row's callers lie at or below that.
    uint32_t Skipped = 0;
  };

  const ContextCosts &sumsOf(EventId Event) const {
    const auto &[Samples, Branches] = Sums[Event.Index];
    return Branches.Recorded.Samples == 0 || Samples.Recorded.Samples != 0
               ? Samples
               : Branches;
  }
  std::vector<uint8_t> selectContexts(const FilterSettings &Settings) const;
  void selectCode(const FilterSettings &Settings);
  /// By function.
  std::vector<uint8_t> matchFunctions(const std::string &Pattern) const;
  Matches search(const std::string &Pattern) const;
  void hideFrames(const FilterSettings &Settings);
  void findEnds(const std::string &IgnoreCallees);
  void selectSamples(const FilterSettings &Settings);

  const Profile &Data;
  Workers Threads;
  SiteTable Sites;
  NameStyle Style;
  bool HideUnresolved;
  mutable std::optional<FunctionNames> Names;
  mutable std::set<std::string> Texts;
  mutable std::vector<std::vector<uint32_t>> RowsByEvent;

  std::vector<uint8_t> KeptFunctions, KeptLooks;
  /// By row, or empty when no frames are hidden.
  std::vector<ShownEnd> Ends;
  /// By row, or empty when all the time is shown.
  std::vector<Weight> CostsDuring;
  /// By row: the tests that it passed.
  std::vector<uint8_t> Passed;
  /// With a parent pattern, a context is shown once for each parent that it
  /// has.
  std::vector<std::pair<ContextId, SiteId>> WithParents;
  std::vector<uint32_t> ShownContextOfRow;
  std::vector<ContextCosts> Costs;
  /// By event: of its samples, and of its branches.
  std::vector<std::array<ContextCosts, 2>> Sums;
};

} // namespace llperf
