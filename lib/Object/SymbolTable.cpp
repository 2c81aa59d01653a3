#include "Object/SymbolTable.h"

#include "Object/RadixSort.h"

#include <cstring>
#include <tuple>

namespace llperf {
namespace {

auto rank(const SymbolEntry &Entry) {
  // Any number of aliases can share one endless name, so not all of it is read.
  constexpr size_t MostUnderscores = 16, LongestCompared = 1024;
  std::string_view Name(Entry.Name, ::strnlen(Entry.Name, LongestCompared));
  std::string_view Start = Name.substr(0, MostUnderscores);
  size_t Underscores = std::min(Start.find_first_not_of('_'), Start.size());
  return std::tuple(!Name.empty(), Entry.HasOwnSize, Entry.Scope, ~Underscores,
                    Name.size());
}

void putPreferredLast(std::span<SymbolEntry> Aliases) {
  std::reverse(Aliases.begin(), Aliases.end());
  auto Worse = [](const SymbolEntry &A, const SymbolEntry &B) {
    return rank(A) < rank(B);
  };
  // Pairs are common (C++ constructors), and stable_sort allocates.
  if (Aliases.size() > 2)
    std::stable_sort(Aliases.begin(), Aliases.end(), Worse);
  else if (Worse(Aliases[1], Aliases[0]))
    std::swap(Aliases[0], Aliases[1]);
}

/// Gives each unsized symbol its extent, and orders aliases. Beside a function
/// from 0x1000 to 0x1040, a label at 0x1010 covers nothing, and one at 0x1040
/// reaches to the next symbol.
void sizeAndRank(std::span<SymbolEntry> Entries, SymbolTable::Aliases Choice) {
  LinkAddress SizedUpTo;
  for (size_t First = 0, End = 0; First < Entries.size(); First = End) {
    LinkAddress Start = Entries[First].Start;
    for (; End < Entries.size() && Entries[End].Start == Start; ++End) {
      Entries[End].Size = std::min(Entries[End].Size, ~Start.Value);
      if (Entries[End].HasOwnSize)
        SizedUpTo = std::max(SizedUpTo, Start + Entries[End].Size);
    }
    uint64_t Room = End < Entries.size() ? Entries[End].Start - Start : ~0ULL;
    std::span<SymbolEntry> Group = Entries.subspan(First, End - First);
    for (SymbolEntry &Entry : Group)
      if (!Entry.HasOwnSize)
        Entry.Size = Start < SizedUpTo ? 0 : std::min(Entry.Size, Room);
    if (Group.size() > 1 && Choice == SymbolTable::Aliases::Ranked)
      putPreferredLast(Group);
  }
}

std::vector<uint32_t> linkToOuter(std::span<const SymbolEntry> Entries) {
  std::vector<uint32_t> Steps(Entries.size());
  auto EndOf = [&](size_t I) { return Entries[I].Start + Entries[I].Size; };
  std::vector<size_t> Open;
  for (size_t I = 0; I < Entries.size(); ++I) {
    while (!Open.empty() && EndOf(Open.back()) <= EndOf(I))
      Open.pop_back();
    Steps[I] = Open.empty() ? 0 : I - Open.back();
    Open.push_back(I);
  }
  return Steps;
}

} // namespace

const char *SymbolTable::Contents::keep(std::string_view Name) {
  constexpr size_t BlockSize = 32768;
  if (Spare.size() <= Name.size()) {
    auto Block = std::make_shared<std::vector<char>>(BlockSize + Name.size());
    Spare = *Block;
    Owners.push_back(std::move(Block));
  }
  char *Copy = Spare.data();
  Name.copy(Copy, Name.size());
  Spare = Spare.subspan(Name.size() + 1);
  return Copy;
}

SymbolTable::SymbolTable(Contents Source, Aliases Choice)
    : Held(std::move(Source)) {
  radixSort<9>(Held.Entries,
               [](const SymbolEntry &Entry) { return Entry.Start.Value; });
  sizeAndRank(Held.Entries, Choice);
  StepsToOuter = linkToOuter(Held.Entries);
  fillBuckets();
}

void SymbolTable::fillBuckets() {
  std::span<const SymbolEntry> Entries = entries();
  if (Entries.empty())
    return;
  LinkAddress Base = Entries.front().Start;
  uint64_t Spread = Entries.back().Start - Base;
  BucketBits = std::min<unsigned>(std::bit_width(Spread / Entries.size()), 63);
  Buckets.resize((Spread >> BucketBits) + 2);
  for (const SymbolEntry &Entry : Entries)
    ++Buckets[((Entry.Start - Base) >> BucketBits) + 1];
  std::partial_sum(Buckets.begin(), Buckets.end(), Buckets.begin());
}

const SymbolEntry *SymbolTable::firstAfter(LinkAddress Where) const {
  const SymbolEntry *First = entries().data();
  if (entries().empty() || Where < First->Start)
    return First;
  size_t Bucket = std::min<uint64_t>((Where - First->Start) >> BucketBits,
                                     Buckets.size() - 2);
  return std::ranges::upper_bound(First + Buckets[Bucket],
                                  First + Buckets[Bucket + 1], Where, {},
                                  &SymbolEntry::Start);
}

const SymbolEntry *SymbolTable::find(LinkAddress Where) const {
  const SymbolEntry *Entry = firstAfter(Where);
  if (Entry == entries().data())
    return nullptr;
  for (--Entry; Entry && !Entry->contains(Where);)
    Entry = outer(*Entry);
  return Entry;
}

std::span<const SymbolEntry> SymbolTable::startingAt(LinkAddress Where) const {
  const SymbolEntry *End = firstAfter(Where), *First = End;
  while (First != entries().data() && First[-1].Start == Where)
    --First;
  return {First, End};
}

const SymbolEntry *SymbolTable::scanFor(std::string_view Name) const {
  for (const SymbolEntry &Entry : Held.Entries)
    if (Name == Entry.Name)
      return &Entry;
  return nullptr;
}

} // namespace llperf
