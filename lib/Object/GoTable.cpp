// Go's "pclntab" starts with a header that leads to its parts: names, files, a
// sorted table of functions with an entry for each, and columns that give a
// value for each instruction. A column is a run of pairs of varints, which add
// to the value (in zigzag form) and to the address.
//
// Two addresses are not in the table but in the runtime's `moduledata`, whose
// first field points to the header: where the lists of inlined calls are and,
// from Go 1.26, where the code starts.
//
// https://golang.org/s/go12symtab gives the design. pcHeader, moduledata and
// _func in Go's runtime give today's layout.
#include "Object/GoTable.h"

#include "Support/ByteCursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <array>

using namespace llvm::ELF;

namespace llperf {
namespace {

constexpr std::array<uint32_t, 3> Magics = {0xfffffffa, 0xfffffff0, 0xfffffff1};

/// The 32-bit fields that follow the name in a function's entry.
enum : uint8_t { FirstColumn = 2, MoreColumnCount = 5, UnitStart, StartLine };
/// Places among an entry's further columns and lists.
constexpr unsigned InlineColumn = 2, InlineList = 3;
constexpr uint8_t TopFrameFlag = 1, WritesStackPointerFlag = 2;

/// The words of moduledata.
namespace word {
constexpr size_t Names = 1, Functions = 13, FunctionFinder = 19, Text = 22;
constexpr size_t FunctionData118 = 38, FunctionData120 = 40, Count = 56;
} // namespace word

const ElfSection *ownSection(const ElfImage &Image) {
  const ElfSection *Section = Image.section(".gopclntab");
  return Section ? Section : Image.section(".data.rel.ro.gopclntab");
}

/// In a position-independent file, pointers are left for the loader to fill in.
void forEachPointer(const ElfImage &Image,
                    llvm::function_ref<void(LinkAddress, uint64_t)> Visit) {
  for (const ElfSection &Table : Image.sections())
    if (Table.Type == SHT_RELA && (Table.Flags & SHF_ALLOC))
      Image.forEachRelocation(Table, [&](const ElfRelocation &Next) {
        const std::optional<ElfSymbol> Target =
            Next.Symbol ? Image.symbolOf(Table, Next) : std::nullopt;
        Visit(LinkAddress(Next.Offset),
              Next.Addend.value_or(0) + (Target ? Target->Address.Value : 0));
      });
}

/// As they are once loaded. Zero where the file has none.
std::vector<uint64_t> wordsAt(const ElfImage &Image, LinkAddress Start,
                              size_t Count) {
  const unsigned Size = Image.addressSize();
  std::vector<uint64_t> Words;
  for (ByteCursor In(Image.bytesAt(Start), Image.isLittleEndian());
       Words.size() < Count;)
    Words.push_back(In.word(Size));
  forEachPointer(Image, [&](LinkAddress Place, uint64_t Value) {
    if (Place - Start < Count * Size)
      Words[(Place - Start) / Size] = Value;
  });
  return Words;
}

/// The first few aligned places in the segments with those flags that hold the
/// number.
std::vector<LinkAddress> placesOf(const ElfImage &Image, uint64_t Number,
                                  unsigned Size, uint32_t Flags) {
  constexpr size_t Most = 16;
  std::string Wanted;
  for (unsigned I = 0; I < Size; ++I)
    Wanted += char(Number >> 8 * (Image.isLittleEndian() ? I : Size - 1 - I));
  std::vector<LinkAddress> Places;
  for (const ElfSegment &Segment : Image.segments()) {
    if (Segment.Type != PT_LOAD || (Segment.Flags & Flags) != Flags)
      continue;
    const llvm::StringRef Bytes = Image.bytesAt(Segment.Address);
    for (size_t At = Bytes.find(Wanted);
         At != llvm::StringRef::npos && Places.size() < Most;
         At = Bytes.find(Wanted, At + 1))
      if ((Segment.Address.Value + At) % 4 == 0)
        Places.push_back(Segment.Address + At);
  }
  return Places;
}

/// Calls Visit with each run until it returns false.
template <typename Visitor>
void forEachRun(ByteCursor In, unsigned SmallestInstruction, Visitor Visit) {
  uint32_t End = 0, Value = UINT32_MAX;
  for (bool IsFirst = true;; IsFirst = false) {
    const uint32_t Change = In.uleb();
    if (Change == 0 && !IsFirst)
      return;
    Value += -(Change & 1) ^ Change >> 1;
    End += In.uleb() * SmallestInstruction;
    if (!In || !Visit(GoTable::Run{End, int32_t(Value)}))
      return;
  }
}

} // namespace

bool GoTable::mayBeIn(const ElfImage &Image) {
  if (ownSection(Image) || Image.section(".go.buildinfo") ||
      Image.section(".note.go.buildid"))
    return true;
  constexpr llvm::StringRef BuildInfo = "\xff Go buildinf:";
  // llvm-strip garbles the names of sections that Go's linker wrote.
  return Image.lacksSectionHeaders()
             ? llvm::StringRef(Image.bytes()).contains(BuildInfo)
             : llvm::any_of(Image.sections(), [&](const ElfSection &Section) {
                 return (Section.Flags & SHF_WRITE) &&
                        Section.Stored.starts_with(BuildInfo);
               });
}

std::shared_ptr<const GoTable> GoTable::find(const ImagePtr &Image) {
  if (!Image || Image->isRelocatable() || !mayBeIn(*Image))
    return nullptr;
  if (const ElfSection *Section = ownSection(*Image)) {
    GoTable Table(Image, Section->Address, Section->Stored);
    if (!Table.readHeader())
      return nullptr;
    if (Table.readModuleData() || Table.Layout == Version::Go116 ||
        Table.Text.Value != 0)
      return std::make_shared<GoTable>(std::move(Table));
    Image->warn(llvm::Twine(Section->Name) +
                " is not used: nothing says where its Go code starts");
    return nullptr;
  }
  // Another linker merges the table into a section of other data. That may hold
  // a whole Go program, but no moduledata points to the table of that one.
  const uint64_t Word = Image->addressSize();
  for (const uint64_t Magic : Magics)
    for (const uint64_t Instruction : {1, 2, 4}) {
      const uint64_t Start = Image->isLittleEndian()
                                 ? Word << 56 | Instruction << 48 | Magic
                                 : Magic << 32 | Instruction << 8 | Word;
      for (const LinkAddress Place : placesOf(*Image, Start, 8, PF_R))
        if (GoTable Table(Image, Place, Image->bytesAt(Place));
            Table.readHeader() && Table.readModuleData())
          return std::make_shared<GoTable>(std::move(Table));
    }
  return nullptr;
}

ByteCursor GoTable::at(uint64_t Offset) const {
  return {Bytes, Image->isLittleEndian(), Offset};
}

bool GoTable::readHeader() {
  const unsigned Word = Image->addressSize();
  ByteCursor Header = at(0);
  const auto *Magic = llvm::find(Magics, Header.u32());
  if (Magic == Magics.end())
    return false;
  Layout = Version(Magic - Magics.begin());
  Header.skip(2);
  SmallestInstruction = Header.u8();
  Header.skip(1);
  Count = Header.word(Word);
  Header.skip(Word); // The number of files.
  if (Layout != Version::Go116) {
    Text.Value = wordsAt(*Image, Address + 8 + 2 * Word, 1).front();
    Header.skip(Word);
  }
  Names = terminated(at(Header.word(Word)).rest());
  Units = Header.word(Word);
  Files = terminated(at(Header.word(Word)).rest());
  Columns = Header.word(Word);
  Functions = Header.word(Word);
  // A row for each function, and the end of the last.
  const size_t Cell = Layout == Version::Go116 ? Word : 4;
  const size_t Cells = at(Functions).remaining() / Cell;
  if (!Header || Cells == 0 || Count > (Cells - 1) / 2) {
    if (ownSection(*Image))
      Image->warn("its table of Go functions is damaged, so functions may have "
                  "no names");
    Count = Header && Cells != 0 ? (Cells - 1) / 2 : 0;
  }
  return Count != 0;
}

bool GoTable::readModuleData() {
  std::vector<LinkAddress> Places =
      placesOf(*Image, Address.Value, Image->addressSize(), PF_W);
  forEachPointer(*Image, [&](LinkAddress Place, uint64_t Value) {
    if (Value == Address.Value && Places.size() < 32)
      Places.push_back(Place);
  });
  for (const LinkAddress Place : Places) {
    const std::vector<uint64_t> Words = wordsAt(*Image, Place, word::Count);
    if (Words[word::Names] != Address.Value + (Names.data() - Bytes.data()) ||
        Words[word::Functions] != Address.Value + Functions)
      continue;
    if (Layout == Version::Go116)
      return true;
    size_t Data = Layout == Version::Go118 ? word::FunctionData118
                                           : word::FunctionData120;
    // From Go 1.26, which leaves the header's field zero, those lists follow
    // the functions. That finds them however many fields come before.
    const bool IsInTable = std::exchange(Text.Value, Words[word::Text]) == 0;
    while (IsInTable && Data < word::Count - 4 &&
           (Words[Data] <= Words[word::Functions] ||
            Words[Data] > Words[word::FunctionFinder]))
      ++Data;
    if (Data == word::Count - 4)
      return true;
    FunctionData.Value = Words[Data];
    // The table's end comes between them and the list of sections.
    constexpr size_t MostSections = 256;
    const size_t List = Data + 1 + IsInTable, Size = Words[List + 1];
    if (Size > 1 && Size <= MostSections && Words[List + 2] == Size) {
      const auto Rows = wordsAt(*Image, LinkAddress(Words[List]), 3 * Size);
      for (size_t I = 0; I < Rows.size(); I += 3)
        TextSections.push_back(
            {Rows[I], Rows[I + 1], LinkAddress(Rows[I + 2])});
      if (TextSections.front().Address != Text)
        TextSections.clear();
    }
    return true;
  }
  return false;
}

LinkAddress GoTable::startOf(size_t Index) const {
  const unsigned Cell = Layout == Version::Go116 ? Image->addressSize() : 4;
  const uint64_t Offset = at(Functions + 2 * Index * Cell).word(Cell);
  // A linker may put stubs between the sections.
  for (const TextSection &Section : llvm::reverse(TextSections))
    if (Section.Offset <= Offset)
      return Section.Address + (Offset - Section.Offset);
  return Text + Offset;
}

const char *GoTable::nameAt(uint32_t Offset) const {
  return Offset < Names.size() ? &Names[Offset] : nullptr;
}

GoTable::Function GoTable::operator[](size_t Index) const {
  const unsigned Cell = Layout == Version::Go116 ? Image->addressSize() : 4;
  const uint64_t Name =
      Functions + at(Functions + (2 * Index + 1) * Cell).word(Cell) + Cell;
  ByteCursor Entry = at(Name);
  const uint32_t Offset = Entry.u32();
  LinkRange Range{startOf(Index), startOf(Index + 1)};
  for (const TextSection &Section : TextSections)
    if (const LinkAddress End =
            Section.Address + (Section.End - Section.Offset);
        Range.contains(End))
      Range.End = End;
  return {Range, Entry && Range.Start < Range.End ? nameAt(Offset) : nullptr,
          Name + 4};
}

std::optional<GoTable::Function> GoTable::functionAt(LinkAddress Where) const {
  size_t First = 0;
  for (size_t Size = Count; Size > 1; Size -= Size / 2)
    First += startOf(First + Size / 2) <= Where ? Size / 2 : 0;
  const Function Found = (*this)[First];
  return Found.Name && Found.Range.contains(Where) ? std::optional(Found)
                                                   : std::nullopt;
}

uint32_t GoTable::field(const Function &Of, unsigned Index) const {
  return at(Of.Fields + 4 * uint64_t(Index)).u32();
}

uint64_t GoTable::flagsOf(const Function &Of) const {
  return Of.Fields + 4 * (StartLine + (Layout == Version::Go120));
}

uint32_t GoTable::startLine(const Function &Of) const {
  return Layout == Version::Go120 ? field(Of, StartLine) : 0;
}

bool GoTable::isOutermost(const Function &Of) const {
  // Go 1.16 has no flags.
  return (at(flagsOf(Of) + 1).u8() & TopFrameFlag) ||
         (Layout == Version::Go116 &&
          Of.Name == std::string_view("runtime.goexit"));
}

bool GoTable::switchesStacks(const Function &Of) const {
  return at(flagsOf(Of) + 1).u8() & WritesStackPointerFlag;
}

ByteCursor GoTable::columnOf(const Function &In, Column Which) const {
  uint32_t Offset = 0;
  if (Which != Column::InlinedCall)
    Offset = field(In, FirstColumn + unsigned(Which));
  else if (field(In, MoreColumnCount) > InlineColumn)
    Offset = at(flagsOf(In) + 4 + 4 * InlineColumn).u32();
  return at(Offset == 0 ? Bytes.size() : Columns + Offset);
}

void GoTable::decode(const Function &In, Column Which,
                     std::vector<Run> &Into) const {
  Into.clear();
  const uint64_t Size = In.Range.End - In.Range.Start;
  forEachRun(columnOf(In, Which), SmallestInstruction, [&](Run Next) {
    // A damaged column could run through the whole table for each function.
    if (!Into.empty() && Next.End <= Into.back().End)
      return false;
    Into.push_back(Next);
    return Next.End < Size;
  });
}

std::optional<int32_t> GoTable::valueAt(const Function &In, Column Which,
                                        LinkAddress Where) const {
  std::optional<int32_t> Found;
  int64_t Last = -1;
  forEachRun(columnOf(In, Which), SmallestInstruction, [&](Run Next) {
    if (Where - In.Range.Start < Next.End)
      Found = Next.Value;
    return !Found && std::exchange(Last, Next.End) < Next.End;
  });
  return Found;
}

const char *GoTable::fileName(const Function &In, int32_t Number) const {
  ByteCursor Entry = at(Units + 4 * (uint64_t(field(In, UnitStart)) + Number));
  const uint32_t Offset = Entry.u32();
  return Number >= 0 && Entry && Offset < Files.size() ? &Files[Offset]
                                                       : nullptr;
}

std::optional<GoTable::InlinedCall> GoTable::inlinedCall(const Function &In,
                                                         int32_t Number) const {
  if (Number < 0 || at(flagsOf(In) + 3).u8() <= InlineList)
    return std::nullopt;
  const uint64_t Lists =
      flagsOf(In) + 4 + 4 * uint64_t(field(In, MoreColumnCount));
  const unsigned Word = Image->addressSize();
  // Go 1.16 has aligned pointers in place of offsets.
  const LinkAddress List =
      Layout == Version::Go116
          ? LinkAddress(
                at(llvm::alignTo(Lists, Word) + InlineList * Word).word(Word))
          : FunctionData + at(Lists + 4 * InlineList).u32();
  if (List.Value == 0 || (Layout != Version::Go116 && FunctionData.Value == 0))
    return std::nullopt;
  const bool IsShort = Layout == Version::Go120;
  ByteCursor Row(Image->bytesAt(List), Image->isLittleEndian(),
                 uint64_t(Number) * (IsShort ? 16 : 20) + (IsShort ? 4 : 12));
  const uint32_t Name = Row.u32();
  const InlinedCall Call{nameAt(Name), Row.u32(), IsShort ? Row.u32() : 0};
  const bool IsSound = Row && Call.Name && (Name == 0 || !Call.Name[-1]) &&
                       Call.CallSite < In.Range.End - In.Range.Start;
  return IsSound ? std::optional(Call) : std::nullopt;
}

} // namespace llperf
