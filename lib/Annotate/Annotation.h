// A function's instructions and source lines, each with what was spent there.
#ifndef LLPERF_ANNOTATE_ANNOTATION_H
#define LLPERF_ANNOTATE_ANNOTATION_H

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
  std::vector<Listing> Listings;
  /// A line comes after its caller.
  Table<SourceLine> Lines;

  /// The line of the function itself that Line is, or is inlined at.
  SourceLineId outermost(SourceLineId Line) const {
    while (Lines[Line].Caller)
      Line = Lines[Line].Caller;
    return Line;
  }
};

struct AnnotationOptions {
  NameStyle Names = NameStyle::Short;
  bool IntelSyntax = false;
  /// Leaves out functions with less than this percentage of every event.
  double PercentLimit = 0;
};

struct Annotations {
  std::vector<EventId> Events;
  /// Of each event, before any filter.
  std::vector<Weight> Totals;
  NameStyle Names = NameStyle::Short;
  /// Hottest first.
  std::vector<Annotation> Functions;
};

Annotations annotate(const Filter &Samples, std::span<const EventId> Events,
                     std::span<const Subject> Subjects,
                     const AnnotationOptions &Options);

} // namespace llperf

#endif
