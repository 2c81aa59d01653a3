#include "Object/DebugFileLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm::ELF;

namespace llperf {

DebugFileLayout::DebugFileLayout(const ElfImage &DebugFile,
                                 std::span<const MappedRange> Mappings)
    : DebugFile(DebugFile), Mappings(Mappings) {
  for (const ElfSegment &Segment : DebugFile.segments())
    if (Segment.Type == PT_LOAD && (Segment.Flags & PF_X))
      Code.push_back({Segment.Address, Segment.Address + Segment.MemorySize});
  Slide = DebugFile.type() == ET_EXEC ? 0 : findSlide();
}

/// Each mapping that is as large as a segment's pages votes for the slide that
/// would make it that segment.
std::optional<uint64_t> DebugFileLayout::findSlide() const {
  std::map<uint64_t, std::set<const MappedRange *>> Voters;
  for (const MappedRange &Mapped : Mappings)
    for (const LinkRange Segment : Code)
      for (const uint64_t Page : {4096, 16384, 65536})
        if (const uint64_t First = llvm::alignDown(Segment.Start.Value, Page);
            llvm::alignTo(Segment.End.Value, Page) - First == Mapped.Size &&
            (Mapped.Start.Value | Mapped.Offset.Value) % Page == 0)
          Voters[Mapped.Start.Value - First].insert(&Mapped);
  std::optional<uint64_t> Best;
  size_t Most = 0;
  for (const auto &[Candidate, Own] : Voters) {
    if (Own.size() >= Most)
      Best = Own.size() > Most ? std::optional(Candidate) : std::nullopt;
    Most = std::max(Most, Own.size());
  }
  return Best;
}

bool DebugFileLayout::isInCode(LinkAddress Where) const {
  return llvm::any_of(Code,
                      [&](LinkRange Range) { return Range.contains(Where); });
}

std::optional<LinkAddress>
DebugFileLayout::linkAddress(FileOffset Offset) const {
  for (const MappedRange &Mapped : Mappings)
    if (const uint64_t Within = Offset - Mapped.Offset;
        Slide && Within < Mapped.Size)
      if (const LinkAddress Where(Mapped.Start.Value + Within - *Slide);
          isInCode(Where))
        return Where;
  const std::optional<LinkAddress> Usual = DebugFile.linkAddress(Offset);
  return Usual && isInCode(*Usual) ? Usual : std::nullopt;
}

} // namespace llperf
