#include "Symbolize/ProfileSymbolizer.h"

#include "Support/Parallel.h"
#include "Support/Timings.h"
#include "Symbolize/Advice.h"
#include "Symbolize/CodeLoader.h"
#include "Symbolize/ModulePrefetch.h"
#include "Symbolize/ProfileStrings.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {
namespace {

bool isInKernel(const ObjectNames &Work) {
  return Work.Object->Kind == ObjectKind::Kernel ||
         Work.Object->Kind == ObjectKind::KernelModule;
}

/// What an object is known by after its profile has been merged with others.
using ObjectIdentity = std::tuple<std::string, std::string, BuildId, uint64_t>;

ObjectIdentity identityOf(const MappedObject &Object) {
  return {Object.Name, Object.Path, Object.Id,
          Object.Id.empty() ? Object.Inode : 0};
}

/// One for each object that has locations, in an order that their content sets.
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
  // The kernel goes last, since its list may still be on its way.
  std::stable_sort(Work.begin(), Work.end(),
                   [](const ObjectNames &A, const ObjectNames &B) {
                     if (isInKernel(A) != isInKernel(B))
                       return isInKernel(B);
                     return std::tie(A.Object->Path, A.Object->Id) <
                            std::tie(B.Object->Path, B.Object->Id);
                   });
  return Work;
}

void findFrames(ObjectNames &Work, Detail Depth, Workers Threads) {
  std::vector<LinkAddress> Addresses;
  Addresses.reserve(Work.Locations.size());
  for (const Location &Where : Work.Locations)
    Addresses.push_back(Where.Address - stepBack(Where));
  Work.Frames = Work.Names->frames(
      Addresses,
      Depth == Detail::Lines ? dwarf::Depth::Lines : dwarf::Depth::Inlines,
      Threads);
}

/// Large debug files take all the threads in turn; small ones take one each.
void findAllFrames(std::span<ObjectNames> Work, Detail Depth, Workers Threads) {
  constexpr size_t LargeFile = size_t(8) << 20;
  std::vector<ImagePtr> Images(Work.size());
  parallelFor(Threads, Work.size(), [&](size_t I, unsigned) {
    Images[I] = Work[I].Names ? Work[I].Names->files().dwarf() : nullptr;
  });
  std::vector<ObjectNames *> Small;
  for (size_t I = 0; I < Work.size(); ++I)
    if (Images[I] && Images[I]->bytes().size() >= LargeFile)
      findFrames(Work[I], Depth, Threads);
    else if (Images[I])
      Small.push_back(&Work[I]);
  parallelFor(Threads, Small.size(), [&](size_t I, unsigned) {
    findFrames(*Small[I], Depth,
               Small.size() <= Threads.count() ? Threads : Workers());
  });
}

/// Moves each object's symbols and frames into the profile's tables.
class TableJoiner {
public:
  TableJoiner(Profile &Named, Detail Depth)
      : Named(Named), Depth(Depth), Strings(Named) {}

  void add(ObjectNames &Work) {
    size_t FirstSymbol = Named.Symbols.size();
    for (Symbol &Function : Work.Symbols)
      Named.Symbols.push_back(std::move(Function));
    for (size_t I = 0; I < Work.Locations.size(); ++I) {
      Location &Where = Work.Locations[I];
      if (Where.Function)
        Where.Function = SymbolId(FirstSymbol + Where.Function.Index);
      Where.FirstFrame = Named.Frames.size();
      if (I < Work.Frames.size() && Where.Reason != Unresolved::OutsideSegments)
        for (const dwarf::Frame &Source : Work.Frames[I])
          addFrame(Source, *Work.Names->debugInfo());
      else if (I < Work.JitLines.size() && Depth >= Detail::Lines)
        if (const JitLine *Row = Work.JitLines[I])
          Named.Frames.push_back(
              {{}, Strings.intern(Row->File), Row->Line, Row->Column});
      Where.FrameCount = Named.Frames.size() - Where.FirstFrame;
    }
    Work.Frames = {};
  }

private:
  void addFrame(const dwarf::Frame &Source, dwarf::DebugInfo &Dwarf) {
    Named.Frames.push_back({Strings.nameOf(Source.Function, Dwarf),
                            Strings.pathOf(Source.File), Source.Line,
                            Source.Column});
  }

