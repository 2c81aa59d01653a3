// The filters that every tool shares, and what they need of an input. View.h
// applies them.
#pragma once

#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Demangle.h"
#include "Support/Error.h"
#include "View/KeyTest.h"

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
  /// Whether waits for work are left out, as if never recorded.
  bool HideIdle = false;
  /// --where, after findTestKeys, and --weight. Events that lack their keys are
  /// not counted.
  std::vector<KeyTest> Tests;
  std::string WeighBy;

  /// If set, samples outside it count as never recorded. It needs a listing.
  std::optional<Intervals> During;

  /// Patterns for a frame anywhere in the stack.
  std::string Focus, Ignore;
  /// The pattern that finds a stack's parent, and whether one must be found.
  std::string Parent;
  bool OnlyWithParent = false;

  /// Frames that vanish from stacks, and whose cost goes to their callers.
  std::string HideFrames;
  bool HideSystem = false;
  /// A pattern for the functions whose callees vanish so.
  std::string IgnoreCallees;

  bool hidesFrames() const {
    return HideSystem || !HideFrames.empty() || !IgnoreCallees.empty();
  }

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

} // namespace llperf
