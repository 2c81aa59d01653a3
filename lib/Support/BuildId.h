#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace llperf {

/// A GNU build id, or as much of one as a recording holds. Empty means unknown.
class BuildId {
public:
  /// perf stores no more of an id than this, and may pad a shorter one to it.
  static constexpr size_t RecordedSize = 20;

  BuildId() = default;
  explicit BuildId(std::string_view Bytes) : Bytes(Bytes) {}
  static std::optional<BuildId> fromHex(std::string_view Hex);

  bool empty() const { return Bytes.empty(); }
  std::string_view bytes() const { return Bytes; }
  std::string hex() const;

  /// Whether a file whose id is Found is the one that this id asks for, given
  /// how perf cuts and pads ids. A file without an id never is.
  bool accepts(const BuildId &Found) const;

  /// Cut or padded as by perf, so that all forms of one id are equal.
  BuildId asRecorded() const {
    std::string Stored = Bytes;
    Stored.resize(RecordedSize);
    return BuildId(Stored);
  }

  /// Without the zeros that perf pads an MD5 or an 8-byte id with.
  BuildId withoutPadding() const;

  auto operator<=>(const BuildId &) const = default;
  template <typename H> friend H AbslHashValue(H State, const BuildId &Id) {
    return H::combine(std::move(State), Id.Bytes);
  }

private:
  std::string Bytes;
};

} // namespace llperf
