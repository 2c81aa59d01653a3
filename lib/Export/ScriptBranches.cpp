// perf writes a branch as FROM/TO/PREDICTION/IN-TRANSACTION/ABORT/CYCLES/TYPE/
// SPECULATION, such as `0x1015/0x1000/M/-/-/5/CALL/-`. The flags are those of
// struct perf_branch_entry in linux/perf_event.h.
#include "Export/ScriptBranches.h"

#include "Support/Numbers.h"
#include "Support/Text.h"

#include <array>

namespace llperf {

static void appendFlags(std::string &Out, uint64_t Flags) {
  // The last type says to look at the second list.
  static constexpr std::array<const char *, 15> Types = {
      "",         "COND", "UNCOND",  "IND",    "CALL",
      "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
      "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
  static constexpr std::array<const char *, 8> NewTypes = {
      "FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
      "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
  static constexpr std::array<const char *, 4> Speculations = {
      "-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH"};
  const auto Take = [&](unsigned Bits) {
    return std::exchange(Flags, Flags >> Bits) % (1U << Bits);
  };
  const uint64_t Prediction = Take(2), InTransaction = Take(1), Abort = Take(1);
  const uint64_t Cycles = Take(16), Type = Take(4), Speculation = Take(2);
  Out.append({'/', "-MPM"[Prediction], '/', "-X"[InTransaction], '/',
              "-A"[Abort], '/'});
  Out.append(std::to_string(Cycles)).push_back('/');
  Out += Type < Types.size() ? Types[Type] : NewTypes[Take(3)];
  Out.append("/").append(Speculations[Speculation]).push_back(' ');
}

BranchText::BranchText(const Profile &Data, const ScriptOptions &Options,
                       std::span<const std::string> SymbolNames)
    : Data(Data) {
  const bool AsItRan = Options.shows(ScriptField::BrStack);
  const bool ByName = !AsItRan && Options.shows(ScriptField::BrStackSym);
  Opening = ByName ? "" : " ";
  for (const Location &Where : Data.Locations) {
    const MappedObject &Object = Data.Objects[Where.Object];
    std::string &Text = Ends.emplace_back();
    if (!ByName)
      Text = hexText(AsItRan || !Object.hasFileOffsets() ? Where.RanAt.Value
                                                         : Where.Position);
    else if (Where.Function)
      Text = SymbolNames[Where.Function.Index] + "+" +
             hexText(Where.Address - Data.Symbols[Where.Function].Start);
    else
      Text = "[unknown]";
    if (Options.shows(ScriptField::Dso))
      Text.append(" (").append(terminalSafe(Object.Path)).append(")");
  }
}

void BranchText::append(std::string &Out, const ListedSample &Sample) const {
  const auto SourceOf = [&](const ListedSample &Listed) {
    return Data.context(Data.Samples[Listed.Row]).BranchFrom;
  };
  const ListedSample *First = &Sample;
  while (First != Data.Listing.data() && SourceOf(First[-1]) &&
         First[-1].Number == Sample.Number)
    --First;
  for (const ListedSample &Branch : std::span(First, &Sample)) {
    Out.append(Opening).append(Ends[SourceOf(Branch).Index]).push_back('/');
    Out += Ends[Data.Samples[Branch.Row].Where.Index];
    appendFlags(Out, Branch.Period);
  }
}

} // namespace llperf
