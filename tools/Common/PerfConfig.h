#pragma once

#include <optional>
#include <string>

namespace llperf {

/// A value of perf's own configuration, such as `buildid.dir`, from the files
/// that perf would read. Name is in lower case.
std::optional<std::string> perfConfigValue(std::string_view Name);

} // namespace llperf
