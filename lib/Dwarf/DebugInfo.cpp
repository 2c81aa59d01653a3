#include "Dwarf/DebugInfo.h"

#include "Dwarf/AddressIndex.h"
#include "Dwarf/Batch.h"
#include "Dwarf/GoLines.h"
#include "Dwarf/SplitUnits.h"
#include "Dwarf/UnitCode.h"
#include "Object/RadixSort.h"

#include <thread>

namespace llperf::dwarf {

using Variable = UnitCode::Variable;
/// Inflating that runs ahead of the threads that parse.
using InflationJobs = std::vector<std::function<void()>>;

struct DebugInfo::State {
  State(const ImagePtr &Image, Companions Others)
      : Go(Others.Go ? std::make_unique<GoLines>(Others.Go) : nullptr),
        Shared(*Image, std::move(Others)),
        File(Shared, Image, DwarfFile::Role::Main), Units(File), Split(Shared) {
  }

  Section &info() { return File.section(SectionKind::Info); }
  /// Null if .debug_aranges gave an offset at which no unit starts.
  Unit *unitStartingAt(uint64_t Offset) {
    Unit *Found = File.unitAt(Offset);
    // A unit that was wiped passes for padding.
    if (!Found && File.hasPadding())
      File.reportDamage(SectionKind::Info);
    return Found && Found->offset() == Offset ? Found : nullptr;
  }
  UnitCode &codeOf(Unit &Skeleton) {
    return Code.get(&Skeleton, [&] {
      return std::make_unique<UnitCode>(Split.resolve(Skeleton.prepare()));
    });
  }
  InflationJobs inflationFor(uint64_t InfoEnd, Depth Wanted);
  void lookupInLayer(Batch &Requests, const RangeMap &Owners, Depth Wanted,
                     Workers Threads);
  void lookupInUnits(Batch &Requests, Depth Wanted, Workers Threads);
  LineIndex *lineIndex(Workers Threads);
  bool lookupInLineIndex(Batch &Requests, Depth Wanted, Workers Threads);
  /// What Collect finds in each unit, in the order of the units.
  template <typename T>
  std::vector<T>
  collectFromUnits(Workers Threads,
                   llvm::function_ref<void(Unit &, std::vector<T> &)> Collect);
  const RangeMap &variableStarts(Workers Threads);

  std::unique_ptr<GoLines> Go;
  Context Shared;
  DwarfFile File;
  UnitIndex Units;
  SplitUnits Split;
  ScopeNames Scopes;

  OnceMap<const Unit *, UnitCode> Code;
  /// Holds null if lines are to be found through the units.
  std::optional<std::unique_ptr<LineIndex>> Lines;
  std::vector<Variable> Variables;
  std::optional<RangeMap> VariableByStart;

