#include "Report/RecordingText.h"

#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Format.h"

#include <cinttypes>

namespace llperf {

static void writeFileLine(llvm::raw_ostream &Out, const Profile &Data,
                          const RecordingInfo &Input) {
  if (Data.Inputs.size() > 1)
    Out << "# file : " << terminalSafe(Input.Path) << '\n';
}

void writeHeaders(llvm::raw_ostream &Out, const Profile &Data) {
  for (const RecordingInfo &Input : Data.Inputs) {
    writeFileLine(Out << "# ========\n", Data, Input);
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

void writeStats(llvm::raw_ostream &Out, const Profile &Data, bool SkipsEmpty) {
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
    if (SkipsEmpty && Counted.RecordedSamples == 0 && Counted.LostSamples == 0)
      continue;
    Out << terminalSafe(Counted.Name) << " stats:\n";
    writeCount(Out, "SAMPLE", Counted.RecordedSamples) << '\n';
    if (Counted.LostSamples != 0)
      writeCount(Out, "LOST_SAMPLES", Counted.LostSamples) << '\n';
  }
}

void writeTasks(llvm::raw_ostream &Out, const Profile &Data,
                bool WithMappings) {
  constexpr unsigned CommColumn = 31, DeepestIndent = 200;
  for (const RecordingInfo &Input : Data.Inputs) {
    writeFileLine(Out, Data, Input);
    Out << "#      pid      tid     ppid  comm\n";
    for (const RecordedTask &Task : Input.Tasks) {
      const unsigned Indent = std::min(Task.Depth, DeepestIndent);
      Out << llvm::format("  %8d %8d %8d |", Task.Pid, Task.Tid,
                          Task.ParentTid);
      Out.indent(Indent) << terminalSafe(Task.Comm) << '\n';
      for (const RecordedMapping &Map : Task.Mappings)
        if (WithMappings)
          Out.indent(CommColumn + 1 + Indent)
              << llvm::format("%08" PRIx64 "-%08" PRIx64 " %s %08" PRIx64
                              " %" PRIu64 " ",
                              Map.Start, Map.End, Map.Permissions.c_str(),
                              Map.Offset, Map.Inode)
              << terminalSafe(Map.Path) << '\n';
    }
  }
}

static bool hasCounts(const RecordingInfo &Input) {
  return std::ranges::any_of(Input.Tasks, [](const RecordedTask &Task) {
    return !Task.Counts.empty();
  });
}

bool hasThreadCounts(const Profile &Data) {
  return std::ranges::any_of(Data.Inputs, hasCounts);
}

void writeThreadCounts(llvm::raw_ostream &Out, const Profile &Data) {
  for (const RecordingInfo &Input : Data.Inputs) {
    if (!hasCounts(Input))
      continue;
    std::vector<std::vector<std::string>> Rows{{"PID", "TID"}};
    llvm::append_range(Rows.front(),
                       llvm::map_range(Input.EventNames, terminalSafe));
    for (const RecordedTask &Task : Input.Tasks) {
      if (Task.Counts.empty())
        continue;
      Rows.push_back({std::to_string(Task.Pid), std::to_string(Task.Tid)});
      for (const uint64_t Count : Task.Counts)
        Rows.back().push_back(std::to_string(Count));
    }
    std::vector<size_t> Widths(Rows.front().size());
    for (const std::vector<std::string> &Row : Rows)
      for (const auto &[Width, Cell] : llvm::zip(Widths, Row))
        Width = std::max(Width, Cell.size());
    writeFileLine(Out, Data, Input);
    for (const std::vector<std::string> &Row : Rows) {
      Out << (&Row == Rows.data() ? '#' : ' ');
      for (const auto &[Width, Cell] : llvm::zip(Widths, Row))
        Out << llvm::right_justify(Cell, Width + (&Cell == Row.data() ? 1 : 2));
      Out << '\n';
    }
  }
}

} // namespace llperf
