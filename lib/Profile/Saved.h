// The saved profile: JSON Lines that hold all that the tools need.
#pragma once

#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Profile/ZstdText.h"
#include "Support/Diagnostics.h"
#include "Support/Error.h"

namespace llperf {

/// Data comes from a ProfileMerger, which leaves no unused rows. The same
/// content gives the same text.
std::string savedProfileText(const Profile &Data, bool WithSourceText);

/// One row as a JSON object with the members of its line, for other formats to
/// carry. T is Event or MappedObject.
template <typename T> std::string savedMembers(T Row);
/// Nothing if the text is not such an object.
template <typename T> std::optional<T> fromSavedMembers(std::string_view Text);

class SavedProfileReader {
public:
  static bool recognizes(std::span<const uint8_t> Start);

  /// Reads as far as the events. Start is the first few bytes, which Bytes
  /// gives again.
  static llvm::Expected<std::unique_ptr<SavedProfileReader>>
  open(std::string Name, std::span<const uint8_t> Start, ByteSource Bytes);
  virtual ~SavedProfileReader() = default;

  /// Inputs and Events, until next is called.
  virtual const Profile &header() const = 0;

  /// The profile, then any that were appended to its file, then nothing. It has
  /// the samples that Wanted selects. Rows that Wanted has no use for may be
  /// blank, so it is only fit for a ProfileMerger with the same query.
  virtual llvm::Expected<std::optional<Profile>> next(const Query &Wanted,
                                                      Diagnostics &Diags) = 0;
};

} // namespace llperf
