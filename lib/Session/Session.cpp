#include "Session/Session.h"

#include "Ingest/Ingest.h"
#include "Ingest/JitLoads.h"
#include "PerfData/Recording.h"
#include "Profile/Merge.h"
#include "Profile/Normalize.h"
#include "Profile/Overflow.h"
#include "Profile/Saved.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"
#include "Symbolize/ProfileSymbolizer.h"
#include "Unwind/CallFrameTable.h"

#include <algorithm>

namespace llperf {
namespace {

/// An input with its header read: one of the two.
struct OpenInput {
  std::unique_ptr<Recording> Recorded;
  std::unique_ptr<SavedProfileReader> Saved;
  std::vector<TraceFormat> Formats;
  bool CanReopen = false;
};

llvm::Expected<OpenInput> openInput(const std::string &Path) {
  auto File = InputFile::open(Path);
  if (!File)
    return File.takeError();
  OpenInput Input{.CanReopen = (*File)->isSeekable()};
  if (!SavedProfileReader::recognizes((*File)->start())) {
    if (llvm::Error Failure =
            Recording::open(std::move(*File)).moveInto(Input.Recorded))
      return Failure;
    Input.Formats = readTraceFormats(Input.Recorded->header());
    return Input;
  }
  std::shared_ptr<InputFile> Shared = std::move(*File);
  auto ReadOn = [Shared,
                 Offset = uint64_t(0)](std::span<uint8_t> Into) mutable {
    llvm::Expected<size_t> Got = Shared->read(Offset, Into);
    Offset += Got ? *Got : 0;
    return Got;
  };
  if (llvm::Error Failure =
          SavedProfileReader::open(Shared->name(), Shared->start(), ReadOn)
              .moveInto(Input.Saved))
    return Failure;
  return Input;
}

struct Input {
  std::string Path;
  /// Inputs and Events.
  Profile Header;
  /// Nothing if it was closed, to be opened again when it is loaded.
  std::optional<OpenInput> Open;

  llvm::Expected<OpenInput> resume() {
    if (!Open)
      return openInput(Path);
    return std::move(*Open);
  }
};

/// There may be more inputs than a process can have files open.
constexpr size_t MostInputsKeptOpen = 16;

KernelNamer
asKernelNamer(std::function<std::optional<SymbolEntry>(RuntimeAddress)> Find) {
  if (!Find)
    return nullptr;
  return [Find = std::move(Find)](uint64_t Address) {
    std::optional<SymbolEntry> Found = Find(RuntimeAddress(Address));
    return Found ? KernelFunction{Found->Name, Found->Start.Value}
                 : KernelFunction();
  };
}

/// The order that saved profiles are merged in, whatever order they came in.
bool mergesEarlier(const Input &A, const Input &B) {
  auto Order = std::lexicographical_compare_three_way(
      A.Header.Events.begin(), A.Header.Events.end(), B.Header.Events.begin(),
      B.Header.Events.end(),
      [](const Event &X, const Event &Y) { return X.Name <=> Y.Name; });
  return Order != 0 ? Order < 0 : A.Path < B.Path;
}

llvm::Error checkSavedCanAnswer(const Query &Wanted, const std::string &Path) {
  bool NeedsTime = Wanted.TimeQuantum != 0 || !Wanted.Times.empty() ||
                   !Wanted.TimeShares.empty();
  if (!Wanted.Listing && !NeedsTime)
    return llvm::Error::success();
  return makeError(
      (Path == "-" ? "standard input" : Path) +
      ": a saved profile holds sums, not " +
      (Wanted.Listing ? "single samples" : "the times of samples") +
      "; use the recording that it was made from");
}

} // namespace

struct Session::State {
  State(const SearchOptions &Search, const Runtime &Run)
      : Run(Run), Symbolizer(Search, this->Run) {}

  llvm::Expected<Profile> count(Input &From, const Query &Wanted);
  llvm::Error loadRecordings(const Query &Wanted);
  llvm::Error mergeSaved(const Query &Wanted);

