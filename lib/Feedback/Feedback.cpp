#include "Feedback/Feedback.h"

#include "Feedback/Formats.h"
#include "Keys/Events.h"
#include "Support/Counted.h"
#include "Support/Diagnostics.h"
#include "Support/Numbers.h"
#include "Support/Timings.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

using namespace feedback;

void askForFeedback(FeedbackFormat Format, const Profile &Headers,
                    std::span<const EventId> Events, Query &Wanted) {
  Wanted.Depth = std::max(Wanted.Depth, Detail::Symbols);
  Wanted.Branches = Wanted.SamplesToo = Wanted.ByRun =
      anyHolds(Headers, Events, Recorded::Branches);
  // Branches tell of calls better than stacks do, and BOLT takes only those.
  Wanted.Stacks |= Format != FeedbackFormat::Bolt && !Wanted.Branches &&
                   anyHolds(Headers, Events, Recorded::Stacks);
  Wanted.ByInput |= Wanted.Branches;
}

/// Judged by its name, so that the choice is the same without its file.
static bool isProgram(const MappedObject &Object) {
  const llvm::StringRef Name = Object.Name;
  return Object.Kind == ObjectKind::File && !Name.ends_with(".so") &&
         !Name.contains(".so.");
}

llvm::Expected<ObjectId> chooseBinary(const View &Samples, EventId Event,
                                      std::span<const std::string> Names,
                                      Diagnostics &Diags) {
  constexpr size_t MostListed = 5;
  const Profile &Data = Samples.profile();
  std::vector<BinaryShare> Ranked =
      Event ? rankBinaries(Samples, Event) : std::vector<BinaryShare>();
  std::erase_if(Ranked, [](BinaryShare Each) { return Each.Samples == 0; });
  std::set<std::string> Named;
  for (const MappedObject &Object : Data.Objects)
    if (llvm::any_of(Object.names(), [&](std::string_view Name) {
          return llvm::is_contained(Names, Name);
        }))
      Named.insert(Object.identity());
  const auto Describe = [&](const BinaryShare &Each) {
    return Data.Objects[Each.Object].Name +
           printed(" (%.1f%% of samples)",
                   percent(Each.Samples, Samples.kept(Event).Samples));
  };
  const auto FirstThat = [&](auto Fits) {
    return llvm::find_if(Ranked, [&](const BinaryShare &Each) {
      return Fits(Data.Objects[Each.Object]);
    });
  };
  const auto IsFile = [](const MappedObject &Object) {
    return Object.Kind == ObjectKind::File;
  };

  auto Chosen = FirstThat([&](const MappedObject &Object) {
    return Names.empty() ? isProgram(Object)
                         : Named.contains(Object.identity());
  });
  if (Chosen == Ranked.end() && Names.empty())
    Chosen = FirstThat(IsFile);
  if (Ranked.empty())
    return makeError(inputNames(Data) +
                     ": no samples in any binary were selected; check the "
                     "filters, or record for longer");
  if (Chosen == Ranked.end()) {
    Ranked.resize(std::min(Ranked.size(), MostListed));
    return makeError(inputNames(Data) + ": " +
                     (Names.empty() ? "no program has any samples"
                      : Named.empty()
                          ? "no binary in it is called " + Names.front()
                          : Names.front() + " has no samples") +
                     "; choose with --dsos among " +
                     llvm::join(llvm::map_range(Ranked, Describe), ", "));
  }

  const MappedObject &Binary = Data.Objects[Chosen->Object];
  const auto Rival = FirstThat([&](const MappedObject &Object) {
    return IsFile(Object) && Object.Name != Binary.Name;
  });
  if (Names.empty() && !isProgram(Binary) &&
      llvm::any_of(Data.Objects, isProgram))
    Diags.warn("no program has any samples, so the profile is of the library " +
               Describe(*Chosen) + "; choose a binary with --dsos");
  else if (Names.empty() && Rival != Ranked.end() &&
           (Rival < Chosen || (isProgram(Data.Objects[Rival->Object]) &&
                               Rival->Samples >= Chosen->Samples / 2)))
    Diags.warn("the profile is of " + Describe(*Chosen) + ", but " +
               Describe(*Rival) +
               (Rival < Chosen ? " is busier" : " is busy too") +
               "; choose a binary with --dsos");
  if (const auto Other = FirstThat([&](const MappedObject &Object) {
        return Object.Name == Binary.Name && &Object != &Binary;
      });
      Other != Ranked.end())
    Diags.warn(
        "another build of " + Describe(*Other) +
        " is left out, since a profile is of one build; this one is of " +
        (Binary.Id.empty() ? Binary.Path : Binary.Id.hex()));
  return Chosen->Object;
}

