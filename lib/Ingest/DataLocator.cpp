#include "Ingest/DataLocator.h"

#include "llvm/BinaryFormat/ELF.h"

namespace llperf {

using Space = AddressSpaces::State;

/// The fault that grows a stack comes before the record of its new size.
ObjectId DataLocator::unmapped(Space User, RuntimeAddress Address) const {
  constexpr uint64_t UsualStackLimit = 8 << 20;
  const Mapping *Above = Processes.spaces().above(User, Address);
  return Above && Above->First - Address <= UsualStackLimit &&
                 Processes.objects()[Above->Object].Path == "[stack]"
             ? Above->Object
             : ObjectRegistry::Unknown;
}

/// A binary's mappings follow each other, and its zero-filled data comes last,
/// as anonymous memory.
const Mapping *DataLocator::codeNear(Space User, const Mapping &Data) const {
  constexpr unsigned MostPieces = 8;
  const AddressSpaces &Spaces = Processes.spaces();
  const Mapping *Start =
      Code.needsFile(Data.Object) ? &Data : Spaces.find(User, Data.First - 1);
  if (!Start || !Code.needsFile(Start->Object))
    return nullptr;
  for (const bool Upward : {false, true}) {
    const Mapping *Piece = Start;
    for (unsigned Step = 0;
         Step < MostPieces && Piece && Piece->Object == Start->Object; ++Step) {
      if (Piece->Executable)
        return Piece;
      Piece = Upward ? Spaces.above(User, Piece->Last)
                     : Spaces.below(User, Piece->First);
    }
  }
  return nullptr;
}

/// Segments share pages of the file, so a data mapping's offset does not say
/// which it is of. The code's does, and all segments move together.
DataLocator::Binary DataLocator::binaryOf(Space User, const Mapping &Data) {
  const Mapping *Text = codeNear(User, Data);
  if (!Text)
    return {};
  const ElfImage *Image = Code.image(Text->Object);
  if (!Image)
    return {Text->Object};
  const FileOffset First(Text->First.Value + Text->Bias);
  const FileOffset Last(Text->Last.Value + Text->Bias);
  for (const ElfSegment &Segment : Image->segments())
    if (Segment.Type == llvm::ELF::PT_LOAD &&
        (Segment.Flags & llvm::ELF::PF_X) && Segment.Offset <= Last &&
        First < Segment.Offset + Segment.FileSize)
      return {Text->Object, Image,
              Text->Bias + Segment.Address.Value - Segment.Offset.Value};
  return {};
}

LocationId DataLocator::userVariable(Space User, const Mapping &Data,
                                     RuntimeAddress Address) {
  if (std::pair Next(User, Data.First);
      std::exchange(LastMapping, Next) != Next)
    LastBinary = binaryOf(User, Data);
  Location Where{
      .Object = LastBinary.Object, .Mode = CpuMode::User, .IsData = true};
  const bool IsFromFile = Data.Object == Where.Object;
  // With no place in it, it still gets its reason for having no name.
  if (!LastBinary.Image)
    return IsFromFile ? Keys.location(Where) : LocationId();

  Where.Position = Address.Value + LastBinary.Slide;
  for (const ElfSegment &Segment : LastBinary.Image->segments()) {
    const uint64_t Within = Where.Position - Segment.Address.Value;
    // A file that is also mapped as plain data has other offsets there.
    if (Segment.Type == llvm::ELF::PT_LOAD && Within < Segment.MemorySize &&
        (IsFromFile ? Segment.Offset.Value + Within == Address.Value + Data.Bias
                    : Within >= Segment.FileSize))
      return Keys.location(Where);
  }
  return {};
}

/// perf maps only the kernel's code, which its variables follow.
LocationId DataLocator::kernelVariable(const Mapping *Found,
                                       RuntimeAddress Address) {
  constexpr uint64_t LargestKernel = 256 << 20;
  const RuntimeAddress Start =
      Processes.objects()[ObjectRegistry::Kernel].ReferenceAddress;
  if ((Found && Found->Object != ObjectRegistry::Kernel) || Start.Value == 0 ||
      Address - Start > LargestKernel)
    return {};
  return Keys.location({.Object = ObjectRegistry::Kernel,
                        .Mode = CpuMode::Kernel,
                        .IsData = true,
                        .Position = Address.Value});
}

DataAccess DataLocator::locate(RuntimeAddress Address, const Moment &Now) {
  // The kernel touches users' memory too, so the sample's mode says nothing.
  const Mapping *User = Processes.spaces().find(Now.User, Address);
  const Mapping *Kernel =
      User ? nullptr : Processes.spaces().findInKernel(Now.Kernel, Address);
  DataAccess Touched{
      .Mapping = User     ? User->Object
                 : Kernel ? Kernel->Object
                          : unmapped(Now.User, Address),
      .Address = RuntimeAddress(Address.Value & Wanted.AddressMask),
      .InKernel = !User && (Kernel || Address.Value > INT64_MAX)};
  if (Wanted.Variable && Touched.Mapping == ObjectRegistry::Unknown)
    Touched.Address = Address;
  if (Wanted.Variable && User)
    Touched.Variable = userVariable(Now.User, *User, Address);
  else if (Wanted.Variable && Touched.InKernel)
    Touched.Variable = kernelVariable(Kernel, Address);
  return Touched;
}

} // namespace llperf
