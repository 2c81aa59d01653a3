#include "Requests/MarkupContext.h"

namespace llperf::requests {

std::optional<uint64_t> parseMarkupAddress(llvm::StringRef Field) {
  uint64_t Value = 0;
  if ((!Field.empty() && Field.ltrim('0').empty()) ||
      (Field.consume_front("0x") && !Field.getAsInteger(16, Value)))
    return Value;
  return std::nullopt;
}

static bool isMode(llvm::StringRef Field) {
  llvm::StringRef Rest = Field;
  for (const char *Letter : {"r", "w", "x"})
    Rest.consume_front_insensitive(Letter);
  return !Field.empty() && Rest.empty();
}

llvm::Expected<const MarkupContext::Module &>
MarkupContext::addModule(Fields Given) {
  Module Added;
  if (Given.size() >= 4)
    Added.Id = BuildId::fromHex(Given[3]).value_or(BuildId());
  if (Added.Id.empty() || Given[0].getAsInteger(0, Added.Number) ||
      Given[2] != "elf")
    return makeError("expected module:NUMBER:NAME:elf:BUILD-ID");
  Added.Name = Given[1];
  const auto [Place, IsNew] = Modules.try_emplace(Added.Number, Added);
  if (!IsNew)
    return makeError("an earlier module has that number, and there was no "
                     "{{{reset}}} between them");
  return Place->second;
}

llvm::Expected<const MarkupContext::Mapping &>
MarkupContext::addMapping(Fields Given) {
  uint64_t Size = 0, Number = 0;
  const bool HasFields = Given.size() >= 6;
  const auto Start = HasFields ? parseMarkupAddress(Given[0]) : std::nullopt;
  const auto Linked = HasFields ? parseMarkupAddress(Given[5]) : std::nullopt;
  if (!Start || !Linked || Given[1].getAsInteger(0, Size) ||
      Given[2] != "load" || Given[3].getAsInteger(0, Number) ||
      !isMode(Given[4]))
    return makeError("expected mmap:START:SIZE:load:MODULE:rwx:ADDRESS");
  const auto Owner = Modules.find(Number);
  if (Owner == Modules.end())
    return makeError("no module has that number");
  const RuntimeAddress Where(*Start);
  const auto Above = Mappings.lower_bound(Where);
  if (find(Where) || (Above != Mappings.end() &&
                      Above->first - Where < std::max<uint64_t>(Size, 1)))
    return makeError("it overlaps an earlier mapping");
  return Mappings[Where] = {Where, Size, &Owner->second, Given[4].lower(),
                            LinkAddress(*Linked)};
}

const MarkupContext::Mapping *MarkupContext::find(RuntimeAddress Where) const {
  const auto Above = Mappings.upper_bound(Where);
  if (Above == Mappings.begin())
    return nullptr;
  const Mapping &Below = std::prev(Above)->second;
  return Where - Below.Start < Below.Size ? &Below : nullptr;
}

} // namespace llperf::requests
