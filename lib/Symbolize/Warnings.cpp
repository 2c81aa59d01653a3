#include "Symbolize/Advice.h"

#include "Support/Diagnostics.h"
#include "Support/Numbers.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>
#include <numeric>

namespace llperf {
namespace {

/// In the order of the warnings.
enum class Cause : uint8_t {
  Replaced,
  NotFound,
  Unreadable,
  KernelHidden,
  KernelPlaceUnknown,
  Changed,
  ReusedJitAddress,
  OutsideSegments,
  Stripped,
  NoJitSymbol,
};

/// What follows "N more objects ".
constexpr std::array<const char *, 10> CauseOfMany = {
    "were replaced",         "were not found",
    "cannot be read",        "are hidden by kptr_restrict",
    "have no known address", "look changed",
    "reused JIT addresses",  "have code outside their segments",
    "are stripped",          "have unnamed JIT code"};

constexpr std::array<const char *, CauseOfMany.size()> Kinds = {
    "file-replaced",
    "file-not-found",
    "file-unreadable",
    "kernel-addresses-hidden",
    "kernel-place-unknown",
    "file-changed",
    "jit-address-reused",
    "outside-segments",
    "stripped",
    "no-jit-symbol"};

constexpr size_t ShownForEachCause = 3;
static_assert(CauseOfMany.size() * (ShownForEachCause + 1) <= 64);

/// Nearly every recording has a little of these, if only far up its stacks. So
/// they count only where the sample itself fell, and only from one percent.
bool isEveryday(Cause Why) { return Why >= Cause::OutsideSegments; }

struct Trouble {
  const MappedObject *Object = nullptr;
  std::vector<size_t> Locations;
  uint64_t OwnSamples = 0;
};

struct Warning {
  Cause Why;
  /// Several when it sums up those not shown.
  std::span<const Trouble> About;
  uint64_t Samples = 0;
};

std::optional<Cause> causeOf(const MappedObject &Object,
                             const Location &Where) {
  if (Where.IsDoubtful)
    return Object.Kind == ObjectKind::Jit      ? Cause::ReusedJitAddress
           : Object.Kind == ObjectKind::Kernel ? Cause::KernelPlaceUnknown
                                               : Cause::Changed;
  switch (Where.Reason) {
  case Unresolved::FileReplaced:
    return Cause::Replaced;
  case Unresolved::FileNotFound:
    return Cause::NotFound;
  case Unresolved::FileUnreadable:
    return Cause::Unreadable;
  case Unresolved::KernelAddressesHidden:
    return Cause::KernelHidden;
  case Unresolved::OutsideSegments:
    return Cause::OutsideSegments;
  case Unresolved::Stripped:
    return Cause::Stripped;
  case Unresolved::NoJitSymbol:
    return Cause::NoJitSymbol;
  default:
    return std::nullopt;
  }
}

using TroubleByCause = std::array<std::vector<Trouble>, CauseOfMany.size()>;

/// Each cause's objects, the costliest first. If there are any, Total gets the
/// number of all samples.
TroubleByCause findTrouble(const Profile &Named, uint64_t &Total) {
  std::vector<uint64_t> OwnSamples;
  TroubleByCause Found;
  for (const auto [Index, Where] : llvm::enumerate(Named.Locations)) {
    const MappedObject &Object = Named.Objects[Where.Object];
    const std::optional<Cause> Why = causeOf(Object, Where);
    if (!Why)
      continue;
    if (OwnSamples.empty()) {
      OwnSamples.resize(Named.Locations.size());
      for (const SampleCount &Count : Named.Samples)
        OwnSamples[Count.Where.Index] += Count.Cost.Samples;
      Total = std::reduce(OwnSamples.begin(), OwnSamples.end());
    }
    std::vector<Trouble> &List = Found[static_cast<size_t>(*Why)];
    if (List.empty() || List.back().Object != &Object)
      List.push_back({&Object});
    List.back().Locations.push_back(Index);
    List.back().OwnSamples += OwnSamples[Index];
  }
  for (std::vector<Trouble> &List : Found)
    llvm::stable_sort(List, [](const Trouble &A, const Trouble &B) {
      return std::tie(B.OwnSamples, A.Object->Path, A.Object->Name) <
             std::tie(A.OwnSamples, B.Object->Path, B.Object->Name);
    });
  return Found;
}

/// Counts, for each warning, the samples that touch it anywhere in their stack.
void countAffected(const Profile &Named, std::span<Warning> Warnings,
                   Workers Threads) {
  std::vector<uint64_t> AtLocation(Named.Locations.size());
  bool NeedsStacks = false;
  for (size_t Bit = 0; Bit < Warnings.size(); ++Bit)
    for (const Trouble &Part : Warnings[Bit].About) {
      if (isEveryday(Warnings[Bit].Why)) {
        Warnings[Bit].Samples += Part.OwnSamples;
        continue;
      }
      NeedsStacks = true;
      for (size_t Index : Part.Locations)
        AtLocation[Index] |= uint64_t(1) << Bit;
    }
  if (!NeedsStacks)
    return;

  const auto BitsOf = [&](LocationId Where) {
    return Where ? AtLocation[Where.Index] : 0;
  };
  std::vector<std::array<uint64_t, 64>> Parts(Threads.count());
  parallelRanges(Threads, Named.Samples.size(),
                 [&](unsigned Part, size_t First, size_t End) {
                   for (const SampleCount &Sample :
                        std::span(Named.Samples).subspan(First, End - First)) {
                     const SampleContext &Context = Named.context(Sample);
                     uint64_t Bits = BitsOf(Sample.Where) |
                                     BitsOf(Context.BranchFrom) |
                                     BitsOf(Named.access(Context).Variable);
                     for (const LocationId Caller : Sample.Callers)
                       Bits |= AtLocation[Caller.Index];
                     for (; Bits != 0; Bits &= Bits - 1)
                       Parts[Part][std::countr_zero(Bits)] +=
                           Sample.Cost.Samples;
                   }
                 });
  for (const auto &Part : Parts)
    for (const auto &[Next, Samples] : llvm::zip(Warnings, Part))
      Next.Samples += Samples;
}

/// What follows the object's name.
std::string describe(Cause Why, const MappedObject &Object) {
  const ObjectSources &Sources = Object.Sources;
  switch (Why) {
  case Cause::Replaced:
    return Sources.Replacement.empty() ? "was replaced since the recording"
                                       : Sources.Replacement;
  case Cause::NotFound:
    return "was not found" +
           (Object.Id.empty()
                ? ""
                : ", nor any file with build id " + Object.Id.hex());
  case Cause::Unreadable:
    return "cannot be read" +
           (Sources.Faults.empty() ? "" : ": " + Sources.Faults.front().Why);
  case Cause::KernelHidden:
    return "has no names, since kernel.kptr_restrict hides their addresses";
  case Cause::KernelPlaceUnknown:
    return "may have wrong names, since kernel.kptr_restrict kept the kernel's "
           "address out of the recording";
  case Cause::Changed:
    return describeChange(Sources);
  case Cause::ReusedJitAddress:
    return "reused addresses for other code, so samples there take the last "
           "name";
  case Cause::OutsideSegments:
    return "has samples outside the segments of its file, which get no name";
  case Cause::Stripped:
    return Sources.HasDamagedSymbols
               ? "has damaged symbols, so some functions have no name"
               : "is stripped, so some functions have no name";
  case Cause::NoJitSymbol:
    return "has JIT code without names";
  }
  return "";
}

std::string remedyFor(Cause Why, const MappedObject &Object,
                      const Profile &Named) {
  switch (Why) {
  case Cause::KernelPlaceUnknown:
    return "run `sudo sysctl kernel.kptr_restrict=0`, and record again";
  case Cause::Changed:
    return changeRemedy(Object, Named);
  case Cause::ReusedJitAddress:
    return Named.wasRecordedWith("mono")
               ? "have the runtime write a jitdump, to name code by time"
               : "record a jitdump with `perf record -k mono` to name code by "
                 "time";
  default:
    return Object.Sources.NameRemedy;
  }
}

/// Without the remedy.
std::string compose(const Warning &Next, uint64_t Total, bool CutsStacks) {
  const double Percent = percent(Next.Samples, Total);
  const std::string Share =
      (Percent < 0.1 ? " (under 0.1% of samples"
                     : printed(" (%.1f%% of samples", Percent)) +
      (CutsStacks && Next.Why <= Cause::Unreadable
           ? ", whose stacks are incomplete)"
           : ")");
  if (Next.About.size() > 1)
    return std::to_string(Next.About.size()) + " more objects " +
           CauseOfMany[static_cast<size_t>(Next.Why)] + Share;
  const MappedObject &Object = *Next.About.front().Object;
  return (Object.Kind == ObjectKind::File ? Object.Path : Object.Name) + " " +
         describe(Next.Why, Object) + Share;
}

/// Those with one remedy become one warning.
void warnByRemedy(const Profile &Named, std::span<const Warning> Warnings,
                  uint64_t Total, Diagnostics &Diags) {
  const bool CutsStacks = llvm::any_of(Named.Contexts, [](const auto &Context) {
    return Context.End == StackEnd::NoBinary;
  });
  struct Joined {
    std::string Remedy, Text;
    bool HasOthers = false;
    /// The one that affects the most samples.
    const Warning *Worst = nullptr;
  };
  std::vector<Joined> All;
  for (const Warning &Next : Warnings) {
    const MappedObject &Object = *Next.About.front().Object;
    const std::string Remedy = remedyFor(Next.Why, Object, Named);
    auto Known = std::ranges::find(All, Remedy, &Joined::Remedy);
    if (Known == All.end() || Remedy.empty())
      Known = All.insert(All.end(), {Remedy});
    Known->Text += (Known->Text.empty() ? "" : "; ") +
                   compose(Next, Total, CutsStacks && Object.hasFileOffsets());
    Known->HasOthers |= Next.About.size() > 1;
    if (!Known->Worst || Next.Samples > Known->Worst->Samples)
      Known->Worst = &Next;
  }
  for (const auto &[Remedy, Text, HasOthers, Worst] : All)
    Diags.warn((Text + (Remedy.empty() ? "" : "; ")).append(Remedy) +
                   (HasOthers ? "; `perf-hist --explain` lists them" : ""),
               Kinds[size_t(Worst->Why)], percent(Worst->Samples, Total));
}

} // namespace

void warnOfNames(const Profile &Named, bool NamesLater, const Runtime &Run) {
  for (const MappedObject &Object : Named.Objects)
    for (const std::string &Message : Object.Sources.Warnings)
      Run.Diags.warn(Message, "file");

  uint64_t Total = 0;
  TroubleByCause Found = findTrouble(Named, Total);
  std::erase_if(Found[size_t(Cause::Stripped)], [&](const Trouble &Each) {
    return NamesLater && !Each.Object->Id.empty();
  });
  auto IsNegligible = [&](Cause Why, uint64_t Samples) {
    return Samples == 0 || (isEveryday(Why) && Samples < (Total + 99) / 100);
  };

  std::vector<Warning> Warnings;
  for (size_t Index = 0; Index < Found.size(); ++Index) {
    auto Why = static_cast<Cause>(Index);
    std::span<const Trouble> Rest = Found[Index];
    for (size_t Shown = 0; Shown < ShownForEachCause && !Rest.empty();
         ++Shown) {
      if (isEveryday(Why) && IsNegligible(Why, Rest.front().OwnSamples))
        break;
      Warnings.push_back({Why, Rest.first(1)});
      Rest = Rest.subspan(1);
    }
    if (!Rest.empty() && Rest.size() != Found[Index].size())
      Warnings.push_back({Why, Rest});
  }
  countAffected(Named, Warnings, Run.Threads);

  std::erase_if(Warnings, [&](const Warning &Next) {
    return IsNegligible(Next.Why, Next.Samples);
  });
  warnByRemedy(Named, Warnings, Total, Run.Diags);
}

} // namespace llperf
