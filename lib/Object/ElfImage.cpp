#include "Object/ElfImage.h"

#include "Object/Archive.h"
#include "Object/Unpack.h"
#include "Support/ByteCursor.h"

#include "llvm/Object/ELF.h"

#include <algorithm>

using namespace llvm::ELF;

namespace llperf {
namespace {

/// Calls Visit with LLVM's type for the image's class and byte order.
template <typename Visitor>
auto withLayout(const ElfImage &Image, Visitor Visit) {
  using namespace llvm::object;
  if (Image.addressSize() == 8)
    return Image.isLittleEndian() ? Visit(ELF64LE()) : Visit(ELF64BE());
  return Image.isLittleEndian() ? Visit(ELF32LE()) : Visit(ELF32BE());
}

/// Copied out, since a damaged file's tables need not be aligned.
template <typename Entry> Entry entryAt(std::string_view Table, size_t Index) {
  Entry Result;
  std::memcpy(&Result, Table.data() + (Index * sizeof(Entry)), sizeof(Entry));
  return Result;
}

std::string_view slice(std::string_view Bytes, uint64_t Offset, uint64_t Size) {
  if (Offset > Bytes.size() || Size > Bytes.size() - Offset)
    return {};
  return Bytes.substr(Offset, Size);
}

std::string_view sectionName(std::string_view Names, uint64_t Offset) {
  constexpr size_t LongestName = 256;
  std::string_view Name =
      Offset < Names.size() ? Names.substr(Offset, LongestName) : "";
  return Name.substr(0, Name.find('\0'));
}

template <typename ELFT> void readCompressionHeader(ElfSection &Section) {
  using Header = typename ELFT::Chdr;
  constexpr size_t GnuHeaderSize = 12;
  std::string_view &Stored = Section.Stored;
  if (Section.Flags & SHF_COMPRESSED) {
    Section.Packing = Compression::Unknown;
    if (Stored.size() < sizeof(Header))
      return;
    auto Head = entryAt<Header>(Stored, 0);
    if (Head.ch_type == ELFCOMPRESS_ZLIB)
      Section.Packing = Compression::Zlib;
    else if (Head.ch_type == ELFCOMPRESS_ZSTD)
      Section.Packing = Compression::Zstd;
    Section.Size = Head.ch_size;
    Stored.remove_prefix(sizeof(Header));
  } else if (Section.Name.starts_with(".zdebug") &&
             Stored.size() >= GnuHeaderSize && Stored.starts_with("ZLIB")) {
    Section.Packing = Compression::Zlib;
    Section.Size = llvm::support::endian::read64be(Stored.data() + 4);
    Stored.remove_prefix(GnuHeaderSize);
  }
}

template <typename ELFT>
llvm::Expected<std::vector<ElfSection>>
readSections(const llvm::object::ELFFile<ELFT> &Elf, const ElfImage &Image) {
  std::string_view Bytes = Image.bytes();
  auto Headers = Elf.sections();
  if (!Headers)
    return Headers.takeError();
  // LLVM would refuse the whole file for a damaged table of names.
  size_t NamesIndex = Elf.getHeader().e_shstrndx;
  if (NamesIndex == SHN_XINDEX && !Headers->empty())
    NamesIndex = Headers->front().sh_link;
  std::string_view Names;
  if (NamesIndex != SHN_UNDEF && NamesIndex < Headers->size())
    Names = slice(Bytes, (*Headers)[NamesIndex].sh_offset,
                  (*Headers)[NamesIndex].sh_size);
  // A table of strings opens with the empty one, and this one has others.
  if (NamesIndex != SHN_UNDEF &&
      (!Names.starts_with('\0') ||
       Names.find_first_not_of('\0') == std::string_view::npos))
    Image.warn("the names of its sections are damaged, so source lines and "
               "stack frames may be missing");
  bool MetOneOutside = false;
  std::vector<ElfSection> Sections;
  Sections.reserve(Headers->size());
  for (const typename ELFT::Shdr &Header : *Headers) {
    ElfSection Section{.Name = sectionName(Names, Header.sh_name),
                       .Index = static_cast<uint32_t>(Sections.size()),
                       .Type = Header.sh_type,
                       .Link = Header.sh_link,
                       .Info = Header.sh_info,
                       .Flags = Header.sh_flags,
                       .Alignment = Header.sh_addralign,
                       .Address = LinkAddress(Header.sh_addr),
                       .Size = Header.sh_size};
    if (Section.Type != SHT_NOBITS && Section.Type != SHT_NULL) {
      Section.Stored = slice(Bytes, Header.sh_offset, Header.sh_size);
      if (Section.Stored.size() != Section.Size &&
          !std::exchange(MetOneOutside, true))
        Image.warn("section " + llvm::Twine(Section.Name) +
                   " is not used: it lies outside the file, which is damaged "
                   "or cut short");
    }
    readCompressionHeader<ELFT>(Section);
    Sections.push_back(Section);
  }
  return Sections;
}

/// Thousands of headers that all point at one table would each have it read.
llvm::Error checkOverlap(const ElfImage &Image) {
  constexpr uint64_t MostOverlap = 16;
  uint64_t Total = 0;
  for (const ElfSection &Section : Image.sections())
    Total += Section.Stored.size();
  for (const ElfSegment &Segment : Image.segments())
    if (Segment.Type == PT_NOTE)
      Total += std::min<uint64_t>(Segment.FileSize, Image.bytes().size());
  if (Total <= MostOverlap * Image.bytes().size())
    return llvm::Error::success();
  return makeError(
      "its sections overlap, and add up to more than the limit of " +
      llvm::Twine(MostOverlap) + " times its size");
}

bool isCode(const ElfSegment &Segment) {
  return Segment.Type == PT_LOAD && (Segment.Flags & PF_X);
}

} // namespace

bool ElfSection::isInMemory() const { return Flags & SHF_ALLOC; }

bool ElfSection::isCode() const {
  return isInMemory() && (Flags & SHF_EXECINSTR);
}

char WrongBuildId::ID = 0; // NOLINT: see the declaration.

void WrongBuildId::log(llvm::raw_ostream &OS) const {
  OS << (Found.empty() ? "it has no build id"
                       : "its build id is " + Found.hex());
}

std::error_code WrongBuildId::convertToErrorCode() const {
  return std::make_error_code(std::errc::invalid_argument);
}

BuildId buildIdInNotes(std::string_view Notes, bool LittleEndian,
                       uint64_t Alignment) {
  constexpr std::string_view Gnu("GNU\0", 4);
  ByteCursor In(Notes, LittleEndian);
  auto SkipPadding = [&] {
    In.skip((Notes.data() - In.position()) & (Alignment == 8 ? 7 : 3));
  };
  while (!In.atEnd()) {
    uint32_t OwnerSize = In.u32(), Size = In.u32(), Type = In.u32();
    std::string_view Owner = In.take(OwnerSize);
    SkipPadding();
    std::string_view Content = In.take(Size);
    if (Type == NT_GNU_BUILD_ID && Owner == Gnu)
      return BuildId(Content);
    SkipPadding();
  }
  return {};
}

llvm::Expected<ImagePtr> ElfImage::open(const std::string &Path,
                                        const BuildId &Wanted) {
  llvm::Expected<MappedFile> File = openFileOrMember(Path);
  if (!File)
    return File.takeError();
  return parse(std::move(*File), Path, Wanted);
}

llvm::Expected<ImagePtr> ElfImage::parse(MappedFile File, std::string Path,
                                         const BuildId &Wanted) {
  llvm::Expected<MappedFile> Plain = unpack(std::move(File));
  if (!Plain)
    return Plain.takeError();
  std::string_view Bytes = Plain->bytes();
  if (Bytes.empty())
    return makeError("the file is empty");
  if (Bytes.size() < EI_NIDENT || !Bytes.starts_with(ElfMagic))
    return makeError("not an ELF file");

  std::shared_ptr<ElfImage> Image(
      new ElfImage(std::move(*Plain), std::move(Path)));
  Image->LittleEndian = Bytes[EI_DATA] != ELFDATA2MSB;
  Image->AddressSize = Bytes[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  if (llvm::Error E = withLayout(*Image, [&]<typename ELFT>(ELFT) {
        return Image->readHeaders<ELFT>();
      }))
    return makeError("damaged ELF file: " + llvm::toString(std::move(E)));
  Image->findBuildId();
  if (!Wanted.empty() && !Wanted.accepts(Image->Id))
    return llvm::make_error<WrongBuildId>(Image->Id);
  if (Image->isRelocatable())
    Image->layOutSections();
  Image->findExecutableRanges();
  // objcopy rewrites a debug file's program headers; eu-strip keeps them.
  Image->OffsetsAreLost =
      !Image->hasCode() &&
      llvm::any_of(Image->Segments, [](const ElfSegment &Segment) {
        return isCode(Segment) && Segment.FileSize < Segment.MemorySize;
      });
  return Image;
}

template <typename ELFT> llvm::Error ElfImage::readHeaders() {
  auto Elf = llvm::object::ELFFile<ELFT>::create(bytes());
  if (!Elf)
    return Elf.takeError();
  const typename ELFT::Ehdr &Header = Elf->getHeader();
  Machine = Header.e_machine;
  Type = Header.e_type;
  Entry = LinkAddress(Header.e_entry);
  if ((Header.e_phoff | Header.e_shoff) % sizeof(typename ELFT::uint) != 0)
    return makeError("its header tables are not aligned");

  auto Programs = Elf->program_headers();
  if (!Programs)
    return Programs.takeError();
  for (const typename ELFT::Phdr &P : *Programs)
    Segments.push_back({P.p_type, P.p_flags, FileOffset(P.p_offset),
                        LinkAddress(P.p_vaddr), P.p_filesz, P.p_memsz,
                        P.p_align});

  if (llvm::Error Failure = readSections(*Elf, *this).moveInto(Sections))
    return Failure;
  if (Sections.empty())
    makeUpSections();
  if (llvm::Error Failure = checkOverlap(*this))
    return Failure;
  for (ElfSection &Section : Sections)
    if (Section.Type == SHT_STRTAB)
      Section.Stored = terminated(Section.Stored);
  if (const ElfSection *Wide = sectionOfType(SHT_SYMTAB_SHNDX))
    WideSectionIndexes = Wide->Stored;
  return llvm::Error::success();
}

void ElfImage::findBuildId() {
  for (const ElfSection &Section : Sections)
    if (Id.empty() && Section.Type == SHT_NOTE)
      Id = buildIdInNotes(Section.Stored, LittleEndian, Section.Alignment);
  for (const ElfSegment &Segment : Segments)
    if (Id.empty() && Segment.Type == PT_NOTE)
      Id =
          buildIdInNotes(slice(bytes(), Segment.Offset.Value, Segment.FileSize),
                         LittleEndian, Segment.Alignment);
}

void ElfImage::findExecutableRanges() {
  for (const ElfSection &Section : Sections)
    if (Section.isCode() && Section.Size != 0)
      Executable.push_back(Section.range());
  std::ranges::sort(Executable, {}, &LinkRange::Start);
}

bool ElfImage::isRelocatable() const { return Type == ET_REL; }

bool ElfImage::isLive(LinkRange Range) const {
  if (Range.Start >= Range.End)
    return false;
  if (Executable.empty())
    return Range.Start.Value != 0;
  auto Found =
      std::ranges::upper_bound(Executable, Range.Start, {}, &LinkRange::End);
  return Found != Executable.end() && Found->Start <= Range.Start;
}

bool ElfImage::hasCode() const {
  return !IsOutline && llvm::none_of(Sections, [](const ElfSection &Section) {
    return Section.isCode() && Section.Type == SHT_NOBITS &&
           Section.Name == ".text";
  });
}

const ElfSection *ElfImage::section(std::string_view Name) const {
  bool IsDebug = Name.starts_with(".debug");
  for (const ElfSection &Section : Sections)
    if (!Section.Stored.empty() &&
        (Section.Name == Name || (IsDebug && Section.Name.starts_with(".z") &&
                                  Section.Name.substr(2) == Name.substr(1))))
      return &Section;
  return nullptr;
}

const ElfSection *ElfImage::sectionOfType(uint32_t SectionType) const {
  for (const ElfSection &Section : Sections)
    if (Section.Type == SectionType && !Section.Stored.empty())
      return &Section;
  return nullptr;
}

const ElfSegment *ElfImage::segment(uint32_t SegmentType) const {
  for (const ElfSegment &Segment : Segments)
    if (Segment.Type == SegmentType)
      return &Segment;
  return nullptr;
}

std::optional<LinkAddress> ElfImage::linkAddress(FileOffset Offset) const {
  if (OffsetsAreLost)
    return linkAddressInDebugFile(Offset);
  std::optional<LinkAddress> Found;
  for (const ElfSegment &Segment : Segments) {
    if (Segment.Type != PT_LOAD || Offset < Segment.Offset ||
        Offset - Segment.Offset >= Segment.FileSize)
      continue;
    Found = Segment.Address + (Offset - Segment.Offset);
    if (isCode(Segment))
      return Found;
  }
  return Found;
}

// Linkers put each segment at the first free offset that is congruent to its
// address. That holds as far as the first segment with zero-filled memory,
// whose size in the file is lost. After a first segment of 0x5f0 bytes, one at
// address 0x2015f0 with an alignment of 0x1000 is at offset 0x5f0, and one at
// 0x201000 is at 0x1000.
std::optional<LinkAddress>
ElfImage::linkAddressInDebugFile(FileOffset Offset) const {
  FileOffset Start;
  for (const ElfSegment &Segment : Segments) {
    if (Segment.Type != PT_LOAD)
      continue;
    if ((Segment.Flags & PF_W) || !llvm::isPowerOf2_64(Segment.Alignment))
      break;
    Start = Start +
            ((Segment.Address.Value - Start.Value) & (Segment.Alignment - 1));
    if (Offset >= Start && Offset - Start < Segment.MemorySize)
      return Segment.Address + (Offset - Start);
    Start = Start + Segment.MemorySize;
  }
  return std::nullopt;
}

std::string_view ElfImage::bytesAt(LinkAddress Where) const {
  if (IsOutline)
    return {};
  for (const ElfSegment &Segment : Segments)
    if (uint64_t Skip = Where - Segment.Address;
        Segment.Type == PT_LOAD && Skip < Segment.FileSize)
      return slice(bytes(), Segment.Offset.Value + Skip,
                   Segment.FileSize - Skip);
  if (isRelocatable())
    for (const ElfSection &Section : Sections)
      if (uint64_t Skip = Where - Section.Address;
          (Section.Flags & SHF_ALLOC) && Skip < Section.Stored.size())
        return Section.Stored.substr(Skip);
  return {};
}

size_t ElfImage::symbolCount(const ElfSection &Table) const {
  return Table.Stored.size() /
         (AddressSize == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
}

void ElfImage::visitSymbols(
    const ElfSection &Table, size_t First, size_t End,
    llvm::function_ref<void(const ElfSymbol &)> Visit) const {
  std::string_view Names;
  if (Table.Link < Sections.size() && Sections[Table.Link].Type == SHT_STRTAB)
    Names = Sections[Table.Link].Stored;
  withLayout(*this, [&]<typename ELFT>(ELFT) {
    auto SectionIndex = [&](const typename ELFT::Sym &Raw, size_t I) -> size_t {
      if (LacksSectionHeaders && Raw.st_shndx != SHN_UNDEF &&
          Raw.st_shndx < SHN_LORESERVE)
        return llvm::find_if(Sections,
                             [&](const ElfSection &Section) {
                               return Section.range().contains(
                                   LinkAddress(Raw.st_value));
                             }) -
               Sections.begin();
      if (Raw.st_shndx < SHN_LORESERVE)
        return Raw.st_shndx;
      if (Raw.st_shndx != SHN_XINDEX || I >= WideSectionIndexes.size() / 4)
        return SHN_UNDEF;
      return entryAt<typename ELFT::Word>(WideSectionIndexes, I);
    };
    for (size_t I = First; I < End; ++I) {
      auto Raw = entryAt<typename ELFT::Sym>(Table.Stored, I);
      bool HasName = Raw.st_name < Names.size();
      ElfSymbol Symbol{HasName ? &Names[Raw.st_name] : "",
                       LinkAddress(Raw.st_value),
                       Raw.st_size,
                       nullptr,
                       Raw.getType(),
                       Raw.getBinding(),
                       !HasName && Raw.st_name != 0};
      if (size_t Index = SectionIndex(Raw, I);
          Index != SHN_UNDEF && Index < Sections.size()) {
        Symbol.Section = &Sections[Index];
        if (isRelocatable())
          Symbol.Address = Symbol.Section->Address + Raw.st_value;
      }
      Visit(Symbol);
    }
  });
}

ElfSymbol ElfImage::symbol(const ElfSection &Table, size_t Index) const {
  ElfSymbol Result;
  visitSymbols(Table, Index, Index + 1,
               [&](const ElfSymbol &Symbol) { Result = Symbol; });
  return Result;
}

std::optional<ElfSymbol>
ElfImage::symbolOf(const ElfSection &Table,
                   const ElfRelocation &Relocation) const {
  if (Table.Link >= Sections.size() ||
      Relocation.Symbol >= symbolCount(Sections[Table.Link]))
    return std::nullopt;
  return symbol(Sections[Table.Link], Relocation.Symbol);
}

void ElfImage::forEachRelocation(
    const ElfSection &Table,
    llvm::function_ref<void(const ElfRelocation &)> Visit) const {
  bool IsMips64El = Machine == EM_MIPS && AddressSize == 8 && LittleEndian;
  auto VisitAll = [&]<typename Entry>(Entry Raw) {
    for (size_t I = 0; I < Table.Stored.size() / sizeof(Entry); ++I) {
      Raw = entryAt<Entry>(Table.Stored, I);
      ElfRelocation Relocation{Raw.r_offset, Raw.getType(IsMips64El),
                               Raw.getSymbol(IsMips64El), std::nullopt};
      if constexpr (requires { Raw.r_addend; })
        Relocation.Addend = Raw.r_addend;
      Visit(Relocation);
    }
  };
  withLayout(*this, [&]<typename ELFT>(ELFT) {
    if (Table.Type == SHT_RELA)
      VisitAll(typename ELFT::Rela());
    else if (Table.Type == SHT_REL)
      VisitAll(typename ELFT::Rel());
  });
}

} // namespace llperf
