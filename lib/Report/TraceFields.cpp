#include "Report/TraceFields.h"

#include "Report/Events.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using llvm::StringRef;

namespace llperf {
namespace {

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

std::optional<int64_t> numberIn(StringRef Text) {
  // A leading zero must not make it octal.
  const unsigned Radix = Text.ltrim('-').starts_with_insensitive("0x") ? 0 : 10;
  if (int64_t Signed = 0; !Text.getAsInteger(Radix, Signed))
    return Signed;
  if (uint64_t Large = 0; !Text.getAsInteger(Radix, Large))
    return static_cast<int64_t>(Large);
  return std::nullopt;
}

} // namespace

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
      if (WantsAll ? isCommonField(Field.Name) : Field.Name != Name)
        continue;
      auto Choice = llvm::find_if(Choices, [&](const FieldChoice &Known) {
        return Known.Name == Field.Name;
      });
      if (Choice == Choices.end())
        Choice = Choices.insert(Choice, {Prefix + Field.Name, Field.Name});
      Choice->Events.push_back(Data.Events[Which].Name);
      Choice->IsNumber &= Field.IsNumber;
    }
  return Choices;
}

std::string listTraceFields(const Profile &Data,
                            std::span<const EventId> Events) {
  std::string List;
  llvm::StringSet<> Seen;
  for (const bool Common : {false, true})
    for (const EventId Which : Events)
      for (const EventField &Field : Data.Events[Which].Fields)
        if (isCommonField(Field.Name) == Common &&
            Seen.insert(Field.Name).second)
          List.append(" ").append(Field.Name);
  return List;
}

llvm::Expected<FieldChoice> findTraceField(std::string_view Word,
                                           const std::string &Option,
                                           const Profile &Data,
                                           std::span<const EventId> Events) {
  if (llvm::Error Lack = require(Data, Events, Recorded::Payloads, Option))
    return Lack;
  std::vector<FieldChoice> Found = findTraceFields(Word, Data, Events);
  if (Found.size() != 1)
    return makeError(inputNames(Data) + ": " + Option +
                     ": no field is called '" + std::string(Word) +
                     "'; the fields are" + listTraceFields(Data, Events));
  return std::move(Found.front());
}

llvm::Expected<FieldTest> FieldTest::parse(std::string_view Text) {
  const size_t At = Text.find_first_of("=!<>");
  const StringRef Field = StringRef(Text).substr(0, At).trim();
  for (const StringRef Relation : {"==", "!=", "<=", ">=", "=", "<", ">"}) {
    StringRef Rest = StringRef(Text).substr(At);
    if (Field.empty() || !Rest.consume_front(Relation))
      continue;
    FieldTest Test{Field.str(), Relation == "==" ? "=" : Relation.str(),
                   Rest.trim().str()};
    if (Test.comparesOrder() && !numberIn(Test.Value))
      return makeError("'" + Test.Value + "' is not a whole number");
    return Test;
  }
  return makeError("'" + StringRef(Text) +
                   "' is not FIELD=VALUE, or the like with != < <= > or >=");
}

bool FieldTest::accepts(const FieldValue &Found, bool IsNumber) const {
  const bool AreNumbers = IsNumber && numberIn(Value);
  const int64_t Number = numberIn(Value).value_or(0);
  if (Found.Text == Value || (AreNumbers && Found.Number == Number))
    return Relation != "!=" && Relation.ends_with('=');
  return Relation == "!=" || Relation[0] == (Found.Number < Number ? '<' : '>');
}

} // namespace llperf
