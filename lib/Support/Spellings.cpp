#include "Support/Spellings.h"

#include "Support/Demangle.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <cstddef>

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
  // A JVM's method is shown with its parameters.
  if (isMangledForRuntime(Symbol)) {
    const std::string Shown = demangle(Symbol, NameStyle::Short);
    Add(Shown.substr(0, Shown.find('(')), NameStyle::Mangled);
  }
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

bool holdsPart(std::string_view Symbol, std::string_view Shown,
               std::string_view Part) {
  return llvm::StringRef(Shown).contains(Part) || Symbol == Part ||
         (llvm::StringRef(Symbol).contains(Part) &&
          isMangledForRuntime(Symbol));
}

// Ukkonen's algorithm. LLVM's fills in a whole table, which for two names of a
// template's instances can have millions of cells.
unsigned editDistance(std::string_view A, std::string_view B, unsigned Most) {
  const ptrdiff_t SizeA = std::ssize(A), SizeB = std::ssize(B);
  const ptrdiff_t Middle = ptrdiff_t(Most) + 1;
  if (std::abs(SizeB - SizeA) >= Middle)
    return Most + 1;
  // By how far B is ahead of A: how much of A that many edits can get through.
  std::vector<ptrdiff_t> Reach(2 * Middle + 1, PTRDIFF_MIN / 2), Before;
  Reach[Middle] = -1;
  for (ptrdiff_t Edits = 0; Edits < Middle; ++Edits) {
    Before = Reach;
    for (ptrdiff_t Ahead = -std::min(Edits, SizeA);
         Ahead <= std::min(Edits, SizeB); ++Ahead) {
      const ptrdiff_t *Near = &Before[Middle + Ahead];
      ptrdiff_t At = std::min({std::max({Near[-1], Near[0] + 1, Near[1] + 1}),
                               SizeA, SizeB - Ahead});
      while (At < SizeA && At + Ahead < SizeB && A[At] == B[At + Ahead])
        ++At;
      Reach[Middle + Ahead] = At;
    }
    if (Reach[Middle + SizeB - SizeA] == SizeA)
      return Edits;
  }
  return Most + 1;
}

} // namespace llperf
