#include "Keys/Sites.h"

namespace llperf {

SiteTable::SiteTable(const Profile &Data, bool Inlines) : Data(Data) {
  const size_t Count = Data.Locations.size();
  Sites.reserve(Count + 1);
  for (size_t I = 0; I < Count; ++I) {
    const auto Chain = Data.frames(Data.Locations[I]);
    Sites.add({LocationId(I), false, Chain.empty() ? nullptr : Chain.data()});
  }
  Sites.add({});

  Frames.reserve(Count);
  FrameStart.reserve(Count + 1);
  FrameStart.push_back(0);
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
    FrameStart.push_back(static_cast<uint32_t>(Frames.size()));
  }
}

std::string_view SiteTable::functionName(SiteId Which) const {
  const Site &At = Sites[Which];
  if (!At.Where)
    return "[truncated]";
  if (At.Inlined)
    return At.Source->Function ? Data.Strings[At.Source->Function]
                               : std::string_view();
  const SymbolId Function = Data.Locations[At.Where].Function;
  return Function ? Data.Symbols[Function].Name : std::string_view();
}

} // namespace llperf
