#include "Report/RecordingText.h"

#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Format.h"

namespace llperf {

void writeHeaders(llvm::raw_ostream &Out, const Profile &Data) {
  for (const RecordingInfo &Input : Data.Inputs) {
    Out << "# ========\n";
    if (Data.Inputs.size() > 1)
      Out << "# file : " << terminalSafe(Input.Path) << '\n';
    for (const auto &[Label, Value] : Input.Header)
      Out << "# " << terminalSafe(Label) << " : " << terminalSafe(Value)
          << '\n';
    Out << "# ========\n#\n";
  }
}

static llvm::raw_ostream &writeCount(llvm::raw_ostream &Out,
                                     llvm::StringRef Type, uint64_t Count) {
  return Out << llvm::right_justify(Type, 20)
             << " events: " << llvm::right_justify(std::to_string(Count), 10);
}

void writeStats(llvm::raw_ostream &Out, const Profile &Data) {
  llvm::MapVector<llvm::StringRef, uint64_t> Counts;
  uint64_t Total = 0;
  for (const RecordingInfo &Input : Data.Inputs)
    for (const auto &[Type, Count] : Input.RecordCounts) {
      Counts[Type] += Count;
      Total += Count;
    }

  Out << "Aggregated stats:\n";
  writeCount(Out, "TOTAL", Total) << '\n';
  for (const auto &[Type, Count] : Counts)
    writeCount(Out, Type, Count)
        << printed("  (%4.1f%%)\n", percent(Count, Total));
  for (const Event &Counted : Data.Events) {
    if (Counted.RecordedSamples == 0 && Counted.LostSamples == 0)
      continue;
    Out << terminalSafe(Counted.Name) << " stats:\n";
    writeCount(Out, "SAMPLE", Counted.RecordedSamples) << '\n';
    if (Counted.LostSamples != 0)
      writeCount(Out, "LOST_SAMPLES", Counted.LostSamples) << '\n';
  }
}

} // namespace llperf
