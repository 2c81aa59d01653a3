#include "Session/Session.h"

#include "Ingest/Ingest.h"
#include "Ingest/JitLoads.h"
#include "PerfData/Recording.h"
#include "Profile/Merge.h"
#include "Profile/Overflow.h"
#include "Profile/Saved.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"
#include "Symbolize/Advice.h"
#include "Symbolize/ProfileSymbolizer.h"
#include "Unwind/CallFrameTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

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
    return Open ? std::move(*Open) : openInput(Path);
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
  if (Wanted.PathOf)
    return makeError(Path + ": a saved profile keeps the one path that it was "
                            "saved with; give --path-of with the recording");
  if (Wanted.Tasks)
    return makeError(Path +
                     ": a saved profile keeps only the threads that have "
                     "samples; use the recording that it was made from");
  bool NeedsTime = Wanted.TimeQuantum != 0 || !Wanted.When.empty();
  if (!Wanted.Listing && !NeedsTime)
    return llvm::Error::success();
  return makeError(
      (Path == "-" ? "standard input" : Path) +
      ": a saved profile holds sums, not " +
      (Wanted.ListsAsRecorded ? "single samples" : "the times of samples") +
      "; use the recording that it was made from");
}

/// With a measure, only the event that stands for it.
llvm::Expected<Profile> headerOfSaved(const SavedProfileReader &Saved,
                                      TimeMeasure Measure) {
  Profile Header = Saved.header();
  if (Measure == TimeMeasure::None)
    return Header;
  TimeMeasure Other = TimeMeasure::None;
  for (Event &Known : std::exchange(Header.Events, {}))
    if (Known.Measured == Measure) {
      Known.GroupLeader = EventId(Header.Events.size());
      Header.Events.push_back(std::move(Known));
    } else {
      Other = std::max(Other, Known.Measured);
    }
  if (!Header.Events.empty())
    return Header;
  const RecordingInfo &First = Header.Inputs.front();
  return makeError(
      (First.SavedIn.empty() ? First.Path : First.SavedIn) + ": it was saved " +
      (Other == TimeMeasure::None
           ? "without --measure"
           : std::string("with --measure=") + nameOf(Other)) +
      ", and keeps only that; save it again with --measure=" + nameOf(Measure) +
      " from a recording that was made with --switch-events");
}

struct OpenSession final : Session {
  OpenSession(const SearchOptions &Search, const Runtime &Run)
      : Run(Run), Symbolizer(Search, this->Run) {}

  void onInputRead(std::function<void(const std::string &)> Listener) override {
    OnInputRead = std::move(Listener);
  }
  llvm::Error load(const Query &Asked) override;
  void loadCode(std::span<const SymbolId> Functions,
                const SourceSearch &Sources) override {
    Symbolizer.loadCode(Result, Functions, Sources);
  }
  std::shared_ptr<Module> binaryOf(ObjectId Object) override {
    return Symbolizer.moduleOf(Result.Objects[Object]);
  }
  const Profile &profile() const override { return Result; }

  std::shared_ptr<const CallFrameTable>
  callFramesOf(const MappedObject &Object);
  llvm::Expected<Profile> count(Input &From, const Query &Wanted);
  llvm::Expected<Profile> loadRecordings(const Query &Wanted);
  llvm::Expected<Profile> mergeSaved(const Query &Wanted,
                                     const Profile &Recorded);

  Runtime Run;
  TimeMeasure Measure = TimeMeasure::None;
  ProfileSymbolizer Symbolizer;
  std::vector<Input> Recordings, SavedProfiles;
  Profile Result;
  /// By build id and size, so that copies of a file share one.
  std::map<std::pair<BuildId, size_t>, std::shared_ptr<const CallFrameTable>>
      CallFrames;
  std::mutex CallFramesLock;
  std::function<void(const std::string &)> OnInputRead = [](const auto &) {};
};

std::shared_ptr<const CallFrameTable>
OpenSession::callFramesOf(const MappedObject &Object) {
  const std::shared_ptr<ObjectFiles> Files = Symbolizer.filesOf(Object);
  const ImagePtr Code = Files->code();
  if (!Code)
    return nullptr;
  const auto Make = [&] {
    return std::make_shared<CallFrameTable>(
        Code, [Files] { return Files->debugFrame(); });
  };
  if (Code->buildId().empty())
    return Make();
  const std::scoped_lock Guard(CallFramesLock);
  std::shared_ptr<const CallFrameTable> &Known =
      CallFrames[{Code->buildId(), Code->bytes().size()}];
  return Known ? Known : Known = Make();
}

