// An outline is what an index keeps of a binary's headers: enough to turn file
// offsets into link addresses, and to tell code from data.
#include "Object/ElfImage.h"
#include "Support/ByteCursor.h"
#include "Support/ByteWriter.h"

#include "llvm/BinaryFormat/ELF.h"

namespace llperf {

std::string ElfImage::outline() const {
  ByteWriter Out;
  Out.sized(Id.bytes()).uleb(LittleEndian).uleb(AddressSize).uleb(Machine);
  Out.uleb(Type).uleb(Entry.Value).uleb(ResidentCodeSize).uleb(OffsetsAreLost);
  Out.uleb(Segments.size());
  for (const ElfSegment &Next : Segments) {
    Out.uleb(Next.Type).uleb(Next.Flags).uleb(Next.Offset.Value);
    Out.uleb(Next.Address.Value).uleb(Next.FileSize).uleb(Next.MemorySize);
    Out.uleb(Next.Alignment);
  }
  for (const ElfSection &Next : Sections)
    if (Next.isInMemory()) {
      Out.cString(Next.Name).uleb(Next.Flags).uleb(Next.Address.Value);
      Out.uleb(Next.Size);
    }
  return std::move(Out.Bytes);
}

ImagePtr ElfImage::fromOutline(MappedFile File, std::string Path) {
  const std::shared_ptr<ElfImage> Image(
      new ElfImage(std::move(File), std::move(Path)));
  Image->IsOutline = true;
  ByteCursor In(Image->bytes(), /*LittleEndian=*/true);
  Image->Id = BuildId(In.take(In.uleb()));
  Image->LittleEndian = In.uleb() != 0;
  Image->AddressSize = In.uleb() == 4 ? 4 : 8;
  Image->Machine = In.uleb();
  Image->Type = In.uleb();
  Image->Entry = LinkAddress(In.uleb());
  Image->ResidentCodeSize = In.uleb();
  Image->OffsetsAreLost = In.uleb() != 0;
  for (uint64_t Left = In.uleb(); Left != 0 && In; --Left)
    Image->Segments.push_back({uint32_t(In.uleb()), uint32_t(In.uleb()),
                               FileOffset(In.uleb()), LinkAddress(In.uleb()),
                               In.uleb(), In.uleb(), In.uleb()});
  while (!In.atEnd())
    Image->Sections.push_back({.Name = In.cString(),
                               .Index = uint32_t(Image->Sections.size()),
                               .Type = llvm::ELF::SHT_NOBITS,
                               .Flags = In.uleb(),
                               .Address = LinkAddress(In.uleb()),
                               .Size = In.uleb()});
  Image->findExecutableRanges();
  return In ? Image : nullptr;
}

} // namespace llperf
