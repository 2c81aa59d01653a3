#include "Symbolize/NameIndex.h"

#include "Support/Demangle.h"
#include "Support/Spellings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <algorithm>
#include <functional>

namespace llperf {
namespace {

constexpr std::hash<std::string_view> HashOf{};

/// One symbol is often in several tables. This keeps its preferred, later,
/// entry.
std::vector<const SymbolEntry *>
distinctByAddress(std::vector<const SymbolEntry *> Found) {
  const auto Key = [](const SymbolEntry *Symbol) {
    return std::pair(Symbol->Start, Symbol->unversionedName());
  };
  std::ranges::sort(Found, [&](const SymbolEntry *A, const SymbolEntry *B) {
    return std::pair(Key(A), B) < std::pair(Key(B), A);
  });
  Found.erase(std::ranges::unique(Found, {}, Key).begin(), Found.end());
  return Found;
}

bool mayHaveParameters(std::string_view Name) {
  return Name.find_first_of("( ") != std::string_view::npos;
}

} // namespace

NameIndex::NameIndex(const SymbolTable &Table) : Table(Table) {
  for (const SymbolEntry &Symbol : Table.entries()) {
    auto Add = [&](std::string_view Key) {
      Rows.push_back({HashOf(Key), Key, &Symbol});
    };
    std::string_view Plain = Symbol.unversionedName();
    if (Plain.empty())
      continue;
    Add(Plain);
    if (Plain != Symbol.Name)
      Add(Symbol.Name);
    if (looksMangled(Plain) || isMangledForRuntime(Plain))
      Add(Demangled.emplace_back(demangle(Plain, NameStyle::Short)));
  }
  std::ranges::sort(Rows, {}, &Row::Hash);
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
  for (const Row &R :
       std::ranges::equal_range(Rows, HashOf(Name), {}, &Row::Hash))
    if (R.Key == Name)
      Found.push_back(R.Symbol);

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
  const auto Compile = [](std::string_view Text) {
    return llvm::expectedToOptional(llvm::GlobPattern::create(Text));
  };
  if (const auto Glob = Compile(Pattern))
    for (const Row &R : Rows)
      if (Glob->match(R.Key))
        Found.push_back(R.Symbol);
  const std::string Spaceless = withoutSpaces(std::string(Pattern));
  if (const auto Glob = Compile(Spaceless); Glob && mayHaveParameters(Pattern))
    for (const auto &[Name, Symbol] : fullNames())
      if (Glob->match(Name))
        Found.push_back(Symbol);
  return distinctByAddress(std::move(Found));
}

} // namespace llperf
