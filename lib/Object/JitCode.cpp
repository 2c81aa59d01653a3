#include "Object/JitCode.h"

#include "Object/ByteCursor.h"
#include "Support/Text.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

namespace llperf {
namespace {

bool consumeHexWord(llvm::StringRef &Line, uint64_t &Value) {
  Line.consume_front_insensitive("0x");
  if (Line.consumeInteger(16, Value) || Line.ltrim().size() == Line.size())
    return false;
  Line = Line.ltrim();
  return true;
}

/// The PATH of V8's `NAME PATH:LINE:COLUMN`, if Spoilt is a copy of it with its
/// first bytes overwritten. Else nothing: the code was inlined from elsewhere.
std::string_view ownScript(llvm::StringRef FunctionName,
                           llvm::StringRef Spoilt) {
  constexpr size_t Overwritten = 16;
  llvm::StringRef Head = FunctionName.rsplit(':').first.rsplit(':').first;
  llvm::StringRef Script = Head.take_back(Spoilt.size());
  bool IsSame = Head.drop_back(Script.size()).ends_with(" ") &&
                Script.substr(Overwritten) == Spoilt.substr(Overwritten);
  return IsSame ? Script : "";
}

/// Which function is at each address, as later ones overwrite earlier ones.
class AddressSpace {
public:
  void load(const JitFunction &Function) {
    RuntimeAddress End =
        Function.Start + std::min(Function.Size, ~Function.Start.Value);
    splitAt(Function.Start);
    splitAt(End);
    auto Old = Pieces.lower_bound(Function.Start);
    // Each overwritten piece remembers for itself, so that a warning counts
    // only the addresses that really are in doubt.
    for (RuntimeAddress At = Function.Start; At < End;) {
      if (Old == Pieces.end() || Old->first != At) {
        RuntimeAddress GapEnd =
            Old == Pieces.end() ? End : std::min(End, Old->first);
        Old = Pieces.emplace_hint(Old, At, Piece{GapEnd, {&Function}});
      }
      JitCode::Answer &Held = Old->second.Held;
      Held = {&Function,
              Held.WasReused || Held.Function->Name != Function.Name};
      At = Old->second.End;
      Old = std::next(mergeWithPrevious(Old));
    }
  }

  JitCode::Answer find(RuntimeAddress Where) const {
    auto After = Pieces.upper_bound(Where);
    if (After == Pieces.begin() || Where >= (--After)->second.End)
      return {};
    return After->second.Held;
  }

private:
  struct Piece {
    RuntimeAddress End;
    JitCode::Answer Held;
  };
  using Position = std::map<RuntimeAddress, Piece>::iterator;

  void splitAt(RuntimeAddress Where) {
    auto After = Pieces.lower_bound(Where);
    if (After == Pieces.begin())
      return;
    if (Piece &Before = std::prev(After)->second; Where < Before.End) {
      Pieces.emplace_hint(After, Where, Before);
      Before.End = Where;
    }
  }

  Position mergeWithPrevious(Position Here) {
    if (Here == Pieces.begin())
      return Here;
    auto Previous = std::prev(Here);
    Piece &Before = Previous->second;
    if (Before.Held.Function != Here->second.Held.Function ||
        Before.Held.WasReused != Here->second.Held.WasReused)
      return Here;
    Before.End = Here->second.End;
    Pieces.erase(Here);
    return Previous;
  }

  std::map<RuntimeAddress, Piece> Pieces;
};

} // namespace

JitCode JitCode::fromMap(MappedFile File) {
  JitCode Map(std::move(File));
  size_t Skipped = 0;
  for (llvm::StringRef Line : contentLines(Map.File.bytes())) {
    JitFunction Function;
    if (consumeHexWord(Line, Function.Start.Value) &&
        consumeHexWord(Line, Function.Size)) {
      Function.Name = Line;
      Map.Functions.push_back(Function);
    } else {
      ++Skipped;
    }
  }
  if (Skipped != 0)
    Map.Damage = "skipped " + std::to_string(Skipped) +
                 (Skipped == 1 ? " line that is" : " lines that are") +
                 " not START SIZE NAME";
  return Map;
}

class JitCode::DumpReader {
public:
  explicit DumpReader(JitCode &Dump) : Dump(Dump) {}

  llvm::Error read() {
    constexpr uint64_t UsesCycleCounter = 1;
    constexpr uint32_t MarkOfV8 = 0xdeadbeef, RecordHeaderSize = 16;
    std::string_view Bytes = Dump.File.bytes();
    LittleEndian = Bytes.starts_with("DTiJ");
    ByteCursor Header(Bytes, LittleEndian, 8);
    uint32_t HeaderSize = Header.u32();
    Dump.Machine = Header.u32();
    IsV8 = Header.u32() == MarkOfV8;
    Header.take(12);
    Dump.MonotonicTimes = !(Header.u64() & UsesCycleCounter);
    if (!Header || !(LittleEndian || Bytes.starts_with("JiTD")))
      return makeError("not a jitdump file");

    ByteCursor In(Bytes, LittleEndian, HeaderSize);
    while (!In.rest().empty()) {
      size_t Offset = Bytes.size() - In.rest().size();
      uint32_t Type = In.u32(), Size = In.u32();
      uint64_t Time = In.u64();
      // Some runtimes grow the file ahead of what they write.
      if (In && Size == 0 && Time == 0)
        break;
      ByteCursor Body(In.take(uint64_t(Size) - RecordHeaderSize), LittleEndian);
      if (!In || !readRecord(Type, Time, Body))
        Dump.Damage = "the record at offset " + std::to_string(Offset) +
                      " is damaged or cut short; the rest is used";
    }
    return llvm::Error::success();
  }

private:
  enum RecordType : uint8_t { CodeLoad, CodeMove, DebugInfo };

