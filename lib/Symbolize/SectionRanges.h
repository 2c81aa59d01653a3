#ifndef LLPERF_SYMBOLIZE_SECTIONRANGES_H
#define LLPERF_SYMBOLIZE_SECTIONRANGES_H

#include "Dwarf/RangeMap.h"
#include "Object/ElfImage.h"

namespace llperf {

/// The addresses of the sections of one kind, of which there may be any number.
inline dwarf::RangeMap sectionRanges(const ElfImage &Image,
                                     bool (*IsWanted)(const ElfSection &)) {
  std::vector<dwarf::RangeMap::Range> Ranges;
  for (const ElfSection &Section : Image.sections())
    if (auto [Start, End] = Section.range(); Start < End && IsWanted(Section))
      Ranges.push_back({Start.Value, End.Value, Section.Index});
  return dwarf::RangeMap(std::move(Ranges));
}

} // namespace llperf

#endif
