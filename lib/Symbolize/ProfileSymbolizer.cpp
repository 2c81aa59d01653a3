// The naming pass. The objects of a profile are grouped into binaries by their
// identity, and binaries are named side by side: symbols first, then lines and
// inlined calls. NameJoiner then puts the results into the profile.
#include "Symbolize/ProfileSymbolizer.h"

#include "Profile/Verify.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"
#include "Symbolize/Advice.h"
#include "Symbolize/CodeLoader.h"
#include "Symbolize/NameJoiner.h"

#include "llvm/ADT/STLExtras.h"

#include <future>

namespace llperf {
namespace {

/// The objects with one identity. They share a module, so one thread names
/// them.
using Binary = std::vector<ObjectNames *>;

/// Opens an object's module and reads its symbols on another thread, and then
/// inflates its DWARF.
class ModulePrefetch {
public:
  explicit ModulePrefetch(std::shared_ptr<ObjectFiles> Wanted)
      : Files(std::move(Wanted)), Worker([this](const std::stop_token &Stop) {
          const std::shared_ptr<Module> Names =
              Files->primary() ? std::make_shared<Module>(Files) : nullptr;
          dwarf::FrameSource *const Dwarf =
              Names ? Names->debugInfo() : nullptr;
          if (Names)
            Names->provenance();
          Opening.set_value(Names);
          if (Dwarf)
            Dwarf->inflateAhead(Stop);
          Busy = false;
        }) {}

