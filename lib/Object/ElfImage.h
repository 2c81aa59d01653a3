// An ELF file of any class and byte order, in memory. Safe on any thread.
// Whatever it hands out lives as long as the image.
#pragma once

#include "Object/Inflater.h"
#include "Object/MappedFile.h"
#include "Support/Address.h"
#include "Support/BuildId.h"
#include "Support/PendingWarnings.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llperf {

struct LinkRange {
  LinkAddress Start, End;

  bool contains(LinkAddress Where) const {
    return Start <= Where && Where < End;
  }
};

struct ElfSection {
  /// Cut after 256 bytes, since only its start is ever compared.
  std::string_view Name;
  uint32_t Index = 0, Type = 0, Link = 0, Info = 0;
  uint64_t Flags = 0, Alignment = 0;
  /// In a relocatable file, allocated sections get distinct made-up addresses.
  /// Code starts at zero, laid out as the kernel lays out a module.
  LinkAddress Address;
  /// Once inflated. The file's own claim, so a damaged one can be huge.
  uint64_t Size = 0;
  /// Past any compression header. Empty for SHT_NOBITS, or if cut off.
  std::string_view Stored;
  /// `.zdebug_*` sections count as Zlib.
  Compression Packing = Compression::None;

  LinkRange range() const { return {Address, Address + Size}; }
  bool isInMemory() const;
  bool isCode() const;
};

struct ElfSegment {
  uint32_t Type = 0, Flags = 0;
  FileOffset Offset;
  LinkAddress Address;
  uint64_t FileSize = 0, MemorySize = 0, Alignment = 0;
};

struct ElfSymbol {
  /// Never null. Not a view, since few names are ever measured.
  const char *Name = "";
  /// In a relocatable file, counted from its section's made-up address.
  LinkAddress Address;
  uint64_t Size = 0;
  /// Null if it is undefined, absolute or common.
  const ElfSection *Section = nullptr;
  uint8_t Type = 0, Binding = 0;
  /// Its name lies outside the table of strings, and is given as empty.
  bool IsDamaged = false;
};

struct ElfRelocation {
  uint64_t Offset = 0;
  uint32_t Type = 0, Symbol = 0;
  /// Absent for SHT_REL, where it is stored at the place to relocate.
  std::optional<int64_t> Addend;
};

class ElfImage;
using ImagePtr = std::shared_ptr<const ElfImage>;

class ElfImage {
public:
  /// Opens a regular file or a member of a zip file, unpacking it if it is xz,
  /// zstd or gzip. Unless Wanted is empty, a file with another build id, or
  /// none, is a WrongBuildId error. Errors give only the cause: the caller adds
  /// the path.
  static llvm::Expected<ImagePtr> open(const std::string &Path,
                                       const BuildId &Wanted);
  /// The same for bytes at hand. Path is only what messages call them.
  static llvm::Expected<ImagePtr> parse(MappedFile File, std::string Path,
                                        const BuildId &Wanted);

  /// Its headers, in the form that an index keeps.
  std::string outline() const;
  /// An image with those headers, and no contents. Null if they are damaged.
  static ImagePtr fromOutline(MappedFile File, std::string Path);

  const std::string &path() const { return Path; }
  const FileIdentity &identity() const { return File.identity(); }
  uint32_t inodeGeneration() const { return File.inodeGeneration(); }
  std::string_view bytes() const { return File.bytes(); }
  void evict(std::string_view Part) const { File.evict(Part); }
  const BuildId &buildId() const { return Id; }

  bool isLittleEndian() const { return LittleEndian; }
  /// 4 or 8.
  uint8_t addressSize() const { return AddressSize; }
  /// EM_*, and ET_*.
  uint16_t machine() const { return Machine; }
  uint16_t type() const { return Type; }
  bool isRelocatable() const;
  LinkAddress entryPoint() const { return Entry; }

  /// If so, sections are made up from its segments and its dynamic tags.
  bool lacksSectionHeaders() const { return LacksSectionHeaders; }
  std::span<const ElfSection> sections() const { return Sections; }
  /// The first of that name with stored bytes, or null. `.debug_x` also finds
  /// `.zdebug_x`.
  const ElfSection *section(std::string_view Name) const;
  /// The first of an SHT_* type with stored bytes, or null.
  const ElfSection *sectionOfType(uint32_t SectionType) const;

