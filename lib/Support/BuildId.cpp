#include "Support/BuildId.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

std::optional<BuildId> BuildId::fromHex(std::string_view Hex) {
  std::string Bytes;
  if (Hex.empty() || Hex.size() % 2 != 0 || !llvm::tryGetFromHex(Hex, Bytes))
    return std::nullopt;
  return BuildId(Bytes);
}

std::string BuildId::hex() const {
  return llvm::toHex(Bytes, /*LowerCase=*/true);
}

bool BuildId::accepts(const BuildId &Found) const {
  if (Found.empty())
    return false;
  if (Bytes.size() != RecordedSize)
    return Bytes == Found.Bytes;
  std::string AsRecorded = Found.Bytes;
  AsRecorded.resize(RecordedSize, '\0');
  return Bytes == AsRecorded;
}

BuildId BuildId::withoutPadding() const {
  if (Bytes.size() == RecordedSize)
    for (const size_t Size : {8, 16})
      if (Bytes.find_first_not_of('\0', Size) == std::string::npos)
        return BuildId(bytes().substr(0, Size));
  return *this;
}

} // namespace llperf
