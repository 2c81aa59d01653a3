#include "Dwarf/GoLines.h"

#include "llvm/ADT/DenseMap.h"

#include <array>

namespace llperf::dwarf {

using Column = GoTable::Column;
static constexpr std::array LineColumns = {Column::File, Column::Line,
                                           Column::InlinedCall};

/// Reads the frames of rising addresses. For one thread.
class GoLines::Reader {
public:
  Reader(GoLines &Owner, Depth Wanted)
      : Owner(Owner), Table(*Owner.Table), Wanted(Wanted) {}

  void appendFrames(LinkAddress Where, std::vector<Frame> &Frames) {
    // Go's compiler inlines nowhere near so deep. A damaged list can be a loop.
    constexpr unsigned Deepest = 256;
    if (!In.Range.contains(Where) && !enter(Where))
      return;
    uint32_t Offset = Where - In.Range.Start;
    if (valueAt(Column::Line, Offset) < 0)
      return;
    for (unsigned Level = 0;; ++Level) {
      Frame &Added = Frames.emplace_back();
      Added.File = file(valueAt(Column::File, Offset));
      Added.Line = std::max(valueAt(Column::Line, Offset), 0);
      if (Wanted != Depth::Inlines)
        return;
      const auto Call =
          Table.inlinedCall(In, valueAt(Column::InlinedCall, Offset));
      if (!Call || Level == Deepest) {
        Added.Function = Own;
        Added.Start = In.Range.Start;
        return;
      }
      Added.Function = declaration(Call->Name, Added.File, Call->StartLine);
      Offset = Call->CallSite;
    }
  }

private:
  bool enter(LinkAddress Where) {
    const std::optional<GoTable::Function> Found = Table.functionAt(Where);
    if (!Found)
      return false;
    In = *Found;
    for (const Column Which : LineColumns)
      Table.decode(In, Which, Runs[size_t(Which)]);
    LastFile = {-1, nullptr};
    Own = declaration(In.Name, file(valueAt(Column::File, 0)),
                      Table.startLine(In));
    return true;
  }

  /// Negative where the column has none.
  int32_t valueAt(Column Which, uint32_t Offset) const {
    const std::vector<GoTable::Run> &All = Runs[size_t(Which)];
    const auto Found =
        std::ranges::upper_bound(All, Offset, {}, &GoTable::Run::End);
    return Found == All.end() ? -1 : Found->Value;
  }

  /// Shared takes a lock, so each reader remembers what it got.
  template <typename T>
  const T *intern(llvm::DenseMap<const char *, const T *> &Seen,
                  std::unordered_map<const char *, T> &Shared, const char *Name,
                  auto Make) {
    const T *&Known = Seen[Name];
    if (!Known) {
      const std::scoped_lock Guard(Owner.Lock);
      Known = &Shared.try_emplace(Name, Make()).first->second;
    }
    return Known;
  }

  const SourceFile *file(int32_t Number) {
    if (std::exchange(LastFile.first, Number) == Number)
      return LastFile.second;
    const char *Path = Table.fileName(In, Number);
    return LastFile.second =
               !Path ? nullptr : intern(Files, Owner.Files, Path, [&] {
                 return SourceFile{Path, Path};
               });
  }

  const Declaration *declaration(const char *Name, const SourceFile *File,
                                 uint32_t Line) {
    return intern(Functions, Owner.Functions, Name, [&] {
      return Declaration{
          .Name = Name, .File = Line ? File : nullptr, .Line = Line};
    });
  }

  GoLines &Owner;
  const GoTable &Table;
  Depth Wanted;
  GoTable::Function In;
  const Declaration *Own = nullptr;
  /// By column.
  std::array<std::vector<GoTable::Run>, 4> Runs;
  std::pair<int32_t, const SourceFile *> LastFile;
  llvm::DenseMap<const char *, const SourceFile *> Files;
  llvm::DenseMap<const char *, const Declaration *> Functions;
};

GoLines::GoLines(std::shared_ptr<const GoTable> Given)
    : Table(std::move(Given)) {
  constexpr size_t InSlice = 1024;
  std::vector<RangeMap::Range> Ranges;
  for (size_t First = 0; First < Table->size(); First += InSlice) {
    const size_t Last = std::min(First + InSlice, Table->size()) - 1;
    const uint64_t Low = (*Table)[First].Range.Start.Value;
    if (const uint64_t High = (*Table)[Last].Range.End.Value; Low < High)
      Ranges.push_back({Low, High, First});
  }
  Slices = RangeMap(std::move(Ranges));
}

void GoLines::lookup(Batch &Requests, Depth Wanted, Workers Threads) {
  const std::vector<Batch::Group> Groups = Requests.groupBy(Slices);
  parallelFor(Threads, Groups.size(), [&](size_t Number, unsigned) {
    Reader Frames(*this, Wanted);
    Requests.answer(Groups[Number],
                    [&](Batch::Addresses Run, FrameList &Found) {
                      for (const uint64_t Address : Run) {
                        Frames.appendFrames(LinkAddress(Address), Found.Frames);
                        Found.endAddress();
                      }
                    });
  });
}

void GoLines::appendChanges(LinkAddress Start, uint64_t Size,
                            std::vector<uint64_t> &Changes) const {
  const std::optional<GoTable::Function> In = Table->functionAt(Start);
  std::vector<GoTable::Run> Runs;
  for (const Column Which : LineColumns) {
    if (In)
      Table->decode(*In, Which, Runs);
    for (const GoTable::Run &Next : Runs)
      if (const LinkAddress End = In->Range.Start + Next.End;
          End - Start < Size)
        Changes.push_back(End.Value);
  }
}

void GoLines::appendAllChanges(std::vector<uint64_t> &Changes) const {
  for (size_t Number = 0; Number < Table->size(); ++Number) {
    const auto [Start, End] = (*Table)[Number].Range;
    Changes.insert(Changes.end(), {Start.Value, End.Value});
    appendChanges(Start, End - Start, Changes);
  }
}

} // namespace llperf::dwarf
