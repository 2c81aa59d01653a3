#include "Dwarf/DebugInfo.h"

#include "Dwarf/AddressIndex.h"
#include "Dwarf/Batch.h"
#include "Dwarf/SplitUnits.h"
#include "Dwarf/UnitCode.h"
#include "Support/Parallel.h"

#include <algorithm>
#include <map>

namespace llperf::dwarf {

using Variable = UnitCode::Variable;

struct DebugInfo::State {
  State(const ImagePtr &Image, Companions Others)
      : Shared(*Image, std::move(Others)),
        File(Shared, Image, DwarfFile::Role::Main), Units(File), Split(Shared) {
  }

  using Chore = std::pair<Section *, uint64_t>;
  using Resolver =
      llvm::function_ref<void(const Batch::Group &Asked, FrameList &Found)>;

  UnitCode &codeOf(Unit &Skeleton);
  std::vector<Chore> inflationFor(uint64_t LastUnit, Depth Wanted);
  void resolve(Batch &Requests, std::vector<Batch::Group> Groups,
               std::span<const Chore> Chores, unsigned Threads,
               Resolver Resolve);
  void lookupInUnits(Batch &Requests, Depth Wanted, unsigned Threads);
  void indexVariables();

  Context Shared;
  DwarfFile File;
  UnitIndex Units;
  SplitUnits Split;
  ScopeNames Scopes;

