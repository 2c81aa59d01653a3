#include "Object/JitCode.h"

#include "Support/TextList.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace llperf {
namespace {

/// A function for each of some addresses. A later one overwrites an earlier.
class CodeRanges {
public:
  /// Calls OnOverwritten with each range that had a function, and that one.
  template <typename Handler>
  void assign(RuntimeAddress Start, RuntimeAddress End,
              const JitFunction &Function, Handler OnOverwritten) {
    if (Start == End)
      return;
    auto First = splitAt(Start), Last = splitAt(End);
    for (auto Old = First; Old != Last; ++Old)
      OnOverwritten(Old->first, Old->second.End, *Old->second.Function);
    Pieces.emplace_hint(Pieces.erase(First, Last), Start,
                        Piece{End, &Function});
  }

  const JitFunction *find(RuntimeAddress Where) const {
    auto After = Pieces.upper_bound(Where);
    if (After == Pieces.begin() || Where >= (--After)->second.End)
      return nullptr;
    return After->second.Function;
  }

private:
  struct Piece {
    RuntimeAddress End;
    const JitFunction *Function;
  };
  using PieceMap = std::map<RuntimeAddress, Piece>;

  /// Gives the first piece from there on.
  PieceMap::iterator splitAt(RuntimeAddress Where) {
    auto After = Pieces.lower_bound(Where);
    if (After == Pieces.begin() || std::prev(After)->second.End <= Where)
      return After;
    Piece &Before = std::prev(After)->second;
    After = Pieces.emplace_hint(After, Where, Before);
    Before.End = Where;
    return After;
  }

  PieceMap Pieces;
};

class AddressSpace {
public:
  void load(const JitFunction &New) {
    Loaded.assign(
        New.Start, New.Start + std::min(New.Size, ~New.Start.Value), New,
        [&](RuntimeAddress Start, RuntimeAddress End, const JitFunction &Old) {
          if (Old.Name != New.Name)
            Replaced.assign(Start, End, Old, [](auto &&...) {});
        });
  }

  JitCode::Answer find(RuntimeAddress Where) const {
    return {Loaded.find(Where), Replaced.find(Where) != nullptr};
  }

private:
  CodeRanges Loaded, Replaced;
};

} // namespace

std::string jitMapPath(int32_t Pid) {
  return "/tmp/perf-" + std::to_string(Pid) + ".map";
}

llvm::Expected<JitCode> JitCode::readMap(const std::string &Path) {
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  return File ? fromMap(*File) : File.takeError();
}

llvm::Expected<JitCode> JitCode::readDump(const std::string &Path) {
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  return File ? fromDump(*File) : File.takeError();
}

llvm::Expected<JitCode> JitCode::fromMap(MappedFile File) {
  JitCode Map(std::move(File));
  auto Add = [&](std::string_view Line) {
    JitFunction Function;
    if (!parseHex(takeWord(Line), Function.Start.Value) ||
        !parseHex(takeWord(Line), Function.Size) || Line.empty())
      return false;
    Function.Name = Line;
    Map.Functions.push_back(Function);
    return true;
  };
  if (llvm::Error Failure = readList(Map.File.bytes(), "START SIZE NAME", Add)
                                .moveInto(Map.Damage))
    return Failure;
  return Map;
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
