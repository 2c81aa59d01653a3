#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace llperf {

class JsonWriter;

struct Diagnostic {
  std::string Text;
  /// Stable, for programs. docs/perf-hist.md lists the kinds.
  const char *Kind = "other";
  /// The percentage of the samples that it affects, if that is known.
  std::optional<double> Share;
};

/// Hands each distinct warning to its owner, once. Safe on any thread, but
/// parallel passes should warn after they join, so that the order is fixed.
class Diagnostics {
public:
  using Handler = std::function<void(const Diagnostic &)>;

  explicit Diagnostics(Handler OnWarning) : OnWarning(std::move(OnWarning)) {}

  void warn(const Diagnostic &Warning);
  void warn(const std::string &Text, const char *Kind = "other",
            std::optional<double> Share = std::nullopt) {
    warn(Diagnostic{Text, Kind, Share});
  }

  /// Those so far, in order.
  std::vector<Diagnostic> all() const;
  /// Adds them to an object, as its member `warnings`.
  void writeTo(JsonWriter &Json) const;

private:
  Handler OnWarning;
  mutable std::mutex Lock;
  std::set<std::string> Seen;
  std::vector<Diagnostic> InOrder;
};

} // namespace llperf
