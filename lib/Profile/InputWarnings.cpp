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
  double All = double(Lost);
  for (const RecordingInfo &Input : Data.Inputs) {
    uint64_t Samples = 0;
    for (const auto &[Type, Count] : Input.RecordCounts)
      Samples += Type == "SAMPLE" ? Count : 0;
    All += double(Samples);
    std::string Lead = Name + ": ";
    if (Input.SharesFile) {
      const std::string Host(Input.describe("hostname"));
      Lead += Input.Path + (Host.empty() ? "" : " of " + Host) + ": ";
    }
    for (const auto &[Label, Why] : Input.Header)
      if (Label == RecordingInfo::DamageLabel)
        Diags.warn((Lead + Why).append("; using the ") +
                       std::to_string(Input.SharesFile ? Samples : Readable) +
                       " samples that can be read",
                   "damaged");
    for (const std::string &Problem : Input.Warnings)
      Diags.warn(Lead + Problem, "recording");
  }
  if (Lost != 0)
    Diags.warn(
        Name + ": " + counted(Lost, "sample") +
            printed(" (%.2f%%)", 100 * double(Lost) / All) +
            (Lost == 1 ? " was" : " were") +
            " lost while recording; record with larger buffers (-m) or at a "
            "lower rate (-F)",
        "lost-samples", 100 * double(Lost) / All);
}

} // namespace llperf
