// The filters that every tool shares, turned into tables so that testing a
// sample compares no text.
#ifndef LLPERF_VIEW_FILTER_H
#define LLPERF_VIEW_FILTER_H

#include "Keys/Sites.h"
#include "Profile/Query.h"
#include "Support/Demangle.h"
#include "Support/Error.h"
#include "View/KeyTest.h"

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace llperf {

/// An empty member selects everything.
struct FilterSettings {
  std::string Event;
  std::vector<std::string> Comms;
  std::vector<int32_t> Pids, Tids;
  /// By name or by path.
  std::vector<std::string> Objects;
  /// With or without parameters, or mangled.
  std::vector<std::string> Symbols;
  /// Part of a name as it is shown.
  std::string SymbolPart;
  bool HideUnresolved = false;
  /// --where, after findTestKeys, and --weight. Events that lack their keys are
  /// not counted.
  std::vector<KeyTest> Tests;
  std::string WeighBy;

  /// Patterns for a frame anywhere in the stack.
  std::string Focus, Ignore;
  /// The pattern that finds a stack's parent, and whether one must be found.
  std::string Parent;
  bool OnlyWithParent = false;

  /// Whether stacks hold inlined functions.
  bool Inlines = true;
  NameStyle Names = NameStyle::Short;
};

/// Fails unless Pattern is a POSIX extended regular expression.
llvm::Error checkPattern(const std::string &Pattern);

/// Makes Wanted ask for named stacks.
void askForStacks(const FilterSettings &Settings, Query &Wanted);

/// Adds what the filters need to Wanted. Fails if Events cannot supply that, or
/// the CPUs and times that Wanted already selects by.
llvm::Error askForFilters(const FilterSettings &Settings, const Profile &Data,
                          std::span<const EventId> Events, Query &Wanted);

/// Applies every filter but Event. Patterns must have passed checkPattern, and
/// the settings askForFilters.
class Filter {
public:
  Filter(const Profile &Data, const FilterSettings &Settings);
  Filter(const Filter &) = delete;
  Filter &operator=(const Filter &) = delete;

  const Profile &profile() const { return Data; }
  const SiteTable &sites() const { return Sites; }

  /// Whether it is left out of totals and stacks, as if never recorded.
  bool hides(SiteId Which) const;
  /// The filters on objects and symbols.
  bool keepsCode(SiteId Which) const { return KeptCode[Which.Index]; }
  /// The filters on threads, keys and whole stacks.
  bool keepsContext(const SampleKey &Sample) const;
  /// All three. A branch is kept for the code at either end.
  bool keeps(const SampleKey &Sample) const;

  /// The innermost frame that matches the parent pattern, if any does.
  SiteId parent(const SampleKey &Sample) const { return Parent.in(Sample); }

  /// Holds a text for a KeyValue that has none in the profile. For one thread.
  std::string_view hold(std::string Text) const {
    return *Texts.insert(std::move(Text)).first;
  }

private:
  /// The innermost frame that matches one pattern.
  struct Matches {
    std::vector<SiteId> ByLocation, ByStack;

    bool inUse() const { return !ByLocation.empty(); }
    SiteId in(const SampleKey &Sample) const;
  };

  void selectThreads(const FilterSettings &Settings);
  void selectCode(const FilterSettings &Settings);
  void selectByKeys(const FilterSettings &Settings);
  Matches search(const std::string &Pattern, NameStyle Names) const;

  const Profile &Data;
  SiteTable Sites;
  bool HideUnresolved, OnlyWithParent;
  std::vector<bool> KeptThreads, KeptCode;
  std::vector<std::function<bool(const SampleKey &)>> KeyTests;
  Matches Focus, Ignore, Parent;
  mutable std::set<std::string> Texts;
};

} // namespace llperf

#endif
