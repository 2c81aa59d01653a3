#include "View/RecordedKeys.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <map>

using llvm::StringRef;

namespace llperf {
namespace {

/// Keys that perf has and we do not.
constexpr StringRef MissingKeys =
    "abort addr addr_from addr_to cgroup_id code_page_size cycles "
    "data_page_size dso_size in_tx ins_lat ipc_lbr ipc_null local_ins_lat "
    "local_p_stage_cyc local_retire_lat p_stage_cyc phys_daddr retire_lat simd "
    "socket symbol_iaddr symbol_size transaction type typecln typeoff weight1 "
    "weight2 weight3";

bool isMissingKey(StringRef Word) {
  return llvm::is_contained(llvm::split(MissingKeys, ' '), Word.lower());
}

/// A field, with the events that are meant.
struct FieldChoice {
  /// As a column is headed.
  std::string Title;
  std::string Name;
  /// Their names. Each has the field.
  std::vector<std::string> Events;
  /// In all of them.
  bool IsNumber = true;
};

/// As in perf: its number after `%`, its whole name, or else part of its name.
std::vector<EventId> eventsCalled(StringRef Wanted, const Profile &Data,
                                  std::span<const EventId> Events) {
  if (Wanted.empty())
    return {Events.begin(), Events.end()};
  std::vector<EventId> Whole, Part;
  for (const EventId Which : Events) {
    const StringRef Name = Data.Events[Which].Name;
    if (Wanted == Name || Wanted == Name.split(':').second ||
        Wanted == "%" + std::to_string(Which.Index + 1))
      Whole.push_back(Which);
    else if (Name.contains(Wanted))
      Part.push_back(Which);
  }
  return Whole.empty() ? Part : Whole;
}

/// Word is `FIELD` or `EVENT.FIELD`; `*` and `trace_fields` stand for all the
/// fields that events print. Empty if none of Events has such a field.
std::vector<FieldChoice> findTraceFields(std::string_view Word,
                                         const Profile &Data,
                                         std::span<const EventId> Events) {
  const size_t NameStart = Word.rfind('.') + 1;
  const std::string Prefix(Word.substr(0, NameStart));
  const std::string_view Name = Word.substr(NameStart);
  const bool WantsAll = Name == "*" || Name == "trace_fields";
  std::vector<FieldChoice> Choices;
  for (const EventId Which :
       eventsCalled(StringRef(Prefix).rtrim('.'), Data, Events))
    for (const EventField &Field : Data.Events[Which].Fields) {
      if (WantsAll ? !isOwnField(Field.Name) : Field.Name != Name)
        continue;
      auto Choice = std::ranges::find(Choices, Field.Name, &FieldChoice::Name);
      if (Choice == Choices.end())
        Choice = Choices.insert(Choice, {Prefix + Field.Name, Field.Name});
      Choice->Events.push_back(Data.Events[Which].Name);
      Choice->IsNumber &= Field.IsNumber;
    }
  return Choices;
}

KeyPtr fieldKey(FieldChoice Choice, const char *Suffix, bool Raw) {
  const std::string Title = Choice.Title + Suffix;
  auto Key = std::make_shared<SortKey>(SortKey{.Name = Title,
                                               .Heading = Title,
                                               .Depth = Detail::Objects,
                                               .Needs = Recorded::Payloads});
  Key->Payloads.Fields = {Choice.Name};
  Key->IsNumber = Choice.IsNumber;
  Key->Events = Choice.Events;
  Key->Describe = [Raw, IsNumber = Choice.IsNumber](
                      const KeyContext &Context, uint64_t Index) -> KeyValue {
    if (!FieldValueId(Index))
      return {.Form = ValueForm::Absent};
    const FieldValue &Value = Context.Data.FieldValues[Index];
    const std::string &Text =
        Raw && !Value.Raw.empty() ? Value.Raw : Value.Text;
    if (IsNumber && Text == std::to_string(Value.Number))
      return {.Number = Value.Number, .Form = ValueForm::Integer};
    // A profile does not say which fields are signed, but their texts do.
    return {.Number = Value.Number,
            .Name = Text,
            .IsUnsigned = Value.Number < 0 && !Value.Text.starts_with('-') &&
                          !Value.Raw.starts_with('-')};
  };
  const bool IsOfAnyEvent = Choice.Title == Choice.Name;
  Key->Select = [IsOfAnyEvent, Choice = std::move(Choice)](
                    const KeyContext &Context, const ShownContext &Sample) {
    const Profile &Data = Context.Data;
    return (IsOfAnyEvent || llvm::is_contained(Choice.Events,
                                               Data.Events[Sample.Event].Name)
                ? Data.field(Sample.Payload, Choice.Name)
                : FieldValueId())
        .Index;
  };
  return Key;
}

std::string listKeys(const Profile &Data, std::span<const EventId> Events) {
  std::string List = "; its keys are";
  for (const KeyPtr &Key : sortKeys())
    if (anyHolds(Data, Events, Key->Needs))
      List += " " + Key->Name;
  std::string Fields;
  llvm::StringSet<> Seen;
  for (const bool Own : {true, false})
    for (const EventId Which : Events)
      for (const EventField &Field : Data.Events[Which].Fields)
        if (isOwnField(Field.Name) == Own && Seen.insert(Field.Name).second)
          Fields += " " + Field.Name;
  return Fields.empty() ? List : List + ", and the fields" + Fields;
}

/// Null unless Word looks like a slip of the hand.
const SortKey *mistypedKey(StringRef Word) {
  for (unsigned Edits = 1; Edits <= std::min<size_t>(Word.size() / 3, 2);
       ++Edits)
    for (const KeyPtr &Key : sortKeys())
      if (Word.edit_distance_insensitive(Key->Name, true, Edits) <= Edits)
        return &*Key;
  return nullptr;
}

llvm::Error unknownKey(const std::string &Word, const Profile &Data,
                       std::span<const EventId> Events) {
  std::string Message = inputNames(Data) + ": unknown key '" + Word + "'";
  if (isMissingKey(Word))
    Message = inputNames(Data) + ": perf's key '" + Word + "' is not supported";
  else if (const SortKey *Meant = mistypedKey(Word))
    Message += " (did you mean '" + Meant->Name + "'?)";
  else if (!anyHolds(Data, Events, Recorded::Payloads))
    Message +=
        ", and no tracepoint fields; " + explainLack(Data, Recorded::Payloads);
  return makeError(Message + listKeys(Data, Events));
}

} // namespace

llvm::Expected<ReportOptions> withTraceKeys(ReportOptions Options,
                                            const Profile &Data,
                                            std::span<const EventId> Events) {
  // A field that both lists name is one column.
  std::map<std::string, KeyPtr> Made;
  for (FieldList *List : {&Options.Sort, &Options.Fields})
    for (const Field &Column : std::exchange(List->Fields, {})) {
      StringRef Word = Column.Word;
      const bool Raw = Word.consume_back("/raw");
      const std::vector<FieldChoice> Choices =
          findTraceFields(Word, Data, Events);
      for (const FieldChoice &Choice : Choices) {
        const KeyPtr Key =
            fieldKey(Choice, Raw ? "/raw" : "", Raw || Options.RawFields);
        List->Fields.push_back(
            {.Key = Made.try_emplace(Key->Name, Key).first->second});
      }
      if (!Choices.empty())
        continue;
      if ((!Column.Key && !Column.Amount) || isMissingKey(Word))
        return unknownKey(Column.Word, Data, Events);
      List->Fields.push_back({Column.Key, Column.Amount});
    }
  return Options;
}

llvm::Expected<KeyPtr> findSampleKey(const std::string &Word,
                                     const std::string &Option,
                                     const Profile &Data,
                                     std::span<const EventId> Events) {
  // A field comes first, since the keys that it could hide have other options.
  const std::vector<FieldChoice> Fields = findTraceFields(Word, Data, Events);
  if (Fields.size() == 1)
    return fieldKey(Fields.front(), "", /*Raw=*/false);
  const Field Named = findField(Word);
  if (!Named.Word.empty() &&
      !(Named.Key && StringRef(Word).equals_insensitive(Named.Key->Name)))
    return unknownKey(Word, Data, Events);
  if (!Named.Key || (!Named.Key->Accesses.any() && !Named.Key->Payloads.any() &&
                     !Named.Key->Dimension))
    return makeError(Option +
                     " takes a tracepoint's field or a key of data, not '" +
                     Word + "'; --help lists the other filters");
  if (llvm::Error Lack = requireKey(*Named.Key, Data, Events))
    return Lack;
  return Named.Key;
}

llvm::Error findTestKeys(std::span<KeyTest> Tests, const Profile &Data,
                         std::span<const EventId> Events) {
  for (KeyTest &Test : Tests)
    if (llvm::Error Lack = findSampleKey(Test.Word, "--where", Data, Events)
                               .moveInto(Test.Key))
      return Lack;
  return llvm::Error::success();
}

bool countOnlyHolders(std::span<const KeyPtr> Keys, const Profile &Data,
                      std::span<const EventId> Events, Query &Wanted) {
  std::vector<std::string> Holders;
  for (const EventId Which : Events) {
    const Event &Counted = Data.Events[Which];
    if (Wanted.countsEvent(Counted.Name) &&
        llvm::all_of(Keys,
                     [&](const KeyPtr &Key) { return Key->isHeldBy(Counted); }))
      Holders.push_back(Counted.Name);
  }
  if (Holders.empty())
    return false;
  Wanted.Events = std::move(Holders);
  return true;
}

llvm::Error requireKey(const SortKey &Key, const Profile &Data,
                       std::span<const EventId> Events) {
  if (anyHolds(Data, Events, Key.Needs))
    return llvm::Error::success();
  return makeError(describeLack(Data, Key.Needs, "the key " + Key.Name) +
                   listKeys(Data, Events));
}

} // namespace llperf