  bool readRecord(uint32_t Type, uint64_t Time, ByteCursor &Body) {
    if (Type == CodeLoad)
      readLoad(Time, Body);
    else if (Type == CodeMove)
      readMove(Time, Body);
    else if (Type == DebugInfo)
      setLinesAside(Body);
    return static_cast<bool>(Body);
  }

  void readLoad(uint64_t Time, ByteCursor &Body) {
    Body.take(16); // The process, the thread and the address again.
    JitFunction Function;
    Function.LoadedAt = Time;
    Function.Start = RuntimeAddress(Body.u64());
    Function.Size = Body.u64();
    uint64_t Serial = Body.u64();
    Function.Name = Body.cString();
    Function.Code = Body.rest().substr(0, Function.Size);
    if (!Body)
      return;
    if (auto Waiting = LinesAhead.extract(Function.Start.Value);
        Waiting && !readLines({Waiting.mapped(), LittleEndian}, Function))
      Body.fail();
    BySerial[Serial] = Dump.Functions.size();
    Dump.Functions.push_back(Function);
  }

  void readMove(uint64_t Time, ByteCursor &Body) {
    Body.take(24); // The process, the thread, an address and the old one.
    RuntimeAddress To(Body.u64());
    uint64_t Size = Body.u64();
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

  /// Node 20 writes file names from freed memory: of the right length, but with
  /// junk, zeros included, for the first bytes. Base is the lowest address that
  /// a row can have.
  std::string_view readV8FileName(ByteCursor &Body, const JitFunction &Function,
                                  uint64_t Base) const {
    std::string_view Rest = Body.rest();
    auto IsRowOrPadding = [&](std::string_view After) {
      return After.find_first_not_of('\0') == std::string_view::npos ||
             ByteCursor(After, LittleEndian).u64() - Base <= Function.Size;
    };
    size_t End = Rest.find('\0');
    while (End != std::string_view::npos &&
           !IsRowOrPadding(Rest.substr(End + 1)))
      End = Rest.find('\0', End + 1);
    std::string_view Written = Body.take(End);
    Body.take(1);
    return Written.find('\0') == std::string_view::npos
               ? Written
               : ownScript(Function.Name, Written);
  }

  bool readLines(ByteCursor Body, JitFunction &Function) {
    // V8 writes for `perf inject`, which puts the code behind an ELF header. It
    // also has the column in place of the discriminator.
    constexpr uint64_t ElfHeaderSize = 0x40;
    uint64_t Base = Function.Start.Value + (IsV8 ? ElfHeaderSize : 0);
    uint64_t Count = Body.u64();
    std::vector<JitLine> &Lines = Dump.Lines;
    size_t First = Lines.size();
    JitLine Row;
    for (uint64_t I = 0; I < Count && Body; ++I) {
      Row.Offset = Body.u64() - Base;
      Row.Line = Body.u32();
      uint32_t Discriminator = Body.u32();
      Row.Column = IsV8 ? Discriminator : 0;
      if (std::string_view Name =
              IsV8 ? readV8FileName(Body, Function, Base) : Body.cString();
          Name != "\xff")
        Row.File = Name;
      if (Body)
        Lines.push_back(Row);
    }
    std::span<JitLine> Added = std::span(Lines).subspan(First);
    std::stable_sort(
        Added.begin(), Added.end(),
        [](const JitLine &A, const JitLine &B) { return A.Offset < B.Offset; });
    Function.FirstLine = First;
    Function.LineCount = Added.size();
    return static_cast<bool>(Body);
  }

  JitCode &Dump;
  bool LittleEndian = true, IsV8 = false;
  /// By address, since a function's lines come before it does.
  std::unordered_map<uint64_t, std::string_view> LinesAhead;
  std::unordered_map<uint64_t, size_t> BySerial;
};

llvm::Expected<JitCode> JitCode::fromDump(MappedFile File) {
  JitCode Dump(std::move(File));
  if (llvm::Error E = DumpReader(Dump).read())
    return E;
  // Compiler threads take their timestamps before their turn to write.
  std::stable_sort(Dump.Functions.begin(), Dump.Functions.end(),
                   [](const JitFunction &A, const JitFunction &B) {
                     return A.LoadedAt < B.LoadedAt;
                   });
  return Dump;
}

std::vector<JitCode::Answer>
JitCode::find(std::span<const Question> Questions) const {
  std::vector<size_t> Order(Questions.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::sort(Order.begin(), Order.end(), [&](size_t A, size_t B) {
    return Questions[A].When < Questions[B].When;
  });
  std::vector<Answer> Answers(Questions.size());
  AddressSpace Space;
  auto Next = Functions.begin();
  for (size_t I : Order) {
    for (; Next != Functions.end() && Next->LoadedAt <= Questions[I].When;
         ++Next)
      Space.load(*Next);
    Answers[I] = Space.find(Questions[I].Where);
  }
  return Answers;
}

const JitLine *JitCode::lineAt(const JitFunction &Function,
                               RuntimeAddress Where) const {
  std::span<const JitLine> Own = linesOf(Function);
  auto After =
      std::partition_point(Own.begin(), Own.end(), [&](const JitLine &Row) {
        return Row.Offset <= Where - Function.Start;
      });
  return After == Own.begin() || After[-1].File.empty() ? nullptr : &After[-1];
}

} // namespace llperf
