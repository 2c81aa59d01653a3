#include "Support/Spellings.h"

#include "Support/Demangle.h"

#include <algorithm>

namespace llperf {

std::string withoutSpaces(std::string Name) {
  std::erase(Name, ' ');
  return Name;
}

std::vector<std::string> spellings(std::string_view Symbol) {
  std::vector<std::string> All;
  auto Add = [&](std::string_view Name, NameStyle Style) {
    std::string Spelt = withoutSpaces(demangle(Name, Style));
    if (std::find(All.begin(), All.end(), Spelt) == All.end())
      All.push_back(std::move(Spelt));
  };
  auto AddEachStyle = [&](std::string_view Name) {
    for (auto Style : {NameStyle::Mangled, NameStyle::Short, NameStyle::Full})
      Add(Name, Style);
  };
  AddEachStyle(Symbol);
  // A stub is another function than its target.
  if (Symbol.ends_with("@plt"))
    return All;
  if (size_t Version = Symbol.find('@'); Version != std::string_view::npos)
    AddEachStyle(Symbol = Symbol.substr(0, Version));
  if (size_t Ending = Symbol.find('.');
      Ending != std::string_view::npos && looksMangled(Symbol))
    Add(Symbol.substr(0, Ending), NameStyle::Full);
  return All;
}

} // namespace llperf
