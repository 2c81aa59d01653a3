#include "Keys/Sites.h"

#include "Profile/Markers.h"
#include "Support/Interner.h"

namespace llperf {

static std::vector<LinkAddress> findStarts(const Profile &Data) {
  absl::flat_hash_map<std::pair<ObjectId, std::string_view>, LinkAddress>
      Lowest;
  for (const Symbol &Function : Data.Symbols)
    if (Data.Objects[Function.Object].Kind == ObjectKind::Jit) {
      LinkAddress &Known =
          Lowest.try_emplace({Function.Object, Function.Name}, Function.Start)
              .first->second;
      Known = std::min(Known, Function.Start);
    }
  std::vector<LinkAddress> Starts;
  Starts.reserve(Data.Symbols.size());
  for (const Symbol &Function : Data.Symbols)
    Starts.push_back(Data.Objects[Function.Object].Kind == ObjectKind::Jit
                         ? Lowest[{Function.Object, Function.Name}]
                         : Function.Start);
  return Starts;
}

SiteTable::SiteTable(const Profile &Data, bool Inlines)
    : Data(Data), Starts(findStarts(Data)) {
  const size_t Count = Data.Locations.size();
  Sites.reserve(Count + 2);
  for (size_t I = 0; I < Count; ++I) {
    const auto Chain = Data.frames(Data.Locations[I]);
    Sites.add({LocationId(I), false, Chain.empty() ? nullptr : Chain.data()});
  }
  Sites.resize(Count + 2);

  std::vector<SiteId> &Frames = Shown.Sites;
  Frames.reserve(Count);
  Shown.Starts.reserve(Count + 1);
  for (size_t I = 0; I < Count; ++I) {
    const LocationId Where(I);
    const auto Chain = Data.frames(Data.Locations[Where]);
    if (Inlines && Chain.size() > 1) {
      for (size_t Depth = Chain.size(); Depth-- > 0;)
        Frames.push_back(
            Sites.add({Where, Depth + 1 < Chain.size(), &Chain[Depth]}));
    } else {
      Frames.push_back(sampled(Where));
    }
    Shown.Starts.push_back(Frames.size());
  }
  numberFunctions();
}

void SiteTable::hide(std::span<const uint8_t> IsHidden) {
  All = std::exchange(Shown, {});
  for (size_t I = 0; I < Data.Locations.size(); ++I) {
    for (const SiteId Which : All[LocationId(I)])
      if (!IsHidden[Which.Index])
        Shown.Sites.push_back(Which);
    Shown.Starts.push_back(Shown.Sites.size());
    // Where the real function is hidden, an inlined one stands for itself.
    if (const std::span<const SiteId> Kept = Shown[LocationId(I)];
        !Kept.empty())
      Sites[I] = {LocationId(I), Sites[Kept.front()].Inlined,
                  Sites[Kept.back()].Source};
  }
  numberFunctions();
}

void SiteTable::numberFunctions() {
  Functions.clear();
  FunctionOf.clear();
  // The id of a name, whose object it is, and what kind of name.
  using Key = std::pair<uint64_t, uint32_t>;
  absl::flat_hash_map<Key, uint32_t> Known;
  std::optional<Key> Last;
  FunctionOf.reserve(Sites.size());
  for (const Site &At : Sites) {
    const Location &Where = At.Where ? Data.Locations[At.Where] : Location();
    const uint32_t Name =
        At.Inlined ? At.Source->Function.Index : Where.Function.Index;
    const Key Own{uint64_t(Name) << 32 | Where.Object.Index,
                  uint32_t(Where.Mode) << 2 | At.Inlined << 1 | isNamed(Where)};
    // Sites are in address order, so neighbours often share a function.
    const bool Repeats = std::exchange(Last, Own) == Own;
    FunctionOf.push_back(
        Name == NoIndex ? Functions.size()
        : Repeats ? FunctionOf.back()
                  : Known.try_emplace(Own, Functions.size()).first->second);
    if (FunctionOf.back() == Functions.size())
      Functions.emplace_back(&At - Sites.data());
  }
}

std::vector<uint32_t>
SiteTable::map(bool ByAddress,
               llvm::function_ref<uint32_t(SiteId)> Number) const {
  std::vector<uint32_t> Numbers(Sites.size());
  for (size_t I = 0; I < Numbers.size(); ++I) {
    const size_t Like = ByAddress ? I : Functions[FunctionOf[I]].Index;
    Numbers[I] = Like == I ? Number(SiteId(I)) : Numbers[Like];
  }
  return Numbers;
}

std::string_view SiteTable::functionName(SiteId Which) const {
  const Site &At = Sites[Which];
  if (!At.Where)
    return Which == allHidden() ? marker::Hidden : marker::Truncated;
  if (At.Inlined)
    return At.Source->Function ? Data.Strings[At.Source->Function]
                               : std::string_view();
  const SymbolId Function = Data.Locations[At.Where].Function;
  return Function ? Data.Symbols[Function].Name : std::string_view();
}

} // namespace llperf
