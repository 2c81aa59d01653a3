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

} // namespace

NameIndex::NameIndex(const SymbolTable &Table) : Table(Table) {
  for (const SymbolEntry &Symbol : Table.entries()) {
    auto Add = [&](std::string_view Key) {
      Rows.push_back({hashOf(Key), Key, &Symbol});
    };
    std::string_view Plain = Symbol.unversionedName();
    Add(Plain);
    if (Plain != Symbol.Name)
      Add(Symbol.Name);
    if (looksMangled(Plain))
      Add(Demangled.emplace_back(demangle(Plain, NameStyle::Short)));
  }
  std::sort(Rows.begin(), Rows.end(),
            [](const Row &A, const Row &B) { return A.Hash < B.Hash; });
}

void NameIndex::addExact(std::string_view Name,
                         std::vector<const SymbolEntry *> &Found) const {
  size_t Hash = hashOf(Name);
  for (auto It =
           std::partition_point(Rows.begin(), Rows.end(),
                                [&](const Row &R) { return R.Hash < Hash; });
       It != Rows.end() && It->Hash == Hash; ++It)
    if (It->Key == Name)
      Found.push_back(It->Symbol);
}

// `operator*` and Go's `main.(*T).f` look like globs, so a name is taken for
// one only when nothing has it.
void NameIndex::addPatterns(std::string_view Name,
                            std::vector<const SymbolEntry *> &Found) const {
  std::optional<llvm::GlobPattern> Glob;
  if (Name.find_first_of("*?[") != std::string_view::npos)
    Glob = llvm::expectedToOptional(llvm::GlobPattern::create(Name));

  std::vector<const SymbolEntry *> ByGlob;
  if (Name.find_first_of("( ") != std::string_view::npos) {
    std::string Wanted = withoutSpaces(std::string(Name));
    for (const SymbolEntry &Symbol : Table.entries()) {
      std::string Full = demangle(Symbol.unversionedName(), NameStyle::Full);
      if (Glob && Glob->match(Full))
        ByGlob.push_back(&Symbol);
      // A clone's name goes on after the parameters.
      if (withoutSpaces(std::move(Full)).starts_with(Wanted) &&
          llvm::is_contained(spellings(Symbol.Name), Wanted))
        Found.push_back(&Symbol);
    }
  }
  if (!Found.empty() || !Glob)
    return;
  Found = std::move(ByGlob);
  for (const Row &Entry : Rows)
    if (Glob->match(Entry.Key))
      Found.push_back(Entry.Symbol);
}

std::vector<const SymbolEntry *> NameIndex::find(std::string_view Name) const {
  std::vector<const SymbolEntry *> Found;
  addExact(Name, Found);
  if (Found.empty())
    addPatterns(Name, Found);

  // One symbol is often in several tables. Keep its preferred, later, entry.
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

} // namespace llperf
