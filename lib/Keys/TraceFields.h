// Tracepoints' fields as users name them.
#ifndef LLPERF_KEYS_TRACEFIELDS_H
#define LLPERF_KEYS_TRACEFIELDS_H

#include "Profile/Profile.h"

#include <span>
#include <string>
#include <vector>

namespace llperf {

/// A field, with the events that are meant.
struct FieldChoice {
  /// As a column is headed.
  std::string Title;
  std::string Name;
  /// Their names. Each has the field.
  std::vector<std::string> Events;
  /// In all of them.
  bool IsNumber = true;
};

/// Word is `FIELD` or `EVENT.FIELD`; `*` and `trace_fields` stand for all the
/// fields that events print. Empty if none of Events has such a field.
std::vector<FieldChoice> findTraceFields(std::string_view Word,
                                         const Profile &Data,
                                         std::span<const EventId> Events);

/// The names of the fields of Events, each once and after a space.
std::string listTraceFields(const Profile &Data,
                            std::span<const EventId> Events);

} // namespace llperf

#endif