  std::span<const ElfSegment> segments() const { return Segments; }
  /// The first of a PT_* type, or null.
  const ElfSegment *segment(uint32_t SegmentType) const;

  /// Sorted, and present in a debug file too.
  std::span<const LinkRange> executableRanges() const { return Executable; }
  /// Whether a range describes code that is in the file. Linkers leave that of
  /// discarded code at or near zero, or at -1.
  bool isLive(LinkRange Range) const;
  /// Of a relocatable file: how much code a kernel keeps of it, from zero on.
  uint64_t residentCodeSize() const { return ResidentCodeSize; }
  /// False for a debug file, which keeps the headers of code but not its bytes.
  bool hasCode() const;

  /// By the PT_LOAD that holds the offset, an executable one if there is one.
  /// A debug file has lost its offsets, so they are worked out as linkers do.
  std::optional<LinkAddress> linkAddress(FileOffset Offset) const;
  /// From there to the end of what the file stores of that segment, or empty.
  std::string_view bytesAt(LinkAddress Where) const;

  size_t symbolCount(const ElfSection &Table) const;
  /// Index is below symbolCount.
  ElfSymbol symbol(const ElfSection &Table, size_t Index) const;
  /// Those from First up to End, which is at most symbolCount.
  void visitSymbols(const ElfSection &Table, size_t First, size_t End,
                    llvm::function_ref<void(const ElfSymbol &)> Visit) const;
  void forEachRelocation(
      const ElfSection &Table,
      llvm::function_ref<void(const ElfRelocation &)> Visit) const;
  /// Of one of Table's relocations. Nothing if it is out of bounds.
  std::optional<ElfSymbol> symbolOf(const ElfSection &Table,
                                    const ElfRelocation &Relocation) const;

  /// Whether Target's bytes mean nothing until they are relocated.
  bool needsRelocation(const ElfSection &Target) const;
  /// Relocates an inflated copy of a debug section of a relocatable file. After
  /// an error, all the relocations that were understood have been applied.
  llvm::Error relocate(const ElfSection &Target, std::span<char> Copy) const;

  /// Says why a part of the file is not used. ObjectFiles passes it on.
  void warn(const llvm::Twine &Why) const { Warnings.add(Why.str()); }
  /// Those since the last call, each once, in a fixed order.
  std::vector<std::string> takeWarnings() const { return Warnings.take(); }

private:
  ElfImage(MappedFile File, std::string Path)
      : File(std::move(File)), Path(std::move(Path)) {}

  template <typename ELFT> llvm::Error readHeaders();
  void makeUpSections();
  void growStubSections();
  void layOutSections();
  void findExecutableRanges();
  void findBuildId();
  std::optional<LinkAddress> linkAddressInDebugFile(FileOffset Offset) const;

  MappedFile File;
  std::string Path;
  BuildId Id;
  bool LittleEndian = true;
  bool OffsetsAreLost = false, LacksSectionHeaders = false, IsOutline = false;
  uint8_t AddressSize = 8;
  uint16_t Machine = 0, Type = 0;
  LinkAddress Entry;
  uint64_t ResidentCodeSize = 0;
  std::vector<ElfSection> Sections;
  std::vector<ElfSegment> Segments;
  std::vector<LinkRange> Executable;
  /// SHT_SYMTAB_SHNDX, for symbols in sections past the first 65,280.
  std::string_view WideSectionIndexes;

  mutable PendingWarnings Warnings;
};

/// The GNU build id in a run of ELF notes, or an empty one.
BuildId buildIdInNotes(std::string_view Notes, bool LittleEndian,
                       uint64_t Alignment);

/// A file broke the build-id rule.
class WrongBuildId : public llvm::ErrorInfo<WrongBuildId> {
public:
  static char ID; // NOLINT: LLVM tells errors apart by this address.

  explicit WrongBuildId(BuildId Found) : Found(std::move(Found)) {}
  const BuildId &found() const { return Found; }
  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;

private:
  BuildId Found;
};

} // namespace llperf
