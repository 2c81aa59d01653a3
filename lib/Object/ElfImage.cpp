#include "Object/ElfImage.h"

#include "Object/Unpack.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/Endian.h"

#include <algorithm>
#include <cstring>

using namespace llvm::ELF;

namespace llperf {
namespace {

std::string_view slice(std::string_view Bytes, uint64_t Offset, uint64_t Size) {
  if (Offset > Bytes.size() || Size > Bytes.size() - Offset)
    return {};
  return Bytes.substr(Offset, Size);
}

/// Copied out, since a damaged file's tables need not be aligned.
template <typename Entry> Entry entryAt(std::string_view Table, size_t Index) {
  Entry Result;
  std::memcpy(&Result, Table.data() + (Index * sizeof(Entry)), sizeof(Entry));
  return Result;
}

/// A string table cut to its last terminator, so that any offset in it is safe.
std::string_view terminated(std::string_view Strings) {
  return Strings.substr(0, Strings.rfind('\0') + 1);
}

const char *stringAt(std::string_view Terminated, uint64_t Offset) {
  return Offset < Terminated.size() ? Terminated.data() + Offset : "";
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
readSections(const llvm::object::ELFFile<ELFT> &Elf, std::string_view Bytes) {
  auto Headers = Elf.sections();
  if (!Headers)
    return Headers.takeError();
  // LLVM would refuse the whole file for a damaged table of names.
  size_t NamesIndex = Elf.getHeader().e_shstrndx;
  if (NamesIndex == SHN_XINDEX && !Headers->empty())
    NamesIndex = Headers->front().sh_link;
  std::string_view Names;
  if (NamesIndex != SHN_UNDEF && NamesIndex < Headers->size())
    Names = terminated(slice(Bytes, (*Headers)[NamesIndex].sh_offset,
                             (*Headers)[NamesIndex].sh_size));
  std::vector<ElfSection> Sections;
  Sections.reserve(Headers->size());
  for (const typename ELFT::Shdr &Header : *Headers) {
    ElfSection Section{.Name = stringAt(Names, Header.sh_name),
                       .Index = static_cast<uint32_t>(Sections.size()),
                       .Type = Header.sh_type,
                       .Link = Header.sh_link,
                       .Info = Header.sh_info,
                       .Flags = Header.sh_flags,
                       .Alignment = Header.sh_addralign,
                       .EntrySize = Header.sh_entsize,
                       .Address = LinkAddress(Header.sh_addr),
                       .Size = Header.sh_size};
    if (Section.Type != SHT_NOBITS && Section.Type != SHT_NULL)
      Section.Stored = slice(Bytes, Header.sh_offset, Header.sh_size);
    readCompressionHeader<ELFT>(Section);
    Sections.push_back(Section);
  }
  return Sections;
}

bool isCode(const ElfSection &Section) {
  return (Section.Flags & SHF_ALLOC) && (Section.Flags & SHF_EXECINSTR);
}

bool isCode(const ElfSegment &Segment) {
  return Segment.Type == PT_LOAD && (Segment.Flags & PF_X);
}

} // namespace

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
  constexpr uint64_t HeaderSize = 12;
  constexpr std::string_view Owner("GNU\0", 4);
  uint64_t Step = Alignment == 8 ? 8 : 4;
  auto Word = [&](uint64_t At) -> uint64_t {
    return llvm::support::endian::read32(Notes.data() + At,
                                         LittleEndian ? llvm::endianness::little
                                                      : llvm::endianness::big);
  };
  for (uint64_t At = 0; At + HeaderSize <= Notes.size();) {
    uint64_t NameSize = Word(At), Size = Word(At + 4);
    uint64_t Content = llvm::alignTo(At + HeaderSize + NameSize, Step);
    if (Word(At + 8) == NT_GNU_BUILD_ID &&
        slice(Notes, At + HeaderSize, NameSize) == Owner)
      return BuildId(slice(Notes, Content, Size));
    At = llvm::alignTo(Content + Size, Step);
  }
  return {};
}

template <typename Visitor> auto ElfImage::withLayout(Visitor Visit) const {
  using namespace llvm::object;
  if (AddressSize == 8)
    return LittleEndian ? Visit(ELF64LE()) : Visit(ELF64BE());
  return LittleEndian ? Visit(ELF32LE()) : Visit(ELF32BE());
}

llvm::Expected<ImagePtr> ElfImage::open(const std::string &Path,
                                        const BuildId &Wanted) {
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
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
  if (llvm::Error E = Image->withLayout(
          [&]<typename ELFT>(ELFT) { return Image->readHeaders<ELFT>(); }))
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

  auto Found = readSections(*Elf, bytes());
  if (!Found)
    return Found.takeError();
  Sections = std::move(*Found);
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

void ElfImage::layOutSections() {
  uint64_t Next = 0;
  for (bool Resident : {true, false})
    for (ElfSection &Section : Sections) {
      if (!(Section.Flags & SHF_ALLOC) ||
          Resident != (isCode(Section) && !Section.Name.starts_with(".init")))
        continue;
      if (llvm::isPowerOf2_64(Section.Alignment))
        Next = (Next + Section.Alignment - 1) & -Section.Alignment;
      Section.Address = LinkAddress(Next);
      Next += Section.Size;
    }
}

void ElfImage::findExecutableRanges() {
  for (const ElfSection &Section : Sections)
    if (isCode(Section) && Section.Size != 0)
      Executable.push_back(Section.range());
  if (Sections.empty())
    for (const ElfSegment &Segment : Segments)
      if (isCode(Segment))
        Executable.push_back(
            {Segment.Address, Segment.Address + Segment.MemorySize});
  std::sort(Executable.begin(), Executable.end(),
            [](LinkRange A, LinkRange B) { return A.Start < B.Start; });
}

bool ElfImage::isRelocatable() const { return Type == ET_REL; }

bool ElfImage::hasCode() const {
  return llvm::none_of(Sections, [](const ElfSection &Section) {
    return isCode(Section) && Section.Type == SHT_NOBITS &&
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
// whose size in the file is lost.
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
  if (Table.Link < Sections.size())
    Names = terminated(Sections[Table.Link].Stored);
  withLayout([&]<typename ELFT>(ELFT) {
    auto SectionIndex = [&](const typename ELFT::Sym &Raw, size_t I) -> size_t {
      if (Raw.st_shndx < SHN_LORESERVE)
        return Raw.st_shndx;
      const ElfSection *Wide = Raw.st_shndx == SHN_XINDEX
                                   ? sectionOfType(SHT_SYMTAB_SHNDX)
                                   : nullptr;
      if (!Wide || I >= Wide->Stored.size() / 4)
        return SHN_UNDEF;
      return entryAt<typename ELFT::Word>(Wide->Stored, I);
    };
    for (size_t I = First; I < End; ++I) {
      auto Raw = entryAt<typename ELFT::Sym>(Table.Stored, I);
      ElfSymbol Symbol{stringAt(Names, Raw.st_name),
                       LinkAddress(Raw.st_value),
                       Raw.st_size,
                       nullptr,
                       Raw.getType(),
                       Raw.getBinding()};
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

void ElfImage::forEachSymbol(
    const ElfSection &Table,
    llvm::function_ref<void(const ElfSymbol &)> Visit) const {
  visitSymbols(Table, 0, symbolCount(Table), Visit);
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
  withLayout([&]<typename ELFT>(ELFT) {
    if (Table.Type == SHT_RELA)
      VisitAll(typename ELFT::Rela());
    else if (Table.Type == SHT_REL)
      VisitAll(typename ELFT::Rel());
  });
}

} // namespace llperf