llvm::Expected<Profile> OpenSession::count(Input &From, const Query &Wanted) {
  llvm::Expected<OpenInput> Opened = From.resume();
  if (!Opened)
    return Opened.takeError();
  if (!Opened->Recorded)
    return makeError(From.Path + ": it changed while it was read");
  CodeFinder Finder{
      .Search = Symbolizer.searchOptions(),
      .CallFrames =
          [&](const MappedObject &Object) { return callFramesOf(Object); },
      .Image =
          [&](const MappedObject &Object) {
            return Symbolizer.filesOf(Object)->code();
          },
      .Loads =
          [&](const MappedObject &Object) {
            std::optional<JitCode> Dump = Symbolizer.jitDumpFor(Object);
            return Dump ? JitLoads(std::move(*Dump),
                                   /*Complete=*/Opened->Recorded->canRewind())
                        : JitLoads();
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
  if ((Wanted.ExpectsCode || Wanted.Depth == Detail::Inlines) &&
      !Wanted.NamesLater && Recordings.size() == 1)
    Finder.AnnounceBusiest = [&](const MappedObject &Object) {
      Symbolizer.prefetchDebugInfo(Object);
    };
  llvm::Expected<Profile> Counted =
      ingest(*Opened->Recorded, Opened->Formats, Wanted, Finder, Run);
  OnInputRead(From.Path);
  return Counted;
}

llvm::Expected<Profile> OpenSession::loadRecordings(const Query &Wanted) {
  if (Recordings.size() == 1)
    return count(Recordings[0], Wanted);
  ProfileMerger Sum(Wanted, Run.Threads);
  for (Input &From : Recordings) {
    llvm::Expected<Profile> Counted = count(From, Wanted);
    if (!Counted)
      return Counted.takeError();
    const Timings::Scope Timed(Run.Timers, "merge");
    Sum.add(*Counted);
  }
  return std::move(Sum).finish();
}

llvm::Expected<Profile> OpenSession::mergeSaved(const Query &Wanted,
                                                const Profile &Recorded) {
  Timings::Scope Timed(Run.Timers, "read saved profiles");
  ProfileMerger Sum(Wanted, Run.Threads, Result.Events);
  Sum.add(Recorded);
  // A fleet's profiles would repeat each warning, in all but name and numbers.
  constexpr size_t ShownOfEachKind = 10;
  std::map<std::string, size_t> Kinds;
  size_t Hidden = 0;
  Diagnostics Few([&](const Diagnostic &Warning) {
    const std::string &Message = Warning.Text;
    std::string Kind = Message.substr(Message.rfind(": ") + 1);
    std::erase_if(Kind, llvm::isDigit);
    if (++Kinds[Kind] > ShownOfEachKind)
      ++Hidden;
    else
      Run.Diags.warn(Warning);
  });
  for (Input &From : SavedProfiles) {
    llvm::Expected<OpenInput> Opened = From.resume();
    if (!Opened)
      return Opened.takeError();
    if (!Opened->Saved)
      return makeError(From.Path + ": it changed while it was read");
    for (;;) {
      std::optional<Profile> Part;
      if (llvm::Error Failure = Opened->Saved->next(Wanted, Few).moveInto(Part))
        return Failure;
      if (!Part)
        break;
      Sum.add(*Part);
    }
    OnInputRead(From.Path);
  }
  if (Hidden != 0)
    Run.Diags.warn(std::to_string(Hidden) +
                   " more of those warnings are not shown; read a profile "
                   "alone to see its own");
  return std::move(Sum).finish();
}

llvm::Error OpenSession::load(const Query &Asked) {
  Query Wanted = Asked;
  Wanted.Measure = Measure;
  if (Measure != TimeMeasure::None)
    Wanted.Events = {nameOf(Measure)};
  using Origin = ProfileSymbolizer::Origin;
  const bool HasSaved = !SavedProfiles.empty();
  if (HasSaved)
    if (llvm::Error Failure =
            checkSavedCanAnswer(Wanted, SavedProfiles[0].Path))
      return Failure;
  Profile Loaded;
  if (llvm::Error Failure = loadRecordings(Wanted).moveInto(Loaded))
    return Failure;
  if (!HasSaved &&
      llvm::none_of(Loaded.Objects, std::mem_fn(&MappedObject::isInKernel)))
    Symbolizer.stopPrefetching();
  Symbolizer.symbolize(Loaded, Wanted, Origin::Recording);
  if (HasSaved) {
    if (llvm::Error Failure = mergeSaved(Wanted, Loaded).moveInto(Loaded))
      return Failure;
    Symbolizer.symbolize(Loaded, Wanted, Origin::SavedProfile);
  }
  Result = std::move(Loaded);
  std::vector<EventId> Overflowing;
  parallelFor(Run.Threads, 2, [&](size_t Task, unsigned) {
    if (Task == 0)
      Overflowing = overflowingEvents(Result);
    else if (Wanted.Depth != Detail::Objects)
      warnOfNames(Result, Wanted.NamesLater, Run);
  });
  for (const EventId Which : Overflowing)
    Run.Diags.warn("the samples or periods of " + Result.Events[Which].Name +
                       " add up to more than 64 bits hold, so its sums and "
                       "shares are wrong",
                   "overflow");
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::unique_ptr<Session>>
Session::open(const std::vector<std::string> &Paths,
              const SearchOptions &Search, const Runtime &Run,
              TimeMeasure Measure) {
  Timings::Scope Timed(Run.Timers, "open");
  auto Self = std::make_unique<OpenSession>(Search, Run);
  Self->Measure = Measure;
  for (const std::string &Path : Paths) {
    llvm::Expected<OpenInput> Opened = openInput(Path);
    if (!Opened)
      return Opened.takeError();
    llvm::Expected<Profile> Header =
        Opened->Saved ? headerOfSaved(*Opened->Saved, Measure)
                      : describe(*Opened->Recorded, Opened->Formats, Measure);
    if (!Header)
      return Header.takeError();
    Input &Added = (Opened->Saved ? Self->SavedProfiles : Self->Recordings)
                       .emplace_back(Input{Path, std::move(*Header)});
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
  return std::unique_ptr<Session>(std::move(Self));
}

} // namespace llperf