static llvm::Error checkBuild(const MappedObject &Binary, Module *Files,
                              const CodeCounts &Counts) {
  const std::string GetId = "link it with -Wl,--build-id, and record with "
                            "`perf record --buildid-mmap`";
  if (!Files)
    return makeError(
        Binary.Path + ": a profile needs the very build that ran, " +
        (Binary.Id.empty()
             ? "and the input has no build id to find it by; " + GetId
             : "and no file has its build id " + Binary.Id.hex() +
                   "; give that build with --binary PATH, or record this one"));
  const bool IsUnchecked = Binary.Id.empty() || Binary.IdIsFromFile;
  if (const std::string Doubt = IsUnchecked && Counts.SamplesOutside != 0
                                    ? "some samples lie outside its segments"
                                    : Binary.Sources.Change;
      !Doubt.empty())
    return makeError(Binary.Path + ": it may not be the build that ran (" +
                     Doubt + "), and the recording has no build id to tell; " +
                     GetId);
  if (Files->provenance().IsStripped)
    return makeError(Binary.Path +
                     ": it is stripped; give the file from before stripping, "
                     "or its debug file, with --binary PATH");
  return llvm::Error::success();
}

static void warnOfWhatIsUnused(const Execution &Ran, const MappedObject &Binary,
                               Diagnostics &Diags) {
  const CodeCounts &Counts = Ran.counts();
  if (Ran.usesBranches() && Counts.SamplesWithoutBranches != 0)
    Diags.warn(Binary.Path +
               printed(": %.1f%% of its samples are left out",
                       percent(Counts.SamplesWithoutBranches, Counts.Samples)) +
               ", since their recordings have no branch records and others do; "
               "give -i only one kind");
  if (!Ran.usesBranches() && !Counts.Branches.empty())
    Diags.warn(Binary.Path + ": only its samples are used, because " +
               (!Ran.hasCode()
                    ? "its branch records mean nothing without its code; "
                      "give the binary itself with --binary PATH"
                : Counts.mostlyLacksBranches()
                    ? "few of them have branch records; give -i only one kind "
                      "of recording"
                    : "its branch records do not follow on from each other; "
                      "record every kind with `perf record -j any,u`"));
}

static void warnIfThin(const Execution &Ran, const MappedObject &Binary,
                       Diagnostics &Diags) {
  // With fewer, most lines that did run have none, and so look cold.
  constexpr uint64_t Few = 1000;
  const CodeCounts &Counts = Ran.counts();
  if ((Ran.usesBranches() ? Counts.BranchRecords : Counts.Samples) < Few)
    Diags.warn(
        Binary.Path + " has only " +
        (Ran.usesBranches() ? counted(Counts.BranchRecords, "branch record")
                            : counted(Counts.Samples, "sample")) +
        ", so code that ran may look cold; record for longer, more often "
        "with `perf record -F`, or give several recordings to -i");
}

llvm::Expected<std::string> makeFeedback(FeedbackFormat Format,
                                         const MappedObject &Binary,
                                         Module *Files, CodeCounts Counts,
                                         const std::string &EventName,
                                         const Runtime &Run) {
  if (llvm::Error Failure = checkBuild(Binary, Files, Counts))
    return Failure;
  if (Format == FeedbackFormat::Bolt &&
      Files->files().primary()->section(".note.bolt_info"))
    return makeError(
        Binary.Path +
        ": BOLT has already rewritten it, and does not do so twice; "
        "record the binary that the linker made");
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "disassemble");
  const bool NeedsCode = Format == FeedbackFormat::LlvmSample ||
                         !Counts.Branches.empty() || !Counts.Calls.empty();
  const Execution Ran(*Files, std::move(Counts), NeedsCode, Run.Threads);
  warnOfWhatIsUnused(Ran, Binary, Run.Diags);

  Pass.emplace(Run.Timers, "render");
  llvm::Expected<std::string> Text = Format == FeedbackFormat::LlvmSample
                                         ? sampleProfile(Ran, Binary.Path, Run)
                                     : Format == FeedbackFormat::Bolt
                                         ? boltProfile(Ran, EventName)
                                         : symbolOrder(Ran);
  for (const std::string &Message : Files->takeWarnings())
    Run.Diags.warn(Message);
  if (Text && Text->empty())
    return makeError(Binary.Path +
                     ": none of its samples is in a function that "
                     "has a symbol; record for longer");
  if (Text)
    warnIfThin(Ran, Binary, Run.Diags);
  return Text;
}

} // namespace llperf