  Profile &Named;
  Detail Depth;
  ProfileStrings Strings;
};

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
  /// A module's names can come from a kernel that has no samples of its own.
  std::vector<MappedObject> Kernels;
  KernelLists Lists;
  std::optional<ModulePrefetch> Prefetched;
  std::vector<ObjectNames> Retained;
  std::map<ObjectIdentity, const ObjectNames *> RetainedByObject;

  /// Null for an object that is not a file.
  std::shared_ptr<ObjectFiles> filesOf(const MappedObject &Object) {
    if (Object.Kind > ObjectKind::KernelModule)
      return nullptr;
    std::scoped_lock Guard(Lock);
    auto &Slot =
        Searches[{Object.Path, Object.Id, Object.Inode, Object.KernelRelease}];
    if (!Slot)
      Slot = std::make_shared<ObjectFiles>(Context, wantedFor(Object));
    return Slot;
  }

  MappedObject kernelOf(const MappedObject &KernelModule) const {
    for (const MappedObject &Kernel : llvm::reverse(Kernels))
      if (Kernel.KernelRelease == KernelModule.KernelRelease)
        return Kernel;
    return {.Kind = ObjectKind::Kernel,
            .KernelRelease = KernelModule.KernelRelease};
  }

  void findNames(ObjectNames &Work, Detail Depth) {
    const MappedObject &Object = *Work.Object;
    std::shared_ptr<ObjectFiles> Files = filesOf(Object);
    if (Prefetched)
      Work.Names = Prefetched->take(Files);
    // A download is worth it only for what kallsyms cannot give.
    auto HowFar = Depth >= Detail::Lines ? ObjectFiles::Reach::Servers
                                         : ObjectFiles::Reach::Local;
    if (Object.Kind == ObjectKind::Kernel)
      nameKernel(Work, Files, Lists);
    else if (Object.Kind == ObjectKind::KernelModule)
      nameKernelModule(Work, Files, HowFar, kernelOf(Object), Lists);
    else if (Object.Kind == ObjectKind::Jit)
      nameJitCode(Work, Context->Options);
    else if (Files)
      nameFile(Work, Files);
    else
      nameFromRecording(Work);
  }

  void resolve(std::span<ObjectNames> Work, Detail Depth, const char *Pass) {
    {
      Timings::Scope Timer(Run.Timers, Pass);
      parallelFor(Run.Threads, Work.size(),
                  [&](size_t I, unsigned) { findNames(Work[I], Depth); });
    }
    if (Depth < Detail::Lines)
      return;
    Timings::Scope Timer(Run.Timers, "debug information");
    findAllFrames(Work, Depth, Run.Threads);
  }

  void report(ObjectNames &Work, Detail Depth) {
    if (std::shared_ptr<ObjectFiles> Files = filesOf(*Work.Object))
      llvm::append_range(Work.Refused, Files->refusals());
    describeSources(Work, Depth);
    for (const Refusal &File : Work.Refused)
      if (File.IsNotable)
        Run.Diags.warn(File.message());
    if (Work.Names)
      llvm::append_range(Work.Warnings, Work.Names->takeWarnings());
    for (const std::string &Message : Work.Warnings)
      Run.Diags.warn(Message);
  }
};

ProfileSymbolizer::ProfileSymbolizer(const SearchOptions &Options,
                                     const Runtime &Run)
    : Self(std::make_unique<State>(Options, Run)) {}

ProfileSymbolizer::~ProfileSymbolizer() = default;

void ProfileSymbolizer::prefetch(const MappedObject &Kernel) {
  MappedObject &Known = Self->Kernels.emplace_back(Kernel);
  Known.Kind = ObjectKind::Kernel;
  if (Self->Run.Threads.count() > 1)
    Self->Lists.prefetch(Self->filesOf(Known));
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
  Self->Prefetched.emplace(Self->filesOf(Object));
}

CodeFiles ProfileSymbolizer::codeFor(const MappedObject &Object) {
  std::shared_ptr<ObjectFiles> Files = Self->filesOf(Object);
  if (!Files)
    return {};
  return {Files->code(), [Files] { return Files->debugFrame(); }};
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
  Self->findNames(Work, Detail::Symbols);
  if (!Work.Names)
    return nullptr;
  uint64_t Slide = Probe.Position - Probe.Address.Value;
  bool IsMovedList = Slide != 0 && Work.Names->files().symbols().empty();
  return [Names = Work.Names, Slide,
          IsMovedList](RuntimeAddress Where) -> std::optional<SymbolEntry> {
    const SymbolTable &Table = *Names->symbols().Table;
    const SymbolEntry *Found = Table.find(LinkAddress(Where.Value - Slide));
    // After another boot, modules are elsewhere.
    if (!Found || !Found->IsCode || (IsMovedList && Found->Origin != 0))
      return std::nullopt;
    SymbolEntry AsItRan = *Found;
    AsItRan.Start = Found->Start + Slide;
    return AsItRan;
  };
}

void ProfileSymbolizer::symbolize(Profile &Counted, Detail Depth) {
  for (Location &Where : Counted.Locations)
    Where.Address = LinkAddress(Where.Position);
  if (Depth == Detail::Objects) {
    Self->Lists.abandonPrefetch();
    return;
  }
  for (const MappedObject &Object : Counted.Objects)
    if (Object.Kind == ObjectKind::Kernel)
      Self->Kernels.push_back(Object);

  std::vector<ObjectNames> &Work = Self->Retained = splitByObject(Counted);
  size_t UserObjects = llvm::find_if(Work, isInKernel) - Work.begin();
  if (UserObjects == Work.size())
    Self->Lists.abandonPrefetch();
  Self->resolve(std::span(Work).first(UserObjects), Depth, "symbols");
  Self->resolve(std::span(Work).subspan(UserObjects), Depth, "kernel symbols");

  TableJoiner Tables(Counted, Depth);
  Self->RetainedByObject.clear();
  for (ObjectNames &Object : Work) {
    Self->RetainedByObject.emplace(identityOf(*Object.Object), &Object);
    Tables.add(Object);
    Self->report(Object, Depth);
  }
  warnOfMissingNames(Counted, Work, Self->Run.Diags);
}

void ProfileSymbolizer::loadCode(Profile &Named,
                                 std::span<const SymbolId> Functions,
                                 const SourceSearch &Sources) {
  Timings::Scope Timer(Self->Run.Timers, "code and source");
  auto NamesOf = [&](const MappedObject &Object) {
    auto Found = Self->RetainedByObject.find(identityOf(Object));
    return Found == Self->RetainedByObject.end() ? nullptr : Found->second;
  };
  loadFunctionCode(Named, Functions, NamesOf, Self->Run);
  if (Sources.WithText)
    loadSourceText(Named, Functions, Sources, *Self->Context, Self->Run.Diags);
}

} // namespace llperf
