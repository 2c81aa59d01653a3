#include "Session/Session.h"

#include "Ingest/Ingest.h"
#include "PerfData/Recording.h"
#include "Profile/Merge.h"
#include "Support/Timings.h"
#include "Symbolize/ProfileSymbolizer.h"
#include "Unwind/CallFrameTable.h"

namespace llperf {

struct Session::State {
  struct Input {
    std::string Path;
    /// Only a pipe stays open until it is loaded, since there may be more
    /// inputs than a process can have files open.
    std::unique_ptr<Recording> Pipe;
  };

  State(const SearchOptions &Search, const Runtime &Run)
      : Run(Run), Symbolizer(Search, this->Run) {}

  llvm::Expected<Profile> count(Input &From, const Query &Wanted);

  Runtime Run;
  ProfileSymbolizer Symbolizer;
  std::vector<Input> Inputs;
  Profile Result;
};

Session::Session(std::unique_ptr<State> Self) : Self(std::move(Self)) {}

Session::~Session() = default;

const Profile &Session::profile() const { return Self->Result; }

llvm::Expected<std::unique_ptr<Session>>
Session::open(const std::vector<std::string> &Paths,
              const SearchOptions &Search, const Runtime &Run) {
  Timings::Scope Timed(Run.Timers, "open");
  auto Self = std::make_unique<State>(Search, Run);
  for (const std::string &Path : Paths) {
    auto Opened = Recording::open(Path);
    if (!Opened)
      return Opened.takeError();
    Profile Described = describe(**Opened);
    Self->Result.Inputs.push_back(Described.Inputs.front());
    mergeEvents(Self->Result.Events, Described.Events);
    if ((*Opened)->canReopen())
      Opened->reset();
    Self->Inputs.push_back({Path, std::move(*Opened)});
  }
  return std::unique_ptr<Session>(new Session(std::move(Self)));
}

llvm::Expected<Profile> Session::State::count(Input &From,
                                              const Query &Wanted) {
  auto Opened = From.Pipe ? std::move(From.Pipe) : Recording::open(From.Path);
  if (!Opened)
    return Opened.takeError();
  CodeFinder Finder{
      .CallFrames =
          [&](const MappedObject &Object) -> std::unique_ptr<CallFrameTable> {
        CodeFiles Files = Symbolizer.codeFor(Object);
        if (!Files.Code)
          return nullptr;
        return std::make_unique<CallFrameTable>(Files.Code,
                                                Files.FindDebugFrame);
      },
      .AnnounceKernel =
          [&](const MappedObject &Kernel) {
            if (Wanted.Depth != Detail::Objects)
              Symbolizer.prefetch(Kernel);
          }};
  return ingest(**Opened, Wanted, Finder, Run);
}

llvm::Error Session::load(const Query &Wanted) {
  ProfileMerger Merger;
  for (State::Input &From : Self->Inputs) {
    llvm::Expected<Profile> Counted = Self->count(From, Wanted);
    if (!Counted)
      return Counted.takeError();
    Timings::Scope Timed(Self->Run.Timers, "merge");
    normalize(*Counted);
    if (Self->Inputs.size() == 1)
      Self->Result = std::move(*Counted);
    else
      Merger.add(*Counted);
  }
  if (Self->Inputs.size() != 1) {
    Self->Result = std::move(Merger).finish();
    normalize(Self->Result);
  }
  Self->Symbolizer.symbolize(Self->Result, Wanted.Depth);
  return llvm::Error::success();
}

void Session::loadCode(std::span<const SymbolId> Functions,
                       const SourceSearch &Sources) {
  Self->Symbolizer.loadCode(Self->Result, Functions, Sources);
}

} // namespace llperf
