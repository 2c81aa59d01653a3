#include "Report/Explain.h"

#include "Support/JsonWriter.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/Support/Format.h"

namespace llperf {
namespace {

/// What is known of an object's files, under labels that suit both outputs.
std::array<std::pair<const char *, std::string>, 6>
filesOf(const MappedObject &Object) {
  return {{{"path", Object.Path},
           {"build_id", Object.recordedId().hex()},
           {"file_id", Object.IdIsFromFile && !Object.Sources.NameRemedy.empty()
                           ? Object.Id.hex()
                           : ""},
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

void writeJsonObject(JsonWriter &Json, const ObjectGaps &Found, uint64_t Total,
                     const MappedObject &Object) {
  Json.member("dso", Object.Name).member("share", percent(Found.Period, Total));
  Json.member("share_of_stacks", percent(Found.PeriodInStacks, Total));
  for (const auto &[Label, Text] : filesOf(Object))
    if (!Text.empty())
      Json.member(Label, Text);
  const auto WriteFault = [&](const FileFault &File) {
    Json.member("path", File.Path).member("why", File.Why);
  };
  for (const bool InUse : {false, true})
    Json.key(InUse ? "warnings" : "refused")
        .objectLines(6, faultsOf(Object.Sources, InUse), WriteFault);
  Json.key("gaps").objectLines(6, Found.Gaps, [&](const Gap &Missing) {
    constexpr std::array Kinds{"name", "line", "stack"};
    Json.member("missing", Kinds[static_cast<size_t>(Missing.Kind)]);
    Json.member("reason", Missing.Code);
    Json.member("share", percent(Missing.Period, Total));
    if (Missing.Kind == GapKind::Name)
      Json.member("share_of_stacks", percent(Missing.PeriodInStacks, Total));
    Json.member("cause", Missing.Cause).member("remedy", Missing.Remedy);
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
                   const Profile &Data, const Diagnostics &Diags) {
  std::string Text;
  JsonWriter Json(Text, JsonLayout::Spaced);
  Json.beginObject().key("events");
  Json.objectLines(2, Events, [&](const EventGaps &Event) {
    const uint64_t Total = Event.Total.Period;
    Json.member("name", Data.Events[Event.Event].Name);
    Json.member("samples", Event.Total.Samples).member("period", Total);
    Json.member("with_name", percent(Event.Named, Total));
    Json.member("with_line", percent(Event.WithLine, Total));
    if (Event.HasStacks)
      Json.member("with_whole_stack", percent(Event.WithWholeStack, Total));
    Json.key("objects").objectLines(4, Event.Objects, [&](const auto &Found) {
      writeJsonObject(Json, Found, Total, Data.Objects[Found.Object]);
    });
  });
  Diags.writeTo(Json.lineBreak());
  Json.endObject().endLine();
  Out << Text;
}

} // namespace llperf
