#include "View/KeyTest.h"

#include "Keys/SortKey.h"
#include "Support/Spellings.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace llperf {
namespace {

bool parseNumber(StringRef Text, int64_t &Number) {
  // A leading zero must not make it octal.
  const unsigned Radix = Text.ltrim('-').starts_with_insensitive("0x") ? 0 : 10;
  uint64_t Large = 0;
  if (Text.getAsInteger(Radix, Large))
    return !Text.getAsInteger(Radix, Number);
  Number = static_cast<int64_t>(Large);
  return true;
}

/// Orders signed and unsigned numbers together.
std::pair<bool, uint64_t> rankOf(int64_t Number, bool IsUnsigned) {
  return {IsUnsigned || Number >= 0, Number};
}

} // namespace

llvm::Expected<KeyTest> KeyTest::parse(std::string_view Text) {
  const size_t At = Text.find_first_of("=!<>");
  const StringRef Word = StringRef(Text).substr(0, At).trim();
  for (const StringRef Relation : {"==", "!=", "<=", ">=", "=", "<", ">"}) {
    StringRef Rest = StringRef(Text).substr(At);
    if (Word.empty() || !Rest.consume_front(Relation))
      continue;
    KeyTest Test{Word.str(), Relation == "==" ? "=" : Relation.str(),
                 Rest.trim().str()};
    if (int64_t Number = 0;
        Test.comparesOrder() && !parseNumber(Test.Value, Number))
      return makeError("'" + Test.Value + "' is not a whole number");
    llvm::SmallVector<StringRef> Entries{Test.Value};
    llvm::append_range(Entries, llvm::split(Test.Value, ','));
    for (const StringRef Entry : Entries) {
      Test.Texts.insert(Entry.trim().str());
      Test.Functions.insert(withoutSpaces(Entry.str()));
      // System calls widen an `int` argument without its sign.
      if (int64_t Number = 0; parseNumber(Entry.trim(), Number))
        Test.Numbers.insert(
            {Number, Number == int32_t(Number) ? uint32_t(Number) : Number});
    }
    return Test;
  }
  return makeError("'" + StringRef(Text) +
                   "' is not FIELD=VALUE, or the like with != < <= > or >=");
}

bool KeyTest::accepts(const KeyValue &Found) const {
  if (Found.Form == ValueForm::Absent)
    return false;
  if (int64_t Bound = 0; comparesOrder() && parseNumber(Value, Bound)) {
    const auto Order = rankOf(Found.Number, Found.IsUnsigned) <=>
                       rankOf(Bound, !Value.starts_with('-'));
    return std::is_eq(Order)
               ? Relation.ends_with('=')
               : Relation.front() == (std::is_lt(Order) ? '<' : '>');
  }
  const FunctionNames Names({Found.Name}, NameStyle::Short, {});
  const std::string Text = formatValue(Found, Names, Decoration::Bare);
  const bool IsListed =
      (Key->IsNumber && Numbers.contains(Found.Number)) ||
      (Found.Form == ValueForm::Task &&
       (Numbers.contains(Found.Number) ||
        Texts.contains(std::string(Found.Name)))) ||
      Texts.contains(StringRef(Text).trim().str()) ||
      Texts.contains(StringRef(terminalSafe(Text)).trim().str()) ||
      (Found.namesFunction() &&
       llvm::any_of(spellings(Found.Name), [&](const std::string &Spelt) {
         return Functions.contains(Spelt);
       }));
  return IsListed == (Relation == "=");
}

} // namespace llperf
