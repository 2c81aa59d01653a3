// A jitdump is a log that a runtime appends to as it compiles: a header, then
// timed records. A load gives a function's address, name and code, a move its
// new address. Two more give the lines and the call-frame rules of a load still
// to come. See tools/perf/Documentation/jitdump-specification.txt in Linux.
#include "Object/JitCode.h"
#include "Support/ByteCursor.h"
#include "Support/Lines.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"

namespace llperf {
namespace {

constexpr size_t MostRecords = 10'000'000, MostRows = 50'000'000;

/// Node 20 writes file names from freed memory: of the right length, but with
/// junk, zeros included, for the first bytes.
class V8FileNames {
public:
  /// Base is the lowest address that one of the function's Rows can have.
  V8FileNames(const JitFunction &Function, std::string_view Rows, uint64_t Base,
              bool LittleEndian)
      : NameAndScript(
            llvm::StringRef(Function.Name).rsplit(':').first.rsplit(':').first),
        Base(Base), Size(Function.Size),
        Padding(Rows.size() - (Rows.find_last_not_of('\0') + 1)),
        LittleEndian(LittleEndian) {}

  std::string_view read(ByteCursor &Rows) const {
    std::string_view Rest = Rows.rest();
    size_t End = Rest.find('\0');
    while (End != std::string_view::npos &&
           !isRowOrPadding(Rest.substr(End + 1)))
      End = Rest.find('\0', End + 1);
    std::string_view Written = Rows.take(End);
    Rows.skip(1);
    return Written.find('\0') == std::string_view::npos ? Written
                                                        : ownScript(Written);
  }

private:
  bool isRowOrPadding(std::string_view Rest) const {
    return Rest.size() <= Padding ||
           ByteCursor(Rest, LittleEndian).u64() - Base <= Size;
  }

  /// The function's script, if Spoilt is a copy of that path with its first
  /// bytes overwritten. Else nothing: the code was inlined from elsewhere.
  std::string_view ownScript(llvm::StringRef Spoilt) const {
    constexpr size_t Overwritten = 16;
    llvm::StringRef Script = NameAndScript.take_back(Spoilt.size());
    bool IsSame = NameAndScript.drop_back(Script.size()).ends_with(" ") &&
                  Script.substr(Overwritten) == Spoilt.substr(Overwritten);
    return IsSame ? Script : "";
  }

  /// V8 calls a function `NAME PATH:LINE:COLUMN`.
  llvm::StringRef NameAndScript;
  uint64_t Base, Size;
  size_t Padding;
  bool LittleEndian;
};

} // namespace

class JitCode::DumpReader {
public:
  explicit DumpReader(JitCode &Dump) : Dump(Dump) {}

  llvm::Error read() {
    constexpr uint64_t UsesCycleCounter = 1;
    constexpr uint32_t MarkOfV8 = 0xdeadbeef, LeastHeaderSize = 40;
    std::string_view Bytes = Dump.File.bytes();
    LittleEndian = Bytes.starts_with("DTiJ");
    ByteCursor Header(Bytes, LittleEndian, 8);
    uint32_t HeaderSize = Header.u32();
    Dump.Machine = Header.u32();
    IsV8 = Header.u32() == MarkOfV8;
    Header.skip(12); // The process and a time.
    Dump.MonotonicTimes = !(Header.u64() & UsesCycleCounter);
    ByteCursor Records(Bytes, LittleEndian, HeaderSize);
    if (!LittleEndian && !Bytes.starts_with("JiTD"))
      return makeError("not a jitdump file");
    if (HeaderSize < LeastHeaderSize || !Records)
      return makeError("its header is damaged or cut short");
    llvm::Error Failure = readRecords(Records);
    removeLineShift();
    return Failure;
  }

private:
  enum RecordType : uint8_t { CodeLoad, CodeMove, DebugInfo, Unwinding = 4 };

  llvm::Error readRecords(ByteCursor In) {
    constexpr uint64_t RecordHeaderSize = 16;
    for (size_t Count = 0; !In.atEnd(); ++Count) {
      size_t Offset = Dump.File.bytes().size() - In.remaining();
      uint32_t Type = In.u32(), Size = In.u32();
      uint64_t Time = In.u64();
      // Some runtimes grow the file ahead of what they write.
      if (In && Size == 0 && Time == 0)
        break;
      if (Count == MostRecords)
        return makeError("it has more than the limit of 10 million records");
      ByteCursor Body(In.take(Size - RecordHeaderSize), LittleEndian);
      if (!In || !readRecord(Type, Time, Body))
        noteDamage(
            "the record at offset " + llvm::Twine(Offset) +
            " is damaged or cut short; " +
            (In ? "the rest is used" : "only what comes before it is used"));
    }
    return llvm::Error::success();
  }

  void noteDamage(const llvm::Twine &What) {
    if (Dump.Damage.empty())
      Dump.Damage = What.str();
  }

  bool readRecord(uint32_t Type, uint64_t Time, ByteCursor &Body) {
    if (Type == CodeLoad)
      readLoad(Time, Body);
    else if (Type == CodeMove)
      readMove(Time, Body);
    else if (Type == DebugInfo)
      setLinesAside(Body);
    else if (Type == Unwinding)
      setRulesAside(Body);
    return static_cast<bool>(Body);
  }

