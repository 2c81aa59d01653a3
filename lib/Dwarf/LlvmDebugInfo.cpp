// Frames from LLVM's DWARFContext. LLVM finds the unit, the chain of inlined
// calls and the row of each address; this file only turns those into our
// frames. It is the one file that includes LLVM's heavy DWARF headers.
#include "Dwarf/LlvmDebugInfo.h"

#include "Dwarf/Batch.h"
#include "Dwarf/GoLines.h"
#include "Dwarf/ScopeSpelling.h"

#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <map>

using llvm::DWARFDie;
using llvm::DWARFUnit;
using llvm::object::SectionedAddress;
namespace dw = llvm::dwarf;

namespace llperf::dwarf {
namespace {

using PathKind = llvm::DILineInfoSpecifier::FileLineInfoKind;
using Table = llvm::DWARFDebugLine::LineTable;

/// Gives the sections of a relocatable file the addresses that we gave them.
class SectionLayout : public llvm::LoadedObjectInfoHelper<SectionLayout> {
public:
  explicit SectionLayout(const ElfImage &Image) : Image(Image) {}

  uint64_t
  getSectionLoadAddress(const llvm::object::SectionRef &Of) const override {
    return Image.isRelocatable() && Of.getIndex() < Image.sections().size()
               ? Image.sections()[Of.getIndex()].Address.Value
               : 0;
  }

private:
  const ElfImage &Image;
};

std::string_view viewOf(const char *Text) { return Text ? Text : ""; }

/// The entry that declares what this one defines or copies.
DWARFDie declaringEntry(DWARFDie Entry) {
  // Real chains have three links. A damaged one can be a cycle.
  constexpr unsigned MostLinks = 16;
  for (unsigned Link = 0; Link < MostLinks; ++Link) {
    DWARFDie Next =
        Entry.getAttributeValueAsReferencedDie(dw::DW_AT_abstract_origin);
    if (!Next)
      Next = Entry.getAttributeValueAsReferencedDie(dw::DW_AT_specification);
    if (!Next)
      break;
    Entry = Next;
  }
  return Entry;
}

class Reader final : public LlvmDebugInfo {
public:
  Reader(ImagePtr Opened, const Companions &Others);

  FrameTable lookup(std::span<const LinkAddress> Addresses, Depth Wanted,
                    Workers Threads) override;
  std::vector<LinkAddress> changesIn(LinkAddress Start, uint64_t Size) override;
  const Declaration *variableAt(LinkAddress Address) override;
  std::string qualifiedName(const Declaration &Entry) override;
  std::vector<std::string> takeProblems() override { return Problems.take(); }
  std::vector<Local> localsAt(LinkAddress Address) override;

private:
  void complain(const std::string &Message);
  DWARFUnit *unitAt(uint64_t Address);
  DWARFUnit &entriesOf(DWARFUnit &Skeleton);
  SectionedAddress sectioned(uint64_t Address) const;
  const Table *linesOf(DWARFUnit &Holder);
  const SourceFile *file(DWARFUnit &Holder, uint64_t Number);
  const Declaration *declaration(DWARFDie Entry);
  std::optional<Frame> rowAt(DWARFUnit &Holder, uint64_t Address, Depth Wanted);
  void appendFrames(uint64_t Address, Depth Wanted, std::vector<Frame> &Frames);

