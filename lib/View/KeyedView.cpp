#include "View/KeyedView.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

KeyedView::KeyedView(const View &Shown, std::span<const KeyPtr> Keys,
                     const KeyContext &Context)
    : Values(Keys.size()) {
  std::vector<absl::flat_hash_map<uint64_t, uint32_t>> Selected(Keys.size());
  ValueList Part(Keys.size(), NoIndex);
  PartOfContext = Shown.mapContexts([&](const ShownContext &Sample) {
    for (size_t K = 0; K < Keys.size(); ++K) {
      if (!Keys[K]->Select)
        continue;
      const auto [Entry, IsNew] =
          Selected[K].try_emplace(Keys[K]->Select(Context, Sample));
      if (IsNew)
        Entry->second = Values[K](Keys[K]->Describe(Context, Entry->first));
      Part[K] = Entry->second;
    }
    return ContextParts(Part);
  });

  std::vector<std::vector<uint32_t>> OfSite(Keys.size());
  for (size_t K = 0; K < Keys.size(); ++K) {
    if (Keys[K]->Select)
      continue;
    IsByAddress |= Keys[K]->isByAddress();
    // Sites are in address order, so neighbours often share a value.
    uint32_t Last = NoIndex;
    OfSite[K] = Shown.sites().map(Keys[K]->isByAddress(), [&](SiteId Which) {
      const KeyValue Value = Keys[K]->Describe(Context, Which.Index);
      const bool Repeats = Last != NoIndex && Values[K][Last] == Value;
      return Last = Repeats ? Last : Values[K](Value);
    });
  }
  PartOfSite = Shown.sites().map(IsByAddress, [&](SiteId Which) {
    for (const auto &[Value, Known] : llvm::zip(Part, OfSite))
      Value = Known.empty() ? NoIndex : Known[Which.Index];
    return CodeParts(Part);
  });
}

} // namespace llperf
