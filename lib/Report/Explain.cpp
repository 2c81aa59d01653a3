#include "Report/Explain.h"

#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <array>

namespace llperf {
namespace {

/// What is known of an object's files, under labels that suit both outputs.
std::array<std::pair<const char *, std::string>, 5>
filesOf(const MappedObject &Object) {
  return {{{"path", Object.Path},
           {"build_id", Object.Id.hex()},
           {"code", Object.Sources.Code},
           {"symbols", Object.Sources.Symbols},
           {"dwarf", Object.Sources.Dwarf}}};
}

/// What is wrong with the files that were used all the same, or with the
/// others.
std::vector<FileFault> faultsOf(const ObjectSources &Sources, bool InUse) {
  std::vector<FileFault> Faults = Sources.Faults;
  std::erase_if(Faults, [&](const FileFault &File) {
    return InUse !=
           (File.Path == Sources.Code || File.Path == Sources.Symbols ||
            File.Path == Sources.Dwarf);
  });
  return Faults;
}

void writeEntry(llvm::raw_ostream &Out, llvm::StringRef Label,
                const std::string &Text) {
  if (!Text.empty())
    Out << "  " << llvm::left_justify(Label, 12) << terminalSafe(Text) << '\n';
}

void writeObject(llvm::raw_ostream &Out, const ObjectGaps &Found,
                 const EventGaps &Event, const MappedObject &Object) {
  const auto Shares = [&](uint64_t Period, uint64_t InStacks) {
    std::string Text = percentText(Period, Event.Total.Period);
    if (InStacks > Period)
      Text +=
          " (in " + percentText(InStacks, Event.Total.Period) + " of stacks)";
    return Text;
  };
  Out << '\n'
      << terminalSafe(Object.Name) << ": "
      << Shares(Found.Period, Found.PeriodInStacks) << '\n';
  for (const auto &[Label, Text] : filesOf(Object))
    writeEntry(Out, Label, Text);
  for (const bool InUse : {false, true})
    for (const FileFault &File : faultsOf(Object.Sources, InUse))
      writeEntry(Out, InUse ? "warning" : "refused",
                 File.Path + ": " + File.Why);
  constexpr std::array Labels{"no name", "no line", "cut stacks"};
  for (const Gap &Missing : Found.Gaps) {
    writeEntry(Out, Labels[static_cast<size_t>(Missing.Kind)],
               Shares(Missing.Period, Missing.PeriodInStacks) + ": " +
                   Missing.Cause);
    writeEntry(Out, "  remedy", Missing.Remedy);
  }
}

/// Writes `"Name": [...]`, each element an object on a line of its own.
template <typename Range, typename F>
void writeJsonList(llvm::raw_ostream &Out, const char *Name, unsigned Depth,
                   const Range &Elements, F WriteMembers) {
  Out << '"' << Name << "\": [";
  const char *Before = "\n";
  for (const auto &Element : Elements) {
    (Out << std::exchange(Before, ",\n")).indent(2 * Depth) << '{';
    WriteMembers(Element);
    Out << '}';
  }
  Out << ']';
}

void writeJsonObject(llvm::raw_ostream &Out, const ObjectGaps &Found,
                     uint64_t Total, const MappedObject &Object) {
  Out << "\"dso\": " << jsonString(Object.Name)
      << ", \"share\": " << unrounded(percent(Found.Period, Total))
      << ", \"share_of_stacks\": "
      << unrounded(percent(Found.PeriodInStacks, Total)) << ", ";
  for (const auto &[Label, Text] : filesOf(Object))
    if (!Text.empty())
      Out << '"' << Label << "\": " << jsonString(Text) << ", ";
  for (const bool InUse : {false, true}) {
    writeJsonList(Out, InUse ? "warnings" : "refused", 3,
                  faultsOf(Object.Sources, InUse), [&](const FileFault &File) {
                    Out << "\"path\": " << jsonString(File.Path)
                        << ", \"why\": " << jsonString(File.Why);
                  });
    Out << ", ";
  }
  writeJsonList(Out, "gaps", 3, Found.Gaps, [&](const Gap &Missing) {
    constexpr std::array Kinds{"name", "line", "stack"};
    Out << "\"missing\": \"" << Kinds[static_cast<size_t>(Missing.Kind)]
        << "\", \"reason\": \"" << Missing.Code
        << "\", \"share\": " << unrounded(percent(Missing.Period, Total));
    if (Missing.Kind == GapKind::Name)
      Out << ", \"share_of_stacks\": "
          << unrounded(percent(Missing.PeriodInStacks, Total));
    Out << ", \"cause\": " << jsonString(Missing.Cause)
        << ", \"remedy\": " << jsonString(Missing.Remedy);
  });
}

} // namespace

void explainAsText(llvm::raw_ostream &Out, std::span<const EventGaps> Events,
                   const Profile &Data) {
  for (const EventGaps &Event : Events) {
    const uint64_t Total = Event.Total.Period;
    Out << (&Event == Events.data() ? "" : "\n") << "# "
        << terminalSafe(Data.Events[Event.Event].Name) << ": "
        << Event.Total.Samples << " samples; by weight, "
        << percentText(Event.Named, Total) << " with a name, "
        << percentText(Event.WithLine, Total) << " with a line";
    if (Event.HasStacks)
      Out << ", " << percentText(Event.WithWholeStack, Total)
          << " with a whole stack";
    Out << '\n';
    for (const ObjectGaps &Found : Event.Objects)
      writeObject(Out, Found, Event, Data.Objects[Found.Object]);
  }
}

void explainAsJson(llvm::raw_ostream &Out, std::span<const EventGaps> Events,
                   const Profile &Data) {
  Out << '{';
  writeJsonList(Out, "events", 1, Events, [&](const EventGaps &Event) {
    const uint64_t Total = Event.Total.Period;
    Out << "\"name\": " << jsonString(Data.Events[Event.Event].Name)
        << ", \"samples\": " << Event.Total.Samples << ", \"period\": " << Total
        << ", \"with_name\": " << unrounded(percent(Event.Named, Total))
        << ", \"with_line\": " << unrounded(percent(Event.WithLine, Total));
    if (Event.HasStacks)
      Out << ", \"with_whole_stack\": "
          << unrounded(percent(Event.WithWholeStack, Total));
    Out << ", ";
    writeJsonList(
        Out, "objects", 2, Event.Objects, [&](const ObjectGaps &Found) {
          writeJsonObject(Out, Found, Total, Data.Objects[Found.Object]);
        });
  });
  Out << "}\n";
}

} // namespace llperf
