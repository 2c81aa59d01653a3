#include "Ingest/Overlays.h"

namespace llperf {

Mapping endAtNextKernelCode(Mapping Added, const AddressSpaces &Spaces,
                            AddressSpaces::State Space,
                            const ObjectRegistry &Objects) {
  // The others are what is left of mappings like this one.
  constexpr unsigned MostRemnants = 16;
  const Mapping *Next = Spaces.above(Space, Added.First);
  for (unsigned Seen = 0;
       Next && Next->First <= Added.Last && Seen < MostRemnants;
       Next = Spaces.above(Space, Next->Last), ++Seen)
    if (Next->First == Objects[Next->Object].ReferenceAddress)
      Added.Last = Next->First - 1;
  return Added;
}

/// In a process that was already running, perf lists a part of the file, the
/// anonymous memory, and the rest of the file, with the offsets of one mapping.
static std::optional<Mapping> findHole(const Mapping &Added,
                                       const AddressSpaces &Spaces,
                                       AddressSpaces::State Space,
                                       const ObjectRegistry &Objects) {
  const Mapping *Hole = Spaces.find(Space, Added.First - 1);
  if (!Hole || Objects[Hole->Object].Kind != ObjectKind::Jit)
    return std::nullopt;
  const Mapping *Start = Spaces.find(Space, Hole->First - 1);
  if (!Start || Start->Object != Added.Object || Start->Bias != Added.Bias)
    return std::nullopt;
  return Mapping{Hole->First, Added.First - 1, Added.Bias, Added.Object};
}

std::optional<Mapping> findMovedCode(
    const MmapRecord &Map, const Mapping &Added, const AddressSpaces &Spaces,
    std::span<const AddressSpaces::State> Before, ObjectRegistry &Objects) {
  const ObjectKind Kind = Objects[Added.Object].Kind;
  if (Before.empty() || !Added.Executable)
    return std::nullopt;
  if (Kind == ObjectKind::File)
    return findHole(Added, Spaces, Before.front(), Objects);
  if (Kind != ObjectKind::Jit)
    return std::nullopt;
  // With `perf record -d`, the memory is first seen while it is being filled.
  for (const AddressSpaces::State Space : Before) {
    const Mapping *Old = Spaces.find(Space, Added.First);
    // The range may have been rounded outwards.
    if (!Old || !Old->Executable)
      Old = Spaces.above(Space, Added.First);
    if (!Old || !Old->Executable || Old->First > Added.Last)
      continue;
    if (!Objects.isMovedCode(Map, Added, *Old))
      break;
    return Mapping{std::max(Old->First, Added.First),
                   std::min(Old->Last, Added.Last), Old->Bias, Old->Object};
  }
  return std::nullopt;
}

} // namespace llperf