  bool isBusy() const { return Busy; }
  /// Null for other files, and after the first time. Safe on any thread.
  std::shared_ptr<Module> take(const std::shared_ptr<ObjectFiles> &Wanted) {
    return Wanted == Files && !Taken.exchange(true) ? Opened.get() : nullptr;
  }

private:
  const std::shared_ptr<ObjectFiles> Files;
  std::promise<std::shared_ptr<Module>> Opening;
  std::future<std::shared_ptr<Module>> Opened = Opening.get_future();
  std::atomic<bool> Busy = true, Taken = false;
  /// Last, so that it is joined first.
  std::jthread Worker;
};

/// Whether looking for a saved object's files could add anything.
bool lacksNames(const Profile &Data, const ObjectNames &Work,
                const Query &Wanted) {
  if (Work.Object->Id.empty() || Work.Object->Kind > ObjectKind::KernelModule)
    return false;
  return llvm::any_of(Work.Locations, [&](const Location &Where) {
    // A vmlinux is not worth fetching for the gaps between its functions.
    if (!isNamed(Where) && (Where.Reason != Unresolved::BetweenSymbols ||
                            !Work.Object->isInKernel()))
      return true;
    if (Where.IsData || !Where.Function)
      return false;
    const CodeId Code = Data.Symbols[Where.Function].Code;
    return (Wanted.Depth >= Detail::Lines && Where.FrameCount == 0) ||
           (Wanted.Depth == Detail::Inlines &&
            !Data.frames(Where)[0].Function) ||
           (Wanted.ExpectsCode && (!Code || !Data.Code[Code].isComplete()));
  });
}

Detail depthFor(const MappedObject &Object, const Query &Wanted) {
  return Wanted.NamesLater && !Object.Id.empty()
             ? std::min(Wanted.Depth, Detail::Symbols)
             : Wanted.Depth;
}

/// One for each object that has locations.
std::vector<ObjectNames> splitByObject(Profile &Counted) {
  std::vector<ObjectNames> Work;
  for (std::span<Location> Rest = Counted.Locations; !Rest.empty();) {
    ObjectNames &Next = Work.emplace_back();
    Next.Id = Rest.front().Object;
    Next.Object = &Counted.Objects[Next.Id];
    Next.Locations = Rest.first(
        llvm::partition_point(
            Rest, [&](const Location &L) { return L.Object == Next.Id; }) -
        Rest.begin());
    Rest = Rest.subspan(Next.Locations.size());
  }
  return Work;
}

std::vector<Binary> groupByIdentity(std::span<ObjectNames> Work) {
  std::vector<Binary> Binaries;
  Interner<std::string> Identities;
  for (ObjectNames &Object : Work) {
    const uint32_t Number = Identities(Object.Object->identity());
    Binaries.resize(Identities.size());
    Binaries[Number].push_back(&Object);
  }
  return Binaries;
}

/// Some copies of a binary may be stripped, or gone.
std::shared_ptr<ObjectFiles> bestFiles(const Binary &Copies) {
  std::shared_ptr<ObjectFiles> Best = Copies.front()->Files;
  for (const ObjectNames *Copy : llvm::drop_begin(Copies))
    if (!Best->holdings().isAll() && Copy->Files->holdings() > Best->holdings())
      Best = Copy->Files;
  return Best;
}

void findFrames(const Binary &Copies, Detail Depth, Workers Threads) {
  for (ObjectNames *Work : Copies) {
    std::vector<LinkAddress> Addresses;
    Addresses.reserve(Work->Locations.size());
    for (const Location &Where : Work->Locations)
      Addresses.push_back(Where.Address - stepBack(Where));
    if (Work->Names)
      Work->Frames = Work->Names->frames(
          Addresses,
          Depth == Detail::Lines ? dwarf::Depth::Lines : dwarf::Depth::Inlines,
          Threads);
  }
}

/// Large debug files take all the threads in turn; small ones take one each.
void findAllFrames(std::span<const Binary> Binaries, Detail Depth,
                   Workers Threads) {
  constexpr size_t LargeFile = size_t(8) << 20;
  std::vector<ImagePtr> Images(Binaries.size());
  parallelFor(Threads, Binaries.size(), [&](size_t I, unsigned) {
    for (const ObjectNames *Work : Binaries[I])
      if (Work->Names && !Images[I])
        Images[I] = Work->Names->debugFile();
  });
  std::vector<const Binary *> Small;
  for (size_t I = 0; I < Binaries.size(); ++I)
    if (Images[I] && Images[I]->bytes().size() >= LargeFile)
      findFrames(Binaries[I], Depth, Threads);
    else if (Images[I])
      Small.push_back(&Binaries[I]);
  parallelFor(Threads, Small.size(), [&](size_t I, unsigned) {
    findFrames(*Small[I], Depth,
               Small.size() <= Threads.count() ? Threads : Workers());
  });
}

/// Notes the files that were used or refused, and what is to be said of them.
void noteSources(ObjectNames &Work, Detail Depth, const Circumstances &Given) {
  if (Work.Files)
    llvm::append_range(Work.Refused, Work.Files->refusals());
  describeSources(Work, Depth, Given);
  std::vector<std::string> &Warnings = Work.Object->Sources.Warnings;
  for (const Refusal &File : llvm::reverse(Work.Refused))
    if (File.IsNotable)
      Warnings.insert(Warnings.begin(), File.message());
  if (Work.Names)
    llvm::append_range(Warnings, Work.Names->takeWarnings());
}

/// A search that added nothing leaves the story of a saved object as it was,
/// but for the files here that might have named it.
void keepSavedSources(ObjectNames &Work, ObjectSources Saved, bool Gained,
                      Diagnostics &Diags) {
  ObjectSources &Fresh = Work.Object->Sources;
  if (Gained) {
    Fresh.fillFrom(
        {.Code = Saved.Code, .Dwarf = Saved.Dwarf, .Change = Saved.Change});
    return;
  }
  for (const std::string &Message : Fresh.Warnings)
    Diags.warn(Message, "file");
  if (!llvm::all_of(Work.Locations, isNamed))
    for (const FileFault &File : Fresh.Faults)
      if (!llvm::is_contained(Saved.Faults, File))
        Saved.Faults.push_back(File);
  Fresh = std::move(Saved);
}

} // namespace

struct ProfileSymbolizer::State {
  State(const SearchOptions &Options, const Runtime &Run)
      : Run(Run), Context(std::make_shared<SearchContext>(Options)),
        Lists(Context->Options) {}

  Runtime Run;
  std::shared_ptr<SearchContext> Context;
  std::mutex Lock;
  std::map<std::tuple<std::string, BuildId, uint64_t, std::string>,
           std::shared_ptr<ObjectFiles>>
      Searches;
  KernelLists Lists;
  std::optional<ModulePrefetch> Prefetched;
  CodeSources Retained;

  std::shared_ptr<Module> moduleOf(const Binary &Copies) {
    if (const auto Known = Retained.find(Copies.front()->Object->identity());
        Known != Retained.end())
      return Known->second.Names;
    const std::shared_ptr<ObjectFiles> Files = bestFiles(Copies);
    if (!Files->primary())
      return nullptr;
    std::shared_ptr<Module> Names =
        Prefetched ? Prefetched->take(Files) : nullptr;
    return Names ? Names : std::make_shared<Module>(Files);
  }

