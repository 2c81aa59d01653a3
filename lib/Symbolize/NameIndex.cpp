#include "Symbolize/NameIndex.h"

#include "Support/Demangle.h"
#include "Support/Spellings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <algorithm>
#include <functional>

namespace llperf {
namespace {

size_t hashOf(std::string_view Key) {
  return std::hash<std::string_view>()(Key);
}

/// One symbol is often in several tables. This keeps its preferred, later,
/// entry.
std::vector<const SymbolEntry *>
distinctByAddress(std::vector<const SymbolEntry *> Found) {
  std::sort(Found.begin(), Found.end(),
            [](const SymbolEntry *A, const SymbolEntry *B) {
              return std::tuple(A->Start, A->unversionedName(), B) <
                     std::tuple(B->Start, B->unversionedName(), A);
            });
  Found.erase(std::unique(Found.begin(), Found.end(),
                          [](const SymbolEntry *A, const SymbolEntry *B) {
                            return A->Start == B->Start &&
                                   A->unversionedName() == B->unversionedName();
                          }),
              Found.end());
  return Found;
}

bool mayHaveParameters(std::string_view Name) {
  return Name.find_first_of("( ") != std::string_view::npos;
}

} // namespace

NameIndex::NameIndex(const SymbolTable &Table) : Table(Table) {
  for (const SymbolEntry &Symbol : Table.entries()) {
    auto Add = [&](std::string_view Key) {
      Rows.push_back({hashOf(Key), Key, &Symbol});
    };
    std::string_view Plain = Symbol.unversionedName();
    if (Plain.empty())
      continue;
    Add(Plain);
    if (Plain != Symbol.Name)
      Add(Symbol.Name);
    if (looksMangled(Plain))
      Add(Demangled.emplace_back(demangle(Plain, NameStyle::Short)));
  }
  std::sort(Rows.begin(), Rows.end(),
            [](const Row &A, const Row &B) { return A.Hash < B.Hash; });
}

const std::vector<NameIndex::FullName> &NameIndex::fullNames() {
  if (FullNames.empty()) {
    for (const SymbolEntry &Symbol : Table.entries())
      FullNames.emplace_back(
          withoutSpaces(demangle(Symbol.unversionedName(), NameStyle::Full)),
          &Symbol);
    std::sort(FullNames.begin(), FullNames.end());
  }
  return FullNames;
}

std::vector<const SymbolEntry *> NameIndex::named(std::string_view Name) {
  std::vector<const SymbolEntry *> Found;
  size_t Hash = hashOf(Name);
  for (auto It = llvm::partition_point(
           Rows, [&](const Row &R) { return R.Hash < Hash; });
       It != Rows.end() && It->Hash == Hash; ++It)
    if (It->Key == Name)
      Found.push_back(It->Symbol);

  if (Found.empty() && mayHaveParameters(Name)) {
    std::string Wanted = withoutSpaces(std::string(Name));
    // A clone's name goes on after the parameters.
    for (auto It = llvm::lower_bound(fullNames(), FullName(Wanted, nullptr));
         It != FullNames.end() && It->first.starts_with(Wanted); ++It)
      if (llvm::is_contained(spellings(It->second->Name), Wanted))
        Found.push_back(It->second);
  }
  return distinctByAddress(std::move(Found));
}

std::vector<const SymbolEntry *> NameIndex::matching(std::string_view Pattern) {
  // `operator*` and Go's `main.(*T).f` look like globs, so a name is taken for
  // one only when nothing has it.
  std::vector<const SymbolEntry *> Found = named(Pattern);
  if (!Found.empty() || Pattern.find_first_of("*?[") == std::string_view::npos)
    return Found;
  auto AddMatches = [&](std::string_view Text, const auto &Names, auto Split) {
    if (auto Glob = llvm::expectedToOptional(llvm::GlobPattern::create(Text)))
      for (const auto &Entry : Names)
        if (auto [Name, Symbol] = Split(Entry); Glob->match(Name))
          Found.push_back(Symbol);
  };
  AddMatches(Pattern, Rows,
             [](const Row &R) { return std::pair(R.Key, R.Symbol); });
  if (mayHaveParameters(Pattern))
    AddMatches(withoutSpaces(std::string(Pattern)), fullNames(),
               [](const FullName &N) {
                 return std::pair(std::string_view(N.first), N.second);
               });
  return distinctByAddress(std::move(Found));
}

} // namespace llperf