  /// Whether a batch has met units whose names lie in units after them.
  std::atomic<bool> NeedsLaterUnits = false;
  /// Last, so that it stops before what it uses is destroyed.
  std::jthread Background;
};

/// Less than this is inflated sooner than a thread starts.
static constexpr uint64_t WorthAThread = 256 << 10;

/// .debug_info comes first, since it takes longest and cannot be shared out.
InflationJobs DebugInfo::State::inflationFor(uint64_t InfoEnd, Depth Wanted) {
  InflationJobs Result;
  if (info().pending() > WorthAThread)
    Result.emplace_back([this, InfoEnd] {
      info().upTo(InfoEnd);
      if (NeedsLaterUnits)
        info().whole();
    });
  auto Add = [&](SectionKind Kind) {
    if (Section &Target = File.section(Kind); Target.pending() > WorthAThread)
      Result.emplace_back([&Target] { Target.whole(); });
  };
  Add(SectionKind::Abbrev);
  if (Wanted == Depth::Inlines)
    for (SectionKind Kind : {SectionKind::RngLists, SectionKind::Ranges,
                             SectionKind::Str, SectionKind::StrOffsets})
      Add(Kind);
  return Result;
}

static void forEachGroup(std::span<const std::function<void()>> Jobs,
                         std::span<const Batch::Group> Groups, Workers Threads,
                         llvm::function_ref<void(const Batch::Group &)> Visit) {
  constexpr size_t FewGroups = 4;
  if (Jobs.empty() && Groups.size() < FewGroups)
    Threads = {};
  parallelFor(Threads, Jobs.size() + Groups.size(), [&](size_t Task, unsigned) {
    if (Task < Jobs.size())
      Jobs[Task]();
    else
      Visit(Groups[Task - Jobs.size()]);
  });
}

static void answerLines(Batch &Requests, const Batch::Group &Asked,
                        LineTable &Table, Depth Wanted) {
  const auto Find =
      Wanted == Depth::Lines ? &LineTable::find : &LineTable::findNonzero;
  LineTable::Hint Last;
  Requests.answer(Asked, [&](Batch::Addresses Run, FrameList &Found) {
    for (uint64_t Address : Run) {
      if (Frame Position; (Table.*Find)(Address, Last, Position))
        Found.Frames.push_back(Position);
      Found.endAddress();
    }
  });
}

void DebugInfo::State::lookupInLayer(Batch &Requests, const RangeMap &Owners,
                                     Depth Wanted, Workers Threads) {
  constexpr size_t ManyGroups = 8;

  std::vector<Batch::Group> Groups = Requests.groupBy(Owners);
  if (Groups.empty())
    return;
  bool MayDefer = Threads.count() > 1 && Groups.size() >= ManyGroups;
  std::vector<Batch::Group> Deferred;
  std::mutex DeferredLock;
  auto Answer = [&](const Batch::Group &Asked) {
    Unit *Owner = unitStartingAt(Asked.Owner);
    if (!Owner)
      return;
    if (Wanted != Depth::Inlines) {
      if (LineTable *Table = Owner->prepare().lineTable())
        answerLines(Requests, Asked, *Table, Wanted);
      return;
    }
    UnitCode &Functions = codeOf(*Owner);
    // After link-time optimisation the names are in later units. Rather than
    // wait for those to be inflated, do what needs no names, and come back.
    if (MayDefer && Owner->refersToOtherUnits() && info().pending()) {
      NeedsLaterUnits = true;
      Functions.index();
      std::lock_guard Guard(DeferredLock);
      Deferred.push_back(Asked);
      return;
    }
    Requests.answer(Asked, [&](Batch::Addresses Run, FrameList &Found) {
      Functions.lookup(Run, Found);
    });
  };
  forEachGroup(inflationFor(Groups.back().Owner, Wanted), Groups, Threads,
               Answer);
  MayDefer = NeedsLaterUnits = false;
  forEachGroup({}, Deferred, Threads, Answer);
}

void DebugInfo::State::lookupInUnits(Batch &Requests, Depth Wanted,
                                     Workers Threads) {
  auto IsCode = [&](uint64_t At) { return Shared.isLive(At, At + 1); };
  for (size_t Layer = 0; Requests.anyUnanswered(IsCode); ++Layer) {
    if (!Units.layer(Layer) && !Units.hasRoots()) {
      forEachGroup(inflationFor(info().size(), Wanted), {}, Threads, nullptr);
      Units.addRoots(Threads);
    }
    const RangeMap *Owners = Units.layer(Layer);
    if (!Owners)
      return;
    lookupInLayer(Requests, *Owners, Wanted, Threads);
  }
}

LineIndex *DebugInfo::State::lineIndex(Workers Threads) {
  if (!Lines)
    Lines = LineIndex::create(File, Threads);
  return Lines->get();
}

bool DebugInfo::State::lookupInLineIndex(Batch &Requests, Depth Wanted,
                                         Workers Threads) {
  LineIndex *Index = lineIndex(Threads);
  if (Index)
    forEachGroup({}, Requests.groupBy(Index->ranges()), Threads,
                 [&](const Batch::Group &Asked) {
                   answerLines(Requests, Asked, Index->table(Asked.Owner),
                               Wanted);
                 });
  return Index != nullptr;
}

template <typename T>
std::vector<T> DebugInfo::State::collectFromUnits(
    Workers Threads,
    llvm::function_ref<void(Unit &, std::vector<T> &)> Collect) {
  forEachGroup(inflationFor(info().size(), Depth::Inlines), {}, Threads,
               nullptr);
  const std::vector<Unit *> All = File.allUnits();
  std::vector<std::vector<T>> ByUnit(All.size());
  parallelFor(Threads, All.size(), [&](size_t Number, unsigned) {
    if (!All[Number]->holdsOnlyTypes())
      Collect(*All[Number], ByUnit[Number]);
  });
  std::vector<T> Result;
  for (std::vector<T> &Some : ByUnit)
    llvm::append_range(Result, std::exchange(Some, {}));
  return Result;
}

const RangeMap &DebugInfo::State::variableStarts(Workers Threads) {
  if (VariableByStart)
    return *VariableByStart;
  Variables = collectFromUnits<Variable>(
      Threads, [&](Unit &Each, std::vector<Variable> &Found) {
        codeOf(Each).collectVariables(Found);
      });
  std::vector<RangeMap::Range> Starts;
  for (size_t I = 0; I < Variables.size(); ++I)
    if (uint64_t Start = Variables[I].Address; Start != UINT64_MAX)
      Starts.push_back({Start, Start + 1, I});
  return VariableByStart.emplace(std::move(Starts));
}

static std::vector<LinkAddress>
sortedDistinct(std::vector<uint64_t> Addresses) {
  radixSort<11>(Addresses, std::identity());
  return {Addresses.begin(), std::unique(Addresses.begin(), Addresses.end())};
}

DebugInfo::DebugInfo(const ImagePtr &Image, Companions Others)
    : Self(std::make_unique<State>(Image, std::move(Others))) {}

DebugInfo::~DebugInfo() = default;

void DebugInfo::inflateAhead(const std::stop_token &Stop) {
  for (SectionKind Kind :
       {SectionKind::Info, SectionKind::Line, SectionKind::Abbrev,
        SectionKind::RngLists, SectionKind::Str})
    for (Section &Next = Self->File.section(Kind);
         Next.pending() && !Stop.stop_requested();)
      Next.upTo(Next.size() - Next.pending() + 1);
}

void DebugInfo::startInflating() {
  if (!Self->Background.joinable() && Self->info().pending() > WorthAThread)
    Self->Background = std::jthread(
        [this](const std::stop_token &Stop) { inflateAhead(Stop); });
}

FrameTable DebugInfo::lookup(std::span<const LinkAddress> Addresses,
                             Depth Wanted, Workers Threads) {
  if (Addresses.empty())
    return {};
  Batch Requests(Addresses);
  // With no units, the line tables are all there is.
  const Depth OfLines = Wanted == Depth::Inlines ? Depth::Lines : Wanted;
  const bool LinesOnly = Wanted == OfLines || Self->info().size() == 0;
  if (!LinesOnly || !Self->lookupInLineIndex(Requests, OfLines, Threads))
    Self->lookupInUnits(Requests, Wanted, Threads);
  if (Self->Go)
    Self->Go->lookup(Requests, Wanted, Threads);
  return std::move(Requests).finish();
}

std::vector<LinkAddress> DebugInfo::changesIn(LinkAddress Start,
                                              uint64_t Size) {
  uint64_t Low = Start.Value, High = Low + Size;
  std::vector<uint64_t> Changes{Low};
  if (LineIndex *Index = Self->Lines ? Self->Lines->get() : nullptr)
    if (const RangeMap::Range *Table = Index->ranges().find(Low))
      Index->table(Table->Value).appendRows(Low, High, Changes);
  for (size_t Layer = 0; const RangeMap *Owners = Self->Units.layer(Layer);
       ++Layer) {
    const RangeMap::Range *Found = Owners->find(Low);
    Unit *Owner = Found ? Self->unitStartingAt(Found->Value) : nullptr;
    if (!Owner)
      continue;
    Self->codeOf(*Owner).appendCallEdges(Low, High, Changes);
    if (LineTable *Table = Owner->lineTable();
        Table && Table->appendRows(Low, High, Changes))
      break;
  }
  if (Self->Go && Changes.size() == 1)
    Self->Go->appendChanges(Start, Size, Changes);
  return sortedDistinct(std::move(Changes));
}

std::vector<LinkAddress> DebugInfo::allChanges(Workers Threads) {
  std::vector<uint64_t> Changes = Self->collectFromUnits<uint64_t>(
      Threads, [&](Unit &Each, std::vector<uint64_t> &Found) {
        Self->codeOf(Each).appendAllEdges(Found);
        if (LineTable *Table = Each.lineTable())
          Table->appendAllRowsOnce(Found);
      });
  const auto AddEdges = [&](const RangeMap &Ranges) {
    for (const RangeMap::Range &Part : Ranges.parts())
      Changes.insert(Changes.end(), {Part.Low, Part.High});
  };
  // The layers of .debug_aranges must come before those of the roots.
  Self->Units.layer(0);
  if (!Self->Units.hasRoots())
    Self->Units.addRoots(Threads);
  for (size_t Layer = 0; const RangeMap *Owners = Self->Units.layer(Layer);
       ++Layer)
    AddEdges(*Owners);
  if (LineIndex *Index =
          Self->info().size() == 0 ? Self->lineIndex(Threads) : nullptr)
    for (const RangeMap::Range &Part : Index->ranges().parts())
      Index->table(Part.Value).appendAllRowsOnce(Changes);
  if (Self->Go)
    Self->Go->appendAllChanges(Changes);
  return sortedDistinct(std::move(Changes));
}

std::vector<LinkAddress> DebugInfo::allVariables(Workers Threads) {
  const std::vector<RangeMap::Range> &Parts =
      Self->variableStarts(Threads).parts();
  std::vector<LinkAddress> Starts;
  Starts.reserve(Parts.size());
  for (const RangeMap::Range &Start : Parts)
    Starts.emplace_back(Start.Low);
  return Starts;
}

const Declaration *DebugInfo::variableAt(LinkAddress Address) {
  const RangeMap::Range *Start = Self->variableStarts({}).find(Address.Value);
  if (!Start)
    return nullptr;
  const Variable &Found = Self->Variables[Start->Value];
  return Found.Holder->declarationAt(Found.Offset);
}

std::string DebugInfo::qualifiedName(const Declaration &Entry) {
  return Self->Scopes.qualify(Entry);
}

std::vector<std::string> DebugInfo::takeProblems() {
  return Self->Shared.takeProblems();
}

} // namespace llperf::dwarf
