#include "Symbolize/JitMapSymbols.h"

#include "Object/JitCode.h"

namespace llperf {

llvm::Expected<SymbolList> readJitMapSymbols(const std::string &Path) {
  llvm::Expected<JitCode> Code = JitCode::readMap(Path);
  if (!Code)
    return makeError(Path + ": " + llvm::toString(Code.takeError()));
  std::span<const JitFunction> Functions = Code->functions();
  std::vector<dwarf::RangeMap::Range> Loads;
  Loads.reserve(Functions.size());
  for (size_t Index = 0; Index < Functions.size(); ++Index)
    if (const JitFunction &Each = Functions[Index]; Each.Start < Each.end())
      Loads.push_back({Each.Start.Value, Each.end().Value, ~Index});
  const dwarf::RangeMap Newest(std::move(Loads));

  // Each reaches from the first byte that it still holds to the last. Whatever
  // lies between is newer, and is found first for being the inner symbol.
  SymbolTable::Contents Live;
  std::vector<size_t> CountWhenAdded(Functions.size());
  for (const auto &[Low, High, Age] : Newest.parts()) {
    size_t &Count = CountWhenAdded[~Age];
    if (Count == 0) {
      Live.Entries.push_back({.Start = LinkAddress(Low),
                              .Name = Live.keep(Functions[~Age].Name),
                              .MayHaveVersion = false});
      Count = Live.Entries.size();
    }
    SymbolEntry &Entry = Live.Entries[Count - 1];
    Entry.Size = High - Entry.Start.Value;
  }
  return SymbolList{std::make_shared<const SymbolTable>(std::move(Live)), Path,
                    Code->damage()};
}

} // namespace llperf
