#include "Keys/TraceFields.h"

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
      if (WantsAll ? !isOwnField(Field.Name) : Field.Name != Name)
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
  for (const bool Own : {true, false})
    for (const EventId Which : Events)
      for (const EventField &Field : Data.Events[Which].Fields)
        if (isOwnField(Field.Name) == Own && Seen.insert(Field.Name).second)
          List.append(" ").append(Field.Name);
  return List;
}

} // namespace llperf
