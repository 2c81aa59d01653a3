#include "View/GraphNames.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

std::vector<std::string> namesForGraph(const View &Samples,
                                       std::span<const EventId> Events) {
  const SiteTable &Sites = Samples.sites();
  std::vector<std::string> Names, Plain;
  for (const SiteId Function : Sites.functions()) {
    const std::string_view Raw = Sites.functionName(Function);
    Names.push_back(Samples.shownName(Function));
    Plain.push_back(hasRustHash(Raw) && Samples.nameStyle() == NameStyle::Short
                        ? demangle(Raw, NameStyle::Short)
                        : Names.back());
  }
  if (Plain == Names)
    return Names;

  Interner<std::string_view> Looks;
  std::vector<uint32_t> LookOf;
  LookOf.reserve(Plain.size());
  for (const std::string &Text : Plain)
    LookOf.push_back(Looks(Text));
  const Grouping How{
      Samples.groupByEvent(Events),
      Sites.map(/*ByAddress=*/false,
                [&](SiteId Which) { return Sites.functionOf(Which); }),
      Grouping::Frames::All};
  // Each box of the graph is known by its parent and its full name. Siblings
  // that would share a plain name keep their full ones.
  Interner<std::string_view> FullNames;
  std::vector<uint32_t> FullNameOf;
  FullNameOf.reserve(Names.size());
  for (const std::string &Text : Names)
    FullNameOf.push_back(FullNames(Text));
  PairInterner Boxes, PlainBoxes;
  std::vector<uint8_t> IsAmbiguous(Looks.size());
  const TraceSet Stacks = Samples.trace(How);
  for (const Trace &Next : Stacks.Traces)
    for (uint32_t Box = NoIndex; const ClassId Function : Next.Path) {
      const uint32_t Parent = Box, Look = LookOf[Function.Index];
      const size_t Known = Boxes.size(), KnownPlain = PlainBoxes.size();
      Box = Boxes({Parent, FullNameOf[Function.Index]});
      if (Box == Known && PlainBoxes({Parent, Look}) < KnownPlain)
        IsAmbiguous[Look] = true;
    }
  for (const auto &[Name, Look] : llvm::zip(Names, LookOf))
    if (!IsAmbiguous[Look])
      Name = Looks[Look];
  return Names;
}

} // namespace llperf
