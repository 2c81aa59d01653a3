// The three formats. Each gives empty text if it has nothing to say.
#pragma once

#include "Feedback/Execution.h"
#include "Support/Runtime.h"

namespace llperf::feedback {

/// Path is what messages call the binary.
llvm::Expected<std::string> sampleProfile(const Execution &Ran,
                                          const std::string &Path,
                                          const Runtime &Run);
std::string boltProfile(const Execution &Ran, const std::string &EventName);
std::string symbolOrder(const Execution &Ran);

/// The formats have a record on each line, and no way to quote a line end.
inline bool fitsInLine(std::string_view Name) {
  return !Name.empty() && std::ranges::none_of(Name, [](unsigned char Byte) {
    return Byte < ' ' || Byte == 0x7f;
  });
}

} // namespace llperf::feedback