  void readLoad(uint64_t Time, ByteCursor &Body) {
    Body.skip(16); // The process, the thread and the address again.
    JitFunction Function;
    Function.LoadedAt = Time;
    Function.Start = RuntimeAddress(Body.u64());
    Function.Size = Body.u64();
    uint64_t Serial = Body.u64();
    Function.Name = Body.cString();
    Function.Code = Body.rest().substr(0, Function.Size);
    Function.EhFrame = std::exchange(RulesAhead, {});
    if (!Body)
      return;
    if (Function.Name.size() > LongestLine) {
      noteDamage("skipped code whose name is longer than the limit of 1 MiB");
      return;
    }
    if (auto Waiting = LinesAhead.extract(Function.Start.Value);
        Waiting && !readLines({Waiting.mapped(), LittleEndian}, Function))
      Body.fail();
    Unindexed.emplace_back(Serial, Dump.Functions.size());
    Dump.Functions.push_back(Function);
  }

  void readMove(uint64_t Time, ByteCursor &Body) {
    Body.skip(24); // The process, the thread, an address and the old one.
    RuntimeAddress To(Body.u64());
    uint64_t Size = Body.u64();
    for (auto [Serial, Index] : Unindexed)
      BySerial[Serial] = Index;
    Unindexed.clear();
    auto Known = BySerial.find(Body.u64());
    if (!Body || Known == BySerial.end())
      return;
    JitFunction Moved = Dump.Functions[Known->second];
    Moved.Start = To;
    Moved.Size = Size;
    Moved.LoadedAt = Time;
    Dump.Functions.push_back(Moved);
  }

  void setLinesAside(ByteCursor &Body) {
    uint64_t Start = Body.u64();
    LinesAhead[Start] = Body.rest();
  }

  /// .eh_frame comes first, and then .eh_frame_hdr.
  void setRulesAside(ByteCursor &Body) {
    const uint64_t Size = Body.u64(), HeaderSize = Body.u64();
    Body.skip(8); // How much of it is in the process's memory.
    RulesAhead = Body.take(Size - HeaderSize);
  }

  /// `perf inject` puts the code behind an ELF header, and V8, LLVM and Dart
  /// add its size to the addresses of lines. Only V8 marks its files. In the
  /// others it shows: no line starts before that offset, and a function's first
  /// starts just there, or its last after its end.
  void removeLineShift() {
    uint64_t Lowest = UINT64_MAX, Overshoot = 0;
    for (const JitFunction &Function : Dump.Functions)
      if (const auto Rows = Dump.linesOf(Function); !Rows.empty()) {
        const uint64_t Last = Rows.back().Offset;
        Lowest = std::min(Lowest, Rows.front().Offset);
        Overshoot = std::max(Overshoot, Last - std::min(Last, Function.Size));
      }
    const auto Fits = [&](uint64_t Shift) {
      return Shift <= Lowest && Overshoot != 0 && Overshoot <= Shift;
    };
    // perf has since added a program header, which makes it 0x80.
    const bool IsFirstLine = Lowest == 0x40 || Lowest == elfHeaderSize() ||
                             (Lowest == 0x80 && Fits(0x80));
    const uint64_t Shift = IsFirstLine ? Lowest : Fits(0x40) ? 0x40 : 0;
    for (JitLine &Row : Dump.Lines)
      Row.Offset -= IsV8 ? 0 : Shift;
  }

  uint64_t elfHeaderSize() const {
    using namespace llvm::ELF;
    return Dump.Machine == EM_386 || Dump.Machine == EM_ARM
               ? sizeof(Elf32_Ehdr)
               : sizeof(Elf64_Ehdr);
  }

  /// V8 has the column in place of the discriminator.
  bool readLines(ByteCursor Body, JitFunction &Function) {
    constexpr uint64_t SmallestRow = 17;
    uint64_t Base = Function.Start.Value + (IsV8 ? elfHeaderSize() : 0);
    uint64_t Count = Body.u64();
    std::vector<JitLine> &Lines = Dump.Lines;
    size_t First = Lines.size();
    if (std::min<uint64_t>(Count, Body.remaining() / SmallestRow) >
        MostRows - First) {
      noteDamage("skipped line numbers past the limit of 50 million");
      return true;
    }
    std::optional<V8FileNames> V8;
    if (IsV8)
      V8.emplace(Function, Body.rest(), Base, LittleEndian);
    JitLine Row;
    for (uint64_t I = 0; I < Count && Body; ++I) {
      Row.Offset = Body.u64() - Base;
      Row.Line = Body.u32();
      uint32_t Discriminator = Body.u32();
      Row.Column = IsV8 ? Discriminator : 0;
      if (std::string_view Name = V8 ? V8->read(Body) : Body.cString();
          Name != "\xff")
        Row.File = Name;
      if (Body)
        Lines.push_back(Row);
    }
    std::span<JitLine> Added = std::span(Lines).subspan(First);
    if (!std::ranges::is_sorted(Added, {}, &JitLine::Offset))
      std::ranges::stable_sort(Added, {}, &JitLine::Offset);
    Function.FirstLine = First;
    Function.LineCount = Added.size();
    return static_cast<bool>(Body);
  }

  JitCode &Dump;
  bool LittleEndian = true, IsV8 = false;
  /// By address, since a function's lines come before it does.
  absl::flat_hash_map<uint64_t, std::string_view> LinesAhead;
  std::string_view RulesAhead;
  /// Most runtimes move no code, so a load is indexed only once a move follows.
  absl::flat_hash_map<uint64_t, size_t> BySerial;
  std::vector<std::pair<uint64_t, size_t>> Unindexed;
};

llvm::Expected<JitCode> JitCode::fromDump(MappedFile File) {
  JitCode Dump(std::move(File));
  if (llvm::Error E = DumpReader(Dump).read())
    return E;
  // Compiler threads take their timestamps before their turn to write.
  if (!std::ranges::is_sorted(Dump.Functions, {}, &JitFunction::LoadedAt))
    std::ranges::stable_sort(Dump.Functions, {}, &JitFunction::LoadedAt);
  return Dump;
}

} // namespace llperf
