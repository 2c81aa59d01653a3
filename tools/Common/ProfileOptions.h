// The inputs and filters of every tool that reads profiles.
#pragma once

#include "Common/Tool.h"
#include "Session/Session.h"
#include "View/Options.h"
#include "View/View.h"

#include <memory>
#include <string>
#include <vector>

namespace llperf {

class ProfileOptions {
public:
  /// Adds the options to Self, which must not outlive this.
  explicit ProfileOptions(Tool &Self);
  ProfileOptions(const ProfileOptions &) = delete;
  ProfileOptions &operator=(const ProfileOptions &) = delete;

  /// Call it before parsing, in a tool whose plain argument is a symbol.
  void allowSymbolArgument();
  /// That argument, or nothing. Ends the process if it is a recording.
  std::string takeSymbolArgument();

  /// The tests of --where have their keys only after open.
  FilterSettings filters() const;
  /// The CPUs, times and depth of stacks to count, with no names asked for.
  const Query &selection() const { return Selection; }
  /// --time as it was given.
  const std::string &timeSlices() const { return TimeSlices; }

  /// After open: the command with which a tool would read the same inputs
  /// through the same filters, at all times. Empty if they came through a pipe.
  std::string commandFor(const std::string &Program, TimeMeasure Measure,
                         const std::string &Event = "") const;
  /// After open.
  const std::vector<std::string> &inputs() const { return Inputs; }

  /// Lets -o name a saved profile that is read, so that more can be added to
  /// it.
  void allowUpdatingProfile() { MayUpdateProfile = true; }
  /// Those that were given, or the default one. Ends the process on an error.
  const std::vector<std::string> &chooseInputs();
  /// Opens those. Ends the process on an error.
  std::unique_ptr<Session> open();
  /// Likewise, for a tool that has inputs of its own.
  std::unique_ptr<Session> open(const std::vector<std::string> &Paths,
                                const Runtime &Run);

  /// After open: finds the keys that are the inputs' fields, and checks the
  /// whole. Ends the process on an error.
  ReportOptions settleKeys(const ReportOptions &Options,
                           const Profile &Headers);

  /// Says why tracepoints among Events show no fields.
  void warnOfUnreadFormats(const Profile &Headers,
                           std::span<const EventId> Events);
  /// Says why there is nothing to show.
  void warnOfEmptyOutput(const Profile &Data);
  void warnOfCutStacks(const View &Samples, std::span<const EventId> Events);

private:
  void addInputs();
  void addMeasures();
  void addFilters();
  void settleMeasure();
  void protect(const std::string &Input);

  Tool &Self;
  std::vector<std::string> Inputs, Arguments;
  FilterSettings Filters;
  Query Selection{.Depth = Detail::Objects};
  std::string TimeSlices;
  bool MayUpdateProfile = false, AsksForLatency = false;
};

/// A handler for an option whose value is a regular expression.
CommandLine::Handler patternInto(std::string &Target);

} // namespace llperf