  Runtime Run;
  ProfileSymbolizer Symbolizer;
  std::vector<Input> Recordings, SavedProfiles;
  /// The symbolizer refers to its rows, so they are never copied or dropped.
  Profile Recorded;
  Profile Result;
  bool ExpectsCode = false;
  std::function<void(const std::string &)> OnInputRead = [](const auto &) {};
};

Session::Session(std::unique_ptr<State> Self) : Self(std::move(Self)) {}

Session::~Session() = default;

void Session::expectCode() { Self->ExpectsCode = true; }

void Session::onInputRead(std::function<void(const std::string &)> Listener) {
  Self->OnInputRead = std::move(Listener);
}

const Profile &Session::profile() const { return Self->Result; }

llvm::Expected<std::unique_ptr<Session>>
Session::open(const std::vector<std::string> &Paths,
              const SearchOptions &Search, const Runtime &Run) {
  Timings::Scope Timed(Run.Timers, "open");
  auto Self = std::make_unique<State>(Search, Run);
  for (const std::string &Path : Paths) {
    llvm::Expected<OpenInput> Opened = openInput(Path);
    if (!Opened)
      return Opened.takeError();
    Input &Added =
        Opened->Saved
            ? Self->SavedProfiles.emplace_back(
                  Input{Path, Opened->Saved->header()})
            : Self->Recordings.emplace_back(
                  Input{Path, describe(*Opened->Recorded, Opened->Formats)});
    if (!Opened->CanReopen || Paths.size() <= MostInputsKeptOpen)
      Added.Open = std::move(*Opened);
  }
  std::sort(Self->SavedProfiles.begin(), Self->SavedProfiles.end(),
            mergesEarlier);
  for (std::vector<Input> *Kind : {&Self->Recordings, &Self->SavedProfiles})
    for (Input &Next : *Kind) {
      for (RecordingInfo &Info : Next.Header.Inputs)
        Self->Result.Inputs.push_back(std::move(Info));
      mergeEvents(Self->Result.Events, std::exchange(Next.Header, {}).Events);
    }
  return std::unique_ptr<Session>(new Session(std::move(Self)));
}

llvm::Expected<Profile> Session::State::count(Input &From,
                                              const Query &Wanted) {
  llvm::Expected<OpenInput> Opened = From.resume();
  if (!Opened)
    return Opened.takeError();
  if (!Opened->Recorded)
    return makeError(From.Path + ": it changed while it was read");
  CodeFinder Finder{
      .CallFrames =
          [&](const MappedObject &Object) -> std::unique_ptr<CallFrameTable> {
        CodeFiles Files = Symbolizer.codeFor(Object);
        if (!Files.Code)
          return nullptr;
        return std::make_unique<CallFrameTable>(Files.Code,
                                                Files.FindDebugFrame);
      },
      .Image =
          [&](const MappedObject &Object) {
            return Symbolizer.codeFor(Object).Code;
          },
      .Loads =
          [&](const MappedObject &Object) {
            std::optional<JitCode> Dump = Symbolizer.jitDumpFor(Object);
            return JitLoads(Dump ? Dump->functions()
                                 : std::span<const JitFunction>(),
                            /*Complete=*/Opened->Recorded->canRewind());
          },
      .KernelNames =
          [&](const MappedObject &Kernel) {
            return asKernelNamer(Symbolizer.kernelFunctions(Kernel));
          },
      .AnnounceKernel =
          [&](const MappedObject &Kernel) {
            if (Wanted.Depth != Detail::Objects)
              Symbolizer.prefetch(Kernel);
          },
      .IsBusy = [&] { return Symbolizer.isPrefetching(); }};
  if ((ExpectsCode || Wanted.Depth == Detail::Inlines) &&
      Recordings.size() == 1)
    Finder.AnnounceBusiest = [&](const MappedObject &Object) {
      Symbolizer.prefetchDebugInfo(Object);
    };
  llvm::Expected<Profile> Counted =
      ingest(*Opened->Recorded, Opened->Formats, Wanted, Finder, Run);
  OnInputRead(From.Path);
  Timings::Scope Timed(Run.Timers, "merge");
  if (Counted)
    normalize(*Counted);
  return Counted;
}

llvm::Error Session::State::loadRecordings(const Query &Wanted) {
  if (Recordings.size() == 1) {
    if (llvm::Error Failure = count(Recordings[0], Wanted).moveInto(Recorded))
      return Failure;
  } else {
    ProfileMerger Sum(Wanted, ProfileMerger::Stage::Counted);
    for (Input &From : Recordings) {
      llvm::Expected<Profile> Counted = count(From, Wanted);
      if (!Counted)
        return Counted.takeError();
      Sum.add(*Counted);
    }
    Recorded = std::move(Sum).finish();
  }
  Symbolizer.symbolize(Recorded, Wanted.Depth);
  return llvm::Error::success();
}

llvm::Error Session::State::mergeSaved(const Query &Wanted) {
  Timings::Scope Timed(Run.Timers, "read saved profiles");
  ProfileMerger Sum(Wanted, ProfileMerger::Stage::Named, Result.Events);
  Sum.add(Recorded);
  for (Input &From : SavedProfiles) {
    llvm::Expected<OpenInput> Opened = From.resume();
    if (!Opened)
      return Opened.takeError();
    if (!Opened->Saved)
      return makeError(From.Path + ": it changed while it was read");
    for (;;) {
      std::optional<Profile> Part;
      if (llvm::Error Failure = Opened->Saved->next(Run.Diags).moveInto(Part))
        return Failure;
      if (!Part)
        break;
      Sum.add(*Part);
    }
    OnInputRead(From.Path);
  }
  Result = std::move(Sum).finish();
  return llvm::Error::success();
}

llvm::Error Session::load(const Query &Wanted) {
  if (!Self->SavedProfiles.empty())
    if (llvm::Error Failure =
            checkSavedCanAnswer(Wanted, Self->SavedProfiles[0].Path))
      return Failure;
  if (!Self->Recordings.empty())
    if (llvm::Error Failure = Self->loadRecordings(Wanted))
      return Failure;
  if (Self->SavedProfiles.empty())
    Self->Result = std::move(Self->Recorded);
  else if (llvm::Error Failure = Self->mergeSaved(Wanted))
    return Failure;
  for (const EventId Which : overflowingEvents(Self->Result))
    Self->Run.Diags.warn(
        "the samples or periods of " + Self->Result.Events[Which].Name +
        " add up to more than 64 bits hold, so its sums and shares are wrong");
  return llvm::Error::success();
}

void Session::loadCode(std::span<const SymbolId> Functions,
                       const SourceSearch &Sources) {
  Self->Symbolizer.loadCode(Self->Result, Functions, Sources);
}

} // namespace llperf
