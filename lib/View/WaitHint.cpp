#include "View/WaitHint.h"

#include "Support/Numbers.h"

namespace llperf {

std::string hintAtWaits(const Profile &Data) {
  // Starting a program takes this long.
  constexpr uint64_t ShortestRun = 100'000'000;
  if (Data.Inputs.size() != 1 || Data.Inputs[0].Time.Duration < ShortestRun)
    return "";
  // With these, parts of the run or of the machine are not sampled.
  const RecordingInfo &Input = Data.Inputs[0];
  const std::string_view Whole = Input.describe("cmdline");
  const std::string Options =
      std::string(Whole.substr(0, Whole.find(" -- "))) + ' ';
  for (const char *Flag :
       {" --delay", " -D ", " --control", " --overwrite", " --cpu"})
    if (Options.find(Flag) != std::string::npos)
      return "";

  // Clocks sample the same time, but each kind of core has cycles of its own.
  double OfClocks = 0, OfCycles = 0;
  bool IsSampled = false, SkipsKernel = false;
  for (const Event &Counted : Data.Events) {
    if (Counted.Measured != TimeMeasure::None)
      return "";
    if (Counted.SampleInterval == 0)
      continue;
    const double Time = double(Counted.RecordedSamples + Counted.LostSamples) *
                        double(Counted.SampleInterval);
    if (Counted.Name.find("-clock") != std::string::npos)
      OfClocks = std::max(OfClocks, Time);
    else
      OfCycles += Time;
    IsSampled = true;
    SkipsKernel |= Counted.SkipsKernel;
  }
  const double Ran = std::max(OfClocks, OfCycles);
  if (!IsSampled || 2 * Ran >= double(Input.Time.Duration))
    return "";
  return std::string("The program mostly waited") +
         (SkipsKernel ? " or ran in the kernel" : "") + " (" +
         printed("%.2f", Ran / 1e9) + " s sampled in " +
         printed("%.2f", double(Input.Time.Duration) / 1e9) + " s); " +
         (Input.HoldsWaits ? std::string("see where with")
                           : std::string("record with ") + RecordWaits +
                                 (SkipsKernel ? " and --user-callchains" : "") +
                                 ", then run") +
         " `perf-hist --measure=wall`";
}

} // namespace llperf
