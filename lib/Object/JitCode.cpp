#include "Object/JitCode.h"

#include "Object/RadixSort.h"
#include "Support/TextList.h"

#include <map>

namespace llperf {
namespace {

/// A function for each of some addresses. A later one overwrites an earlier.
class CodeRanges {
public:
  /// What it overwrites of functions with other names goes to Replaced.
  void assign(RuntimeAddress Start, RuntimeAddress End,
              const JitFunction &Function, CodeRanges *Replaced = nullptr) {
    auto First = splitAt(Start), Last = splitAt(End);
    for (auto Old = First; Replaced && Old != Last; ++Old)
      if (Old->second.Function->Name != Function.Name)
        Replaced->assign(Old->first, Old->second.End, *Old->second.Function);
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

/// A function or a question, by its place among the others.
struct Extent {
  RuntimeAddress Start, End;
  size_t Index = 0;
};

void sortByAddress(std::vector<Extent> &Extents) {
  radixSort<11>(Extents, [](const Extent &Each) { return Each.Start.Value; });
}

/// Removes from the front of Sorted those that start before End, which grows to
/// cover each of them.
std::span<Extent> takeOverlapping(std::span<Extent> &Sorted,
                                  RuntimeAddress &End) {
  size_t Count = 0;
  for (; Count < Sorted.size() && Sorted[Count].Start < End; ++Count)
    End = std::max(End, Sorted[Count].End);
  return std::exchange(Sorted, Sorted.subspan(Count)).first(Count);
}

} // namespace

llvm::Expected<std::string>
readMapLines(std::string_view Text,
             llvm::function_ref<void(const JitFunction &)> Add) {
  return readList(Text, "START SIZE NAME", [&](std::string_view Line) {
    JitFunction Function;
    if (!parseHex(takeWord(Line), Function.Start.Value) ||
        !parseHex(takeWord(Line), Function.Size) || Line.empty())
      return false;
    Function.Name = Line;
    Add(Function);
    return true;
  });
}

llvm::Expected<JitCode> JitCode::readDump(const std::string &Path) {
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  return File ? fromDump(*File) : File.takeError();
}

llvm::Expected<JitCode> JitCode::readMap(const std::string &Path) {
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  if (!File)
    return File.takeError();
  JitCode Map(std::move(*File));
  const auto Add = [&](const JitFunction &Listed) {
    Map.Functions.push_back(Listed);
  };
  if (llvm::Error Failure =
          readMapLines(Map.File.bytes(), Add).moveInto(Map.Damage))
    return Failure;
  return Map;
}

// Only functions that overlap can replace each other, so each such cluster is
// replayed alone, and only if asked about. One map of all the functions would
// miss the cache at every step.
std::vector<JitCode::Answer>
JitCode::find(std::span<const Question> Questions) const {
  std::vector<Extent> AllLoads, AllAsked;
  AllLoads.reserve(Functions.size());
  for (size_t I = 0; I < Functions.size(); ++I)
    if (RuntimeAddress End = Functions[I].end(); End != Functions[I].Start)
      AllLoads.push_back({Functions[I].Start, End, I});
  AllAsked.reserve(Questions.size());
  for (size_t I = 0; I < Questions.size(); ++I)
    AllAsked.push_back({Questions[I].Where, Questions[I].Where, I});
  sortByAddress(AllLoads);
  sortByAddress(AllAsked);

  std::vector<Answer> Answers(Questions.size());
  auto Replay = [&](std::span<Extent> Loads, std::span<Extent> Asked) {
    std::ranges::sort(Loads, {}, &Extent::Index);
    std::ranges::sort(Asked, {}, [&](const Extent &Each) {
      return Questions[Each.Index].When;
    });
    CodeRanges Loaded, Replaced;
    auto Next = Loads.begin();
    for (const Extent &Each : Asked) {
      const auto [Where, When] = Questions[Each.Index];
      for (; Next != Loads.end() && Functions[Next->Index].LoadedAt <= When;
           ++Next)
        Loaded.assign(Next->Start, Next->End, Functions[Next->Index],
                      &Replaced);
      Answers[Each.Index] = {Loaded.find(Where),
                             Replaced.find(Where) != nullptr};
    }
  };
  for (std::span<Extent> Loads = AllLoads, Asked = AllAsked; !Loads.empty();) {
    RuntimeAddress End = Loads.front().End;
    std::span<Extent> Cluster = takeOverlapping(Loads, End);
    if (std::span<Extent> Inside = takeOverlapping(Asked, End); !Inside.empty())
      Replay(Cluster, Inside);
  }
  return Answers;
}

const JitLine *JitCode::lineAt(const JitFunction &Function,
                               RuntimeAddress Where) const {
  std::span<const JitLine> Own = linesOf(Function);
  auto After = std::ranges::upper_bound(Own, Where - Function.Start, {},
                                        &JitLine::Offset);
  return After == Own.begin() || After[-1].File.empty() ? nullptr : &After[-1];
}

} // namespace llperf
