#include "Profile/InputWarnings.h"

#include "Support/Counted.h"
#include "Support/Numbers.h"

namespace llperf {

void warnOfInput(const Profile &Data, const std::string &Name,
                 Diagnostics &Diags) {
  uint64_t Readable = 0, Lost = 0;
  for (const Event &Counted : Data.Events) {
    Readable += Counted.RecordedSamples;
    Lost += Counted.LostSamples;
  }
  const std::string Lead = Name + ": ";
  double All = double(Lost);
  for (const RecordingInfo &Input : Data.Inputs) {
    for (const auto &[Label, Why] : Input.Header)
      if (Label == RecordingInfo::DamageLabel)
        Diags.warn((Lead + Why).append("; using the ") +
                   std::to_string(Readable) + " samples that can be read");
    for (const std::string &Problem : Input.Warnings)
      Diags.warn(Lead + Problem);
    for (const auto &[Type, Count] : Input.RecordCounts)
      All += Type == "SAMPLE" ? double(Count) : 0;
  }
  if (Lost != 0)
    Diags.warn(Lead + counted(Lost, "sample") +
               printed(" (%.2f%%)", 100 * double(Lost) / All) +
               (Lost == 1 ? " was" : " were") +
               " lost while recording; record with larger buffers (-m) or at a "
               "lower rate (-F)");
}

} // namespace llperf
