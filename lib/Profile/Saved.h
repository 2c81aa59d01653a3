// The saved profile: JSON Lines that hold all that the tools need.
#ifndef LLPERF_PROFILE_SAVED_H
#define LLPERF_PROFILE_SAVED_H

#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Profile/ZstdText.h"
#include "Support/Error.h"

#include <memory>
#include <optional>
#include <string>

namespace llperf {

class Diagnostics;

/// Data comes from a ProfileMerger, which leaves no unused rows. The same
/// content gives the same text.
std::string savedProfileText(const Profile &Data, bool WithSourceText);

class SavedProfileReader {
public:
  static bool recognizes(std::span<const uint8_t> Start);

  /// Reads as far as the events. Start is the first few bytes, which Bytes
  /// gives again.
  static llvm::Expected<std::unique_ptr<SavedProfileReader>>
  open(std::string Name, std::span<const uint8_t> Start, ByteSource Bytes);
  ~SavedProfileReader();

  const std::string &name() const;
  /// Inputs and Events, until next is called.
  const Profile &header() const;

  /// The profile, then any that were appended to its file, then nothing. It has
  /// the samples that Wanted selects. Rows that Wanted has no use for may be
  /// blank, so it is only fit for a ProfileMerger with the same query.
  llvm::Expected<std::optional<Profile>> next(const Query &Wanted,
                                              Diagnostics &Diags);

private:
  class Parser;
  explicit SavedProfileReader(std::unique_ptr<Parser> Self);
  std::unique_ptr<Parser> Self;
};

} // namespace llperf

#endif