  std::mutex CodeLock;
  std::map<const Unit *, std::unique_ptr<UnitCode>> Code;
  /// Holds null if lines are to be found through the units.
  std::optional<std::unique_ptr<LineIndex>> Lines;
  std::optional<std::vector<Variable>> Variables;
};

/// No two threads ask for one unit at once.
UnitCode &DebugInfo::State::codeOf(Unit &Skeleton) {
  std::unique_lock Guard(CodeLock);
  std::unique_ptr<UnitCode> &Known = Code[&Skeleton];
  Guard.unlock();
  if (!Known)
    Known = std::make_unique<UnitCode>(Split.resolve(Skeleton.prepare()));
  return *Known;
}

/// What is worth inflating ahead of the threads that parse. .debug_info comes
/// first, since it takes longest and cannot be shared out.
std::vector<DebugInfo::State::Chore>
DebugInfo::State::inflationFor(uint64_t LastUnit, Depth Wanted) {
  constexpr uint64_t WorthAThread = 256 << 10;

  std::vector<Chore> Chores;
  auto Add = [&](SectionKind Kind, uint64_t End) {
    Section &Target = File.section(Kind);
    End = std::min(End, Target.size());
    if (Target.pending() > Target.size() - End + WorthAThread)
      Chores.emplace_back(&Target, End);
  };
  Add(SectionKind::Info, LastUnit);
  Add(SectionKind::Abbrev, UINT64_MAX);
  if (Wanted == Depth::Inlines)
    for (SectionKind Kind : {SectionKind::RngLists, SectionKind::Ranges,
                             SectionKind::Str, SectionKind::StrOffsets})
      Add(Kind, UINT64_MAX);
  return Chores;
}

void DebugInfo::State::resolve(Batch &Requests,
                               std::vector<Batch::Group> Groups,
                               std::span<const Chore> Chores, unsigned Threads,
                               Resolver Resolve) {
  constexpr size_t FewGroups = 4;
  if (Chores.empty() && Groups.size() < FewGroups)
    Threads = 1;
  std::vector<FrameList> Scratch(Threads);
  parallelFor(Threads, Chores.size() + Groups.size(),
              [&](size_t Task, unsigned Worker) {
                if (Task < Chores.size()) {
                  Chores[Task].first->upTo(Chores[Task].second);
                  return;
                }
                Batch::Group &Asked = Groups[Task - Chores.size()];
                // Local while in use, so that workers share no cache line.
                FrameList Found = std::move(Scratch[Worker]);
                Found.Frames.clear();
                Found.Ends.clear();
                Resolve(Asked, Found);
                Requests.answer(Asked, Found);
                Scratch[Worker] = std::move(Found);
              });
  Requests.collect(std::move(Groups));
}

static void findLines(LineTable &Table, std::span<const uint64_t> Addresses,
                      FrameList &Found) {
  for (uint64_t Address : Addresses) {
    if (Frame Position; Table.find(Address, Position))
      Found.Frames.push_back(Position);
    Found.Ends.push_back(Found.Frames.size());
  }
}

void DebugInfo::State::lookupInUnits(Batch &Requests, Depth Wanted,
                                     unsigned Threads) {
  bool MayDefer = false;
  std::atomic<bool> Deferred = false;
  auto Resolve = [&](const Batch::Group &Asked, FrameList &Found) {
    Unit *Owner = File.unitAt(Asked.Owner);
    if (!Owner || Owner->offset() != Asked.Owner)
      return;
    if (Wanted == Depth::Lines) {
      if (LineTable *Table = Owner->prepare().lineTable())
        findLines(*Table, Asked.Addresses, Found);
      return;
    }
    UnitCode &Functions = codeOf(*Owner);
    // After link-time optimisation the names are in later units. Rather than
    // wait for those to be inflated, do what needs no names, and come back.
    if (MayDefer && Owner->refersToOtherUnits() &&
        File.section(SectionKind::Info).pending()) {
      Functions.index();
      Deferred = true;
      return;
    }
    Functions.lookup(Asked.Addresses, Found);
  };
  auto IsCode = [&](uint64_t At) { return Shared.isLive(At, At + 1); };
  for (size_t Layer = 0; Requests.retain(IsCode); ++Layer) {
    if (!Units.layer(Layer) && !Units.hasRoots()) {
      resolve(Requests, {}, inflationFor(UINT64_MAX, Wanted), Threads, Resolve);
      Units.addRoots(Threads);
    }
    const RangeMap *Owners = Units.layer(Layer);
    if (!Owners)
      return;
    std::vector<Batch::Group> Groups = Requests.groupBy(*Owners);
    if (Groups.empty())
      continue;
    std::vector<Chore> Chores = inflationFor(Groups.back().Owner, Wanted);
    MayDefer = !Chores.empty() && Threads > 1;
    resolve(Requests, std::move(Groups), Chores, Threads, Resolve);
    MayDefer = false;
    if (Deferred.exchange(false) && Requests.retain(IsCode))
      resolve(Requests, Requests.groupBy(*Owners), {}, Threads, Resolve);
  }
}

void DebugInfo::State::indexVariables() {
  std::vector<Variable> &All = Variables.emplace();
  for (Unit *Each : File.allUnits())
    if (!Each->holdsOnlyTypes())
      codeOf(*Each).collectVariables(All);
  std::stable_sort(All.begin(), All.end(),
                   [](const Variable &A, const Variable &B) {
                     return A.Address < B.Address;
                   });
}

bool DebugInfo::isPresentIn(const ElfImage &Image) {
  return Image.section(".debug_info") || Image.section(".debug_line");
}

DebugInfo::DebugInfo(std::shared_ptr<const ElfImage> Image, Companions Others)
    : Self(std::make_unique<State>(Image, std::move(Others))) {}

DebugInfo::~DebugInfo() = default;

FrameTable DebugInfo::lookup(std::span<const LinkAddress> Addresses,
                             Depth Wanted, unsigned Threads) {
  Threads = std::max(Threads, 1U);
  Batch Requests(Addresses);
  // With no units, the line tables are all there is.
  bool LinesOnly = Wanted == Depth::Lines ||
                   Self->File.section(SectionKind::Info).size() == 0;
  if (LinesOnly && !Self->Lines && !Addresses.empty())
    Self->Lines = LineIndex::create(Self->File, Threads);
  if (LineIndex *Index =
          LinesOnly && Self->Lines ? Self->Lines->get() : nullptr)
    Self->resolve(Requests, Requests.groupBy(Index->ranges()), {}, Threads,
                  [&](const Batch::Group &Asked, FrameList &Found) {
                    findLines(Index->table(Asked.Owner), Asked.Addresses,
                              Found);
                  });
  else
    Self->lookupInUnits(Requests, Wanted, Threads);
  return std::move(Requests).finish();
}

const Declaration *DebugInfo::functionAt(LinkAddress Address) {
  FrameTable Table = lookup({&Address, 1}, Depth::Inlines);
  return Table[0].empty() ? nullptr : Table[0].back().Function;
}

const Declaration *DebugInfo::variableAt(LinkAddress Address) {
  if (!Self->Variables)
    Self->indexVariables();
  const std::vector<Variable> &All = *Self->Variables;
  auto Found =
      std::partition_point(All.begin(), All.end(), [&](const Variable &Each) {
        return Each.Address < Address.Value;
      });
  if (Found == All.end() || Found->Address != Address.Value)
    return nullptr;
  return Found->Holder->declarationAt(Found->Offset);
}

std::string DebugInfo::qualifiedName(const Declaration &Entry) {
  return Self->Scopes.qualify(Entry);
}

std::vector<Problem> DebugInfo::takeProblems() {
  return Self->Shared.takeProblems();
}

} // namespace llperf::dwarf
