// The inputs of a browser, and what has been made of them. They are read again
// only for a choice that needs more than has been loaded.
#pragma once

#include "Annotate/Output.h"
#include "Browse/ShownReport.h"
#include "Session/Session.h"

#include <map>

namespace llperf {

struct BrowseSettings {
  /// Files that can be read more than once, and what the user called them.
  std::vector<std::string> Paths, Names;
  SearchOptions Search;
  /// The options that made Search, as they would be typed.
  std::string SearchWords;
  SourceSearch Sources;
  AnnotationOptions Content;
  AnnotationStyle Style;
  /// Whether annotations show calls and branch records.
  bool Calls = true, Branches = true;
};

/// All that a user can choose, and so undo.
struct Choices {
  ReportOptions Rows;
  /// Which of the report's histograms.
  size_t Table = 0;
};

class Workspace {
public:
  /// Opened is not yet loaded, and was opened with that measure.
  Workspace(BrowseSettings Settings, const Runtime &Run,
            std::unique_ptr<Session> Opened, TimeMeasure Measure);

  const BrowseSettings &settings() const { return Settings; }
  const Runtime &runtime() const { return Run; }

  /// A profile with at least its inputs and events, until the next load.
  llvm::Expected<const Profile &> headers(TimeMeasure Measure);
  /// Filters may lose its range of time, if the load has seen to that.
  llvm::Expected<std::shared_ptr<Session>> load(Query Wanted,
                                                FilterSettings &Filters);
  /// It leaves the order of call graphs to the page, and also --symbol-filter
  /// where rows have a `sym` key.
  llvm::Expected<std::shared_ptr<const ShownReport>>
  report(const ReportOptions &Options);

  /// With no program's own options, but with those that find binaries.
  std::string command(const std::string &Program, const FilterSettings &Filters,
                      const Query &Selection) const;

private:
  struct Source {
    TimeMeasure Measure;
    std::shared_ptr<Session> Opened;
    std::optional<Query> Loaded;
  };

  llvm::Expected<std::unique_ptr<Session>> open(TimeMeasure Measure) const;

  BrowseSettings Settings;
  Runtime Run;
  /// For each path, what tells its file from a later one.
  std::vector<std::string> Stamps;
  std::vector<Source> Sources;
  std::shared_ptr<const ShownReport> LastReport;
  std::string LastCommand;
};

} // namespace llperf