  void findNames(const Binary &Copies, Detail Depth) {
    // A download is worth it only for what kallsyms cannot give.
    const auto HowFar = Depth >= Detail::Lines ? ObjectFiles::Reach::Servers
                                               : ObjectFiles::Reach::Local;
    const std::shared_ptr<Module> Shared =
        Copies.front()->Object->hasFileOffsets() ? moduleOf(Copies) : nullptr;
    for (ObjectNames *Work : Copies) {
      Work->Names = Shared;
      if (Work->Object->Kind == ObjectKind::Kernel)
        nameKernel(*Work, Lists);
      else if (Work->Object->Kind == ObjectKind::KernelModule)
        nameKernelModule(*Work, HowFar, Lists);
      else if (Work->Object->Kind == ObjectKind::Jit)
        nameJitCode(*Work, Context->Options);
      else if (Work->Files)
        nameFile(*Work);
      else
        nameFromRecording(*Work);
    }
  }

  void resolve(std::span<ObjectNames> Work, const Query &Wanted,
               const char *Pass) {
    std::optional<Timings::Scope> Timer(std::in_place, Run.Timers, Pass);
    parallelFor(Run.Threads, Work.size(), [&](size_t I, unsigned) {
      if (Work[I].Object->hasFileOffsets())
        identifyFile(Work[I]);
    });
    std::vector<Binary> Binaries = groupByIdentity(Work);
    parallelFor(Run.Threads, Binaries.size(), [&](size_t I, unsigned) {
      findNames(Binaries[I], depthFor(*Binaries[I].front()->Object, Wanted));
    });
    if (Wanted.Depth < Detail::Lines)
      return;
    std::erase_if(Binaries, [&](const Binary &Copies) {
      return depthFor(*Copies.front()->Object, Wanted) < Detail::Lines;
    });
    Timer.emplace(Run.Timers, "debug information");
    findAllFrames(Binaries, Wanted.Depth, Run.Threads);
  }
};

ProfileSymbolizer::ProfileSymbolizer(const SearchOptions &Options,
                                     const Runtime &Run)
    : Self(std::make_unique<State>(Options, Run)) {}

ProfileSymbolizer::~ProfileSymbolizer() = default;

const SearchOptions &ProfileSymbolizer::searchOptions() const {
  return Self->Context->Options;
}

std::shared_ptr<ObjectFiles>
ProfileSymbolizer::filesOf(const MappedObject &Object) {
  if (Object.Kind > ObjectKind::KernelModule)
    return nullptr;
  const std::scoped_lock Guard(Self->Lock);
  auto &Slot = Self->Searches[{Object.Path, Object.Id, Object.Inode,
                               Object.KernelRelease + Object.RecordedKallsyms}];
  if (!Slot)
    Slot = std::make_shared<ObjectFiles>(Self->Context, wantedFor(Object));
  return Slot;
}

void ProfileSymbolizer::prefetch(const MappedObject &Kernel) {
  if (Self->Run.Threads.count() > 1)
    Self->Lists.prefetch(filesOf(Kernel));
}

bool ProfileSymbolizer::isPrefetching() const {
  return Self->Lists.isPrefetching() ||
         (Self->Prefetched && Self->Prefetched->isBusy());
}

void ProfileSymbolizer::prefetchDebugInfo(const MappedObject &Object) {
  // A guess is not worth a download.
  if (Self->Run.Threads.count() == 1 || Object.Kind != ObjectKind::File ||
      Self->Context->Options.Debuginfod)
    return;
  Self->Prefetched.emplace(filesOf(Object));
}

std::optional<JitCode>
ProfileSymbolizer::jitDumpFor(const MappedObject &Object) const {
  return readJitDump(Object, Self->Context->Options);
}

std::function<std::optional<SymbolEntry>(RuntimeAddress)>
ProfileSymbolizer::kernelFunctions(MappedObject Kernel) {
  // Naming one address shows how far the kernel lay from its names.
  Location Probe{.Position = Kernel.ReferenceAddress.Value};
  ObjectNames Work;
  Work.Object = &Kernel;
  Work.Locations = {&Probe, 1};
  Work.Files = filesOf(Kernel);
  nameKernel(Work, Self->Lists);
  if (!Work.Names)
    return nullptr;
  uint64_t Slide = Probe.Position - Probe.Address.Value;
  bool IsMovedList = Slide != 0 && !Work.Names->files().hasSymbols();
  return [Names = Work.Names, Slide,
          IsMovedList](RuntimeAddress Where) -> std::optional<SymbolEntry> {
    const SymbolTable &Table = Names->symbols();
    const SymbolEntry *Found = Table.find(LinkAddress(Where.Value - Slide));
    // After another boot, modules are elsewhere.
    if (!Found || !Found->IsCode || (IsMovedList && Found->Origin != 0))
      return std::nullopt;
    SymbolEntry AsItRan = *Found;
    AsItRan.Start = Found->Start + Slide;
    return AsItRan;
  };
}

void ProfileSymbolizer::symbolize(Profile &Counted, const Query &Wanted,
                                  Origin From) {
  const bool IsSaved = From == Origin::SavedProfile;
  if (!IsSaved)
    for (Location &Where : Counted.Locations)
      Where.Address = LinkAddress(Where.Position);
  std::vector<ObjectNames> Work;
  if (Wanted.Depth != Detail::Objects &&
      !(IsSaved &&
        (Wanted.NamesLater || Self->Context->Options.SavedNamesOnly)))
    Work = splitByObject(Counted);
  if (IsSaved)
    llvm::erase_if(Work, [&](const ObjectNames &Object) {
      return !lacksNames(Counted, Object, Wanted);
    });
  // The kernel goes last, since its list may still be on its way.
  const auto InKernel =
      std::ranges::stable_partition(Work, [](const ObjectNames &Object) {
        return !Object.Object->isInKernel();
      });

  std::vector<ObjectSources> SavedSources;
  for (ObjectNames &Object : Work) {
    Object.Files = filesOf(*Object.Object);
    if (!IsSaved)
      continue;
    SavedSources.push_back(std::exchange(Object.Object->Sources, {}));
    Object.Saved.assign(Object.Locations.begin(), Object.Locations.end());
    for (Location &Where : Object.Locations) {
      Where.Reason = Unresolved::No;
      Where.Function = {};
    }
  }
  if (!Work.empty()) {
    Self->resolve({Work.begin(), InKernel.begin()}, Wanted, "symbols");
    Self->resolve(InKernel, Wanted, "kernel symbols");
    NameJoiner Tables(Counted, Wanted.Depth);
    for (const auto [Number, Object] : llvm::enumerate(Work)) {
      const bool Gained = Tables.add(Object);
      noteSources(Object, depthFor(*Object.Object, Wanted),
                  {Counted, searchOptions()});
      if (IsSaved)
        keepSavedSources(Object, std::move(SavedSources[Number]), Gained,
                         Self->Run.Diags);
      if (Object.Names || !Object.JitFiles.empty())
        Self->Retained[Object.Object->identity()] = {
            Object.Names, std::move(Object.JitFiles)};
    }
  }
  for (MappedObject &Object : Counted.Objects) {
    Object.RecordedAt = 0;
    if (!Object.Sources.Code.empty())
      Object.CodeMappings.clear();
  }
  assertValid(Counted);
}

std::shared_ptr<Module>
ProfileSymbolizer::moduleOf(const MappedObject &Object) {
  if (const auto Known = Self->Retained.find(Object.identity());
      Known != Self->Retained.end())
    return Known->second.Names;
  // A saved profile that lacked no names has not had its binary opened.
  if (!Object.hasFileOffsets() || Object.Id.empty() ||
      searchOptions().SavedNamesOnly)
    return nullptr;
  const std::shared_ptr<ObjectFiles> Files = filesOf(Object);
  return Files->primary() ? std::make_shared<Module>(Files) : nullptr;
}

void ProfileSymbolizer::stopPrefetching() { Self->Lists.abandonPrefetch(); }

void ProfileSymbolizer::loadCode(Profile &Named,
                                 std::span<const SymbolId> Functions,
                                 const SourceSearch &Sources) {
  Timings::Scope Timer(Self->Run.Timers, "code and source");
  loadFunctionCode(Named, Functions, Self->Retained, searchOptions(),
                   Self->Run);
  if (Sources.WithText)
    loadSourceText(Named, Functions, Sources, *Self->Context, Self->Run.Diags);
  assertValid(Named);
}

} // namespace llperf