  ImagePtr Image;
  std::unique_ptr<GoLines> Go;
  PendingWarnings Problems;
  bool HasComplained = false;
  std::unique_ptr<llvm::object::ObjectFile> Object;
  /// Null if there is no DWARF, or LLVM refuses the file.
  std::unique_ptr<llvm::DWARFContext> Dwarf;
  std::optional<RangeMap> UnitByAddress;
  std::vector<std::string> SplitFolders;
  /// A split unit takes its lines from its skeleton.
  llvm::DenseMap<const DWARFUnit *, DWARFUnit *> SplitUnits, Skeletons;

  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Strings{Memory};
  std::map<std::pair<const DWARFUnit *, uint64_t>, SourceFile> Files;
  std::map<const llvm::DWARFDebugInfoEntry *, Declaration> Declarations;
  llvm::DenseMap<const Declaration *, DWARFDie> Entries;
};

Reader::Reader(ImagePtr Opened, const Companions &Others)
    : Image(std::move(Opened)),
      Go(Others.Go ? std::make_unique<GoLines>(Others.Go) : nullptr),
      SplitFolders(Others.SplitFolders) {
  const ElfSection *Info = Image->section(".debug_info");
  if (!Info || Info->Name.starts_with(".z")) {
    if (Info || Image->section(".debug_line"))
      Problems.add("LLVM's reader reads neither .zdebug sections, nor line "
                   "tables that have no units");
    return;
  }
  if (Image->section(".gnu_debugaltlink") || Image->section(".debug_sup"))
    Problems.add("LLVM's reader cannot read the file that it shares through "
                 "dwz, so some names are missing");
  if (llvm::Error Failure = llvm::object::ObjectFile::createELFObjectFile(
                                {Image->bytes(), Image->path()})
                                .moveInto(Object)) {
    complain(llvm::toString(std::move(Failure)));
    return;
  }
  const auto Package = llvm::find_if(Others.PackagePaths, FileIdentity::of);
  const auto Report = [this](llvm::Error Why) {
    complain(llvm::toString(std::move(Why)));
  };
  const SectionLayout Layout(*Image);
  Dwarf = llvm::DWARFContext::create(
      *Object, llvm::DWARFContext::ProcessDebugRelocations::Process, &Layout,
      Package == Others.PackagePaths.end() ? "" : *Package, Report, Report);
}

/// One damaged byte can make LLVM complain of every entry after it.
void Reader::complain(const std::string &Message) {
  if (!std::exchange(HasComplained, true))
    Problems.add("LLVM's reader: " + Message);
}

/// LLVM's own search trusts .debug_aranges, which it does not relocate.
DWARFUnit *Reader::unitAt(uint64_t Address) {
  if (!Dwarf ||
      !Image->isLive({LinkAddress(Address), LinkAddress(Address + 1)}))
    return nullptr;
  if (!UnitByAddress) {
    std::vector<RangeMap::Range> Ranges;
    for (const std::unique_ptr<DWARFUnit> &Each : Dwarf->compile_units())
      if (const auto Own =
              llvm::expectedToOptional(Each->collectAddressRanges()))
        for (const llvm::DWARFAddressRange &Range : *Own)
          if (Image->isLive(
                  {LinkAddress(Range.LowPC), LinkAddress(Range.HighPC)}))
            Ranges.push_back({Range.LowPC, Range.HighPC, Each->getOffset()});
    UnitByAddress.emplace(std::move(Ranges));
  }
  const RangeMap::Range *Found = UnitByAddress->find(Address);
  return Found ? Dwarf->getCompileUnitForOffset(Found->Value)
               : Dwarf->getCompileUnitForCodeAddress(Address);
}

/// Its split unit, if it has one that is found, or else itself.
DWARFUnit &Reader::entriesOf(DWARFUnit &Skeleton) {
  DWARFUnit *&Known = SplitUnits[&Skeleton];
  if (Known)
    return *Known;
  Known = &Skeleton;
  const llvm::StringRef Name = dw::toStringRef(
      Skeleton.getUnitDIE().find({dw::DW_AT_dwo_name, dw::DW_AT_GNU_dwo_name}));
  if (Name.empty())
    return Skeleton;
  // Each try begins with the package and the recorded path.
  for (const std::string &Folder : SplitFolders)
    if (const DWARFDie Root = Skeleton.getNonSkeletonUnitDIE(
            /*ExtractUnitDIEOnly=*/true,
            (Folder + "/" + llvm::sys::path::filename(Name)).str()))
      Known = Root.getDwarfUnit();
  if (Known == &Skeleton)
    complain("cannot find the split debug file " + Name.str());
  Skeletons[Known] = &Skeleton;
  return *Known;
}

SectionedAddress Reader::sectioned(uint64_t Address) const {
  if (Image->isRelocatable())
    for (const ElfSection &Section : Image->sections())
      if (Section.isCode() && Section.range().contains(LinkAddress(Address)))
        return {Address, Section.Index};
  return {Address, SectionedAddress::UndefSection};
}

const Table *Reader::linesOf(DWARFUnit &Holder) {
  return Dwarf->getLineTableForUnit(&Holder);
}

const SourceFile *Reader::file(DWARFUnit &Holder, uint64_t Number) {
  DWARFUnit &Owner = Skeletons.contains(&Holder) ? *Skeletons[&Holder] : Holder;
  const auto [Known, IsNew] = Files.try_emplace({&Owner, Number});
  SourceFile &File = Known->second;
  const Table *Lines = IsNew && !Owner.isDWOUnit() ? linesOf(Owner) : nullptr;
  if (Lines && Lines->hasFileAtIndex(Number)) {
    const auto PathAs = [&](PathKind Kind) {
      std::string Path;
      Lines->getFileNameByIndex(Number, viewOf(Owner.getCompilationDir()), Kind,
                                Path);
      return Strings.save(Path);
    };
    File.Path = PathAs(PathKind::AbsoluteFilePath);
    File.RelativePath = PathAs(PathKind::RelativeFilePath);
    if (Lines->Prologue.ContentTypes.HasMD5)
      File.Checksum =
          llvm::toStringRef(Lines->Prologue.getFileNameEntry(Number).Checksum);
  }
  return File.Path.empty() ? nullptr : &File;
}

const Declaration *Reader::declaration(DWARFDie Entry) {
  const auto [Known, IsNew] =
      Declarations.try_emplace(Entry.getDebugInfoEntry());
  Declaration &Made = Known->second;
  if (!IsNew)
    return &Made;
  Entries[&Made] = Entry;
  Made.LinkageName = viewOf(Entry.getLinkageName());
  Made.Name = viewOf(Entry.getShortName());
  Made.Line = Entry.getDeclLine();
  // LLVM gives an implicit constant no unit.
  if (const auto Number = Entry.findRecursively(dw::DW_AT_decl_file)) {
    Made.FileIsImplicit = Number->getForm() == dw::DW_FORM_implicit_const;
    const DWARFUnit *Holder = Number->getUnit();
    Made.File = file(Holder ? *const_cast<DWARFUnit *>(Holder)
                            : *declaringEntry(Entry).getDwarfUnit(),
                     Number->getRawUValue());
  }
  return &Made;
}

std::optional<Frame> Reader::rowAt(DWARFUnit &Holder, uint64_t Address,
                                   Depth Wanted) {
  const Table *Lines = linesOf(Holder);
  uint32_t Number =
      Lines ? Lines->lookupAddress(sectioned(Address)) : UINT32_MAX;
  if (!Lines || Number >= Lines->Rows.size())
    return std::nullopt;
  if (Wanted == Depth::NonzeroLines)
    for (uint32_t End = Number + 1;
         End > 0 && !Lines->Rows[End - 1].EndSequence; --End)
      if (Lines->Rows[End - 1].Line != 0) {
        Number = End - 1;
        break;
      }
  const llvm::DWARFDebugLine::Row &Row = Lines->Rows[Number];
  return Frame{.File = file(Holder, Row.File),
               .Line = Row.Line,
               .Column = Row.Column,
               .Discriminator = Row.Discriminator};
}

void Reader::appendFrames(uint64_t Address, Depth Wanted,
                          std::vector<Frame> &Frames) {
  DWARFUnit *Holder = unitAt(Address);
  if (!Holder)
    return;
  const std::optional<Frame> Row = rowAt(*Holder, Address, Wanted);
  llvm::SmallVector<DWARFDie, 8> Chain;
  if (Wanted == Depth::Inlines)
    entriesOf(*Holder).getInlinedChainForAddress(Address, Chain);
  if (Chain.empty() && Row)
    Frames.push_back(*Row);
  Frame Next = Row.value_or(Frame());
  for (const DWARFDie Call : Chain) {
    Next.Function = declaration(Call);
    Next.Start = LinkAddress(
        dw::toAddress(Call.find(dw::DW_AT_low_pc), Frame::NoStart.Value));
    Frames.push_back(Next);
    uint32_t CallFile = 0;
    Call.getCallerFrame(CallFile, Next.Line, Next.Column, Next.Discriminator);
    Next.File =
        Call.find(dw::DW_AT_call_file) ? file(*Holder, CallFile) : nullptr;
  }
}

FrameTable Reader::lookup(std::span<const LinkAddress> Addresses, Depth Wanted,
                          Workers Threads) {
  Batch Requests(Addresses);
  for (const Batch::Group &All :
       Requests.groupBy(RangeMap({{0, UINT64_MAX, 0}})))
    Requests.answer(All, [&](Batch::Addresses Run, FrameList &Found) {
      for (const uint64_t Address : Run) {
        appendFrames(Address, Wanted, Found.Frames);
        Found.endAddress();
      }
    });
  if (Go)
    Go->lookup(Requests, Wanted, Threads);
  return std::move(Requests).finish();
}

std::vector<LinkAddress> Reader::changesIn(LinkAddress Start, uint64_t Size) {
  std::vector<uint64_t> Changes{Start.Value};
  if (DWARFUnit *Holder = unitAt(Start.Value)) {
    std::vector<uint32_t> Rows;
    if (const Table *Lines = linesOf(*Holder);
        Lines && Lines->lookupAddressRange(sectioned(Start.Value), Size, Rows))
      for (const uint32_t Row : Rows)
        Changes.insert(Changes.end(), {Lines->Rows[Row].Address.Address,
                                       Lines->Rows[Row + 1].Address.Address});
    llvm::SmallVector<DWARFDie, 8> Pending;
    entriesOf(*Holder).getInlinedChainForAddress(Start.Value, Pending);
    if (!Pending.empty())
      Pending.assign(1, DWARFDie(Pending.back()));
    while (!Pending.empty()) {
      const DWARFDie Scope = Pending.pop_back_val();
      llvm::append_range(Pending, Scope.children());
      if (const auto Ranges =
              llvm::expectedToOptional(Scope.getAddressRanges()))
        for (const llvm::DWARFAddressRange &Range : *Ranges)
          Changes.insert(Changes.end(), {Range.LowPC, Range.HighPC});
    }
  }
  if (Go && Changes.size() == 1)
    Go->appendChanges(Start, Size, Changes);
  llvm::erase_if(Changes, [&](uint64_t Address) {
    return Address != Start.Value && Address - Start.Value >= Size;
  });
  std::ranges::sort(Changes);
  return {Changes.begin(), std::unique(Changes.begin(), Changes.end())};
}

const Declaration *Reader::variableAt(LinkAddress Address) {
  if (!Dwarf)
    return nullptr;
  for (const std::unique_ptr<DWARFUnit> &Each : Dwarf->compile_units())
    if (const DWARFDie Variable =
            entriesOf(*Each).getVariableForAddress(Address.Value))
      return declaration(Variable);
  return nullptr;
}

std::string Reader::qualifiedName(const Declaration &Entry) {
  constexpr unsigned MostScopes = 64;

  std::string Name(Entry.Name);
  DWARFDie Scope = Entries.lookup(&Entry);
  if (!Scope || Name.empty())
    return Name;
  Scope = declaringEntry(Scope);
  if (!hasScopedNames(dw::toUnsigned(
          Scope.getDwarfUnit()->getUnitDIE().find(dw::DW_AT_language),
          dw::DW_LANG_C_plus_plus)))
    return Name;
  for (unsigned Level = 0; Level < MostScopes; ++Level) {
    Scope = Scope.getParent();
    if (!Scope || !Scope.getParent())
      break;
    const Declaration &Outer = *declaration(Scope);
    Scope = declaringEntry(Scope);
    if (!Outer.Name.empty())
      Name.insert(0, "::").insert(0, Outer.Name);
    else if (Scope.getTag() != dw::DW_TAG_lexical_block &&
             Scope.getTag() != dw::DW_TAG_subprogram)
      Name = unnamedScope(Scope.getTag(), Outer,
                          dw::toUnsigned(Scope.find(dw::DW_AT_decl_column), 0),
                          Name)
                 .append("::")
                 .append(Name);
  }
  return Name;
}

std::vector<Local> Reader::localsAt(LinkAddress Address) {
  std::vector<Local> Found;
  if (Dwarf)
    for (const llvm::DILocal &Each :
         Dwarf->getLocalsForAddress(sectioned(Address.Value)))
      Found.push_back({Each.FunctionName, Each.Name, Each.DeclFile,
                       Each.DeclLine, Each.FrameOffset, Each.Size,
                       Each.TagOffset});
  return Found;
}

} // namespace

std::unique_ptr<LlvmDebugInfo> LlvmDebugInfo::create(ImagePtr Image,
                                                     const Companions &Others) {
  return std::make_unique<Reader>(std::move(Image), Others);
}

} // namespace llperf::dwarf
