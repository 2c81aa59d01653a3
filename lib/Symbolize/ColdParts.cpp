#include "Symbolize/ColdParts.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/iterator_range.h"

namespace llperf {
namespace {

/// Static functions of several files may share a name.
class Namesakes {
public:
  void add(const SymbolEntry &Hot) {
    if (!First)
      First = &Hot;
    AllAlike &= Hot.Start == First->Start;
    if (Hot.Scope != Binding::Local)
      Global = &Hot;
    else if (Hot.Origin != 0)
      ByOrigin.try_emplace(Hot.Origin, &Hot);
  }

  /// Null if it cannot be told.
  const SymbolEntry *hotPartOf(const SymbolEntry &Part) const {
    if (auto Own = ByOrigin.find(Part.Origin); Own != ByOrigin.end())
      return Own->second;
    return AllAlike ? First : Global;
  }

private:
  std::map<uint32_t, const SymbolEntry *> ByOrigin;
  const SymbolEntry *First = nullptr, *Global = nullptr;
  bool AllAlike = true;
};

} // namespace

std::string_view hotName(std::string_view Name) {
  constexpr std::string_view Suffix = ".cold";
  size_t End = Name.find_last_not_of(".0123456789") + 1;
  return Name.substr(0, End).ends_with(Suffix)
             ? Name.substr(0, End - Suffix.size())
             : "";
}

ColdParts::ColdParts(const SymbolTable &Table) {
  llvm::StringMap<Namesakes> Candidates;
  std::vector<const SymbolEntry *> Cold;
  for (const SymbolEntry &Entry : Table.entries())
    if (Entry.IsCode && !hotName(Entry.Name).empty()) {
      Cold.push_back(&Entry);
      Candidates.try_emplace(hotName(Entry.Name));
    }
  if (Cold.empty())
    return;
  for (const SymbolEntry &Entry : Table.entries())
    if (auto Found = Candidates.find(Entry.unversionedName());
        Entry.IsCode && Found != Candidates.end())
      Found->second.add(Entry);
  for (const SymbolEntry *Part : Cold)
    if (const SymbolEntry *Hot =
            Candidates[hotName(Part->Name)].hotPartOf(*Part))
      if (EntryOf.emplace(Part->Start, Hot->Start).second)
        ByEntry.emplace(Hot->Start, Part->Start);
}

std::vector<LinkAddress> ColdParts::partsWith(LinkAddress Start) const {
  if (auto Hot = EntryOf.find(Start); Hot != EntryOf.end())
    Start = Hot->second;
  std::vector<LinkAddress> Starts{Start};
  for (const auto &[Entry, Part] : llvm::make_range(ByEntry.equal_range(Start)))
    if (Part != Start)
      Starts.push_back(Part);
  return Starts;
}

} // namespace llperf
