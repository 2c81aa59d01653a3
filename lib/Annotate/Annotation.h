// A function's instructions and source lines, each with what was spent there.
#pragma once

#include "Annotate/Listing.h"
#include "Annotate/Subjects.h"

namespace llperf {

/// A line of the function, or of one inlined at such a line. Code with no line
/// has one with no file.
struct SourceLine {
  /// Nothing for a line of the function itself.
  SourceLineId Caller;
  StringId Function;
  SourceId File;
  uint32_t Line = 0;
  /// With the code inlined at it, and without.
  Costs Spent, Own;
};

struct Annotation {
  /// Not demangled.
  std::string Name;
  ObjectId Object;
  bool IsInlined = false;
  /// The sum of its instructions, and of its own lines.
  Costs Spent;
  /// The samples in it or under it.
  std::vector<Weight> Inclusive;
  /// Its largest share of an event, in percent.
  double Share = 0;
  std::vector<Listing> Listings;
  /// A line comes after its caller.
  Table<SourceLine> Lines;

  bool hasLines() const {
    return llvm::any_of(Lines,
                        [](const SourceLine &Line) { return Line.File; });
  }
  /// The line of the function itself that Line is, or is inlined at.
  SourceLineId outermost(SourceLineId Line) const {
    while (Lines[Line].Caller)
      Line = Lines[Line].Caller;
    return Line;
  }
};

/// An object that has samples, but no file to find its functions in.
struct MissingFile {
  ObjectId Object;
  /// As Gap's Code and Cause.
  std::string Reason, Cause;
  /// One for each event.
  std::vector<uint64_t> Periods;
  double Share = 0;
};

struct AnnotationOptions {
  NameStyle Names = NameStyle::Short;
  bool IntelSyntax = false;
  /// Leaves out functions with less than this percentage of every event.
  double PercentLimit = 0;
};

struct Annotations {
  std::vector<EventId> Events;
  /// Of each event, as View::whole has them.
  std::vector<Weight> Totals;
  NameStyle Names = NameStyle::Short;
  /// Both hottest first.
  std::vector<Annotation> Functions;
  std::vector<MissingFile> MissingFiles;
};

/// Makes Wanted, which holds a selection, ask for what annotations need: with
/// Calls the stacks, and with Branches those records, where there are any.
llvm::Error askForAnnotation(const FilterSettings &Filters,
                             const Profile &Headers, bool Calls, bool Branches,
                             Query &Wanted);

Annotations annotate(const View &Samples, std::span<const EventId> Events,
                     std::span<const Subject> Subjects,
                     const AnnotationOptions &Options);

/// Those that would be among All's Top hottest functions, if each were one.
std::vector<MissingFile> findMissingFiles(const View &Samples,
                                          const Annotations &All, size_t Top,
                                          double PercentLimit);

} // namespace llperf
