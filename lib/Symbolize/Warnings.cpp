#include "Symbolize/Advice.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <bit>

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
  Stripped,
  NoJitSymbol,
};

/// What follows "N more objects ".
constexpr std::array<const char *, 9> CauseOfMany = {
    "were replaced",         "were not found",
    "cannot be read",        "are hidden by kptr_restrict",
    "have no known address", "look changed",
    "reused JIT addresses",  "are stripped",
    "have unnamed JIT code"};

constexpr size_t ShownForEachCause = 3;
static_assert(CauseOfMany.size() * (ShownForEachCause + 1) <= 64);

/// Nearly every recording has a little of these, if only far up its stacks. So
/// they count only where the sample itself fell, and only from one percent.
bool isEveryday(Cause Why) { return Why >= Cause::Stripped; }

struct Trouble {
  const ObjectNames *Work = nullptr;
  std::vector<size_t> Locations;
  uint64_t OwnSamples = 0;
};

struct Warning {
  Cause Why;
  /// Several when it sums up those not shown.
  std::span<const Trouble> About;
  uint64_t Samples = 0;
};

std::optional<Cause> causeOf(const ObjectNames &Work, const Location &Where) {
  if (!Work.Change.empty())
    return Cause::Changed;
  if (Work.KernelPlaceUnknown)
    return Cause::KernelPlaceUnknown;
  switch (Where.Reason) {
  case Unresolved::FileReplaced:
    return Cause::Replaced;
  case Unresolved::FileNotFound:
    return Cause::NotFound;
  case Unresolved::FileUnreadable:
    return Cause::Unreadable;
  case Unresolved::KernelAddressesHidden:
    return Cause::KernelHidden;
  case Unresolved::Stripped:
    return Cause::Stripped;
  case Unresolved::NoJitSymbol:
    return Cause::NoJitSymbol;
  default:
    return std::nullopt;
  }
}

using TroubleByCause = std::array<std::vector<Trouble>, CauseOfMany.size()>;

/// Each cause's objects, the costliest first.
TroubleByCause findTrouble(const Profile &Named,
                           std::span<const ObjectNames> Objects) {
  std::vector<uint64_t> OwnSamples(Named.Locations.size());
  for (const SampleCount &Count : Named.Samples)
    if (Count.Key.Where)
      OwnSamples[Count.Key.Where.Index] += Count.Cost.Samples;

  TroubleByCause Found;
  for (const ObjectNames &Work : Objects) {
    auto Add = [&](Cause Why, const Location &Where) {
      std::vector<Trouble> &List = Found[static_cast<size_t>(Why)];
      if (List.empty() || List.back().Work != &Work)
        List.push_back({&Work});
      size_t Index = &Where - Named.Locations.data();
      List.back().Locations.push_back(Index);
      List.back().OwnSamples += OwnSamples[Index];
    };
    for (const Location &Where : Work.Locations)
      if (std::optional<Cause> Why = causeOf(Work, Where))
        Add(*Why, Where);
    for (size_t Index : Work.ReusedAddresses)
      Add(Cause::ReusedJitAddress, Work.Locations[Index]);
  }
  for (std::vector<Trouble> &List : Found)
    std::sort(List.begin(), List.end(), [](const Trouble &A, const Trouble &B) {
      const MappedObject &Left = *A.Work->Object, &Right = *B.Work->Object;
      return std::tie(B.OwnSamples, Left.Path, Left.Name, Left.Id) <
             std::tie(A.OwnSamples, Right.Path, Right.Name, Right.Id);
    });
  return Found;
}

/// Counts, for each warning, the samples that touch it anywhere in their stack.
void countAffected(const Profile &Named, std::span<Warning> Warnings) {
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

  std::vector<uint64_t> InStack;
  InStack.reserve(Named.Stacks.size());
  auto BitsOf = [](const std::vector<uint64_t> &Bits, auto Id) {
    return Id ? Bits[Id.Index] : 0;
  };
  for (const StackNode &Node : Named.Stacks)
    InStack.push_back(BitsOf(AtLocation, Node.Where) |
                      BitsOf(InStack, Node.Caller));
  for (const auto &[Key, Cost] : Named.Samples)
    for (uint64_t Bits = BitsOf(AtLocation, Key.Where) |
                         BitsOf(AtLocation, Key.BranchFrom) |
                         BitsOf(AtLocation, Named.access(Key).Variable) |
                         BitsOf(InStack, Key.Stack);
         Bits != 0; Bits &= Bits - 1)
      Warnings[std::countr_zero(Bits)].Samples += Cost.Samples;
}

std::string describeReplacement(const ObjectNames &Work) {
  const MappedObject &Object = *Work.Object;
  auto Other = llvm::find_if(Work.Refused, [](const Refusal &File) {
    return File.FoundId.has_value();
  });
  std::string Wanted =
      Object.Id.empty() ? "" : ": build id " + Object.Id.hex() + " is wanted";
  if (Other == Work.Refused.end() || !Other->FoundId)
    return "was deleted or replaced while it ran" + Wanted;
  return (Object.Kind == ObjectKind::File
              ? "was replaced since the recording"
              : "is not the one that was recorded") +
         Wanted + ", but " +
         (Other->Path == Object.Path ? "the file there" : Other->Path) +
         (Other->FoundId->empty() ? " has none"
                                  : " has " + Other->FoundId->hex());
}

/// What follows the object's name.
std::string describe(Cause Why, const ObjectNames &Work) {
  const BuildId &Id = Work.Object->Id;
  switch (Why) {
  case Cause::Replaced:
    return describeReplacement(Work);
  case Cause::NotFound:
    return "was not found" +
           (Id.empty() ? "" : ", nor any file with build id " + Id.hex());
  case Cause::Unreadable:
    return "cannot be read: " + Work.Refused.front().Why;
  case Cause::KernelHidden:
    return "has no names, since kernel.kptr_restrict hides their addresses";
  case Cause::KernelPlaceUnknown:
    return "may have wrong names, since kernel.kptr_restrict kept the kernel's "
           "address out of the recording";
  case Cause::Changed:
    return describeChange(Work);
  case Cause::ReusedJitAddress:
    return "reused addresses for other code, so samples there take the last "
           "name";
  case Cause::Stripped:
    return Work.Names && Work.Names->symbols().IsDamaged
               ? "has damaged symbols, so some functions have no name"
               : "is stripped, so some functions have no name";
  case Cause::NoJitSymbol:
    return "has JIT code without names";
  }
  return "";
}

std::string remedyFor(Cause Why, const ObjectNames &Work) {
  switch (Why) {
  case Cause::KernelPlaceUnknown:
    return "run `sudo sysctl kernel.kptr_restrict=0`, and record again";
  case Cause::Changed:
    return ChangeRemedy;
  case Cause::ReusedJitAddress:
    return "record a jitdump with `perf record -k mono` to name code by time";
  default:
    return Work.Object->Sources.NameRemedy;
  }
}

std::string describeShare(uint64_t Samples, uint64_t Total) {
  double Percent =
      100.0 * static_cast<double>(Samples) / static_cast<double>(Total);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  if (Percent < 0.1)
    Out << " (under 0.1% of samples)";
  else
    Out << llvm::format(" (%.1f%% of samples)", Percent);
  return Text;
}

std::string compose(const Warning &Next, uint64_t Total,
                    std::string &LastRemedy) {
  std::string Share = describeShare(Next.Samples, Total);
  if (Next.About.size() > 1)
    return std::to_string(Next.About.size()) + " more objects " +
           CauseOfMany[static_cast<size_t>(Next.Why)] + Share +
           "; `perf-hist --explain` lists them";
  const ObjectNames &Work = *Next.About.front().Work;
  const MappedObject &Object = *Work.Object;
  std::string Text =
      (Object.Kind == ObjectKind::File ? Object.Path : Object.Name) + " " +
      describe(Next.Why, Work) + Share;
  if (std::string Remedy = remedyFor(Next.Why, Work); Remedy != LastRemedy) {
    Text += "; " + Remedy;
    LastRemedy = std::move(Remedy);
  }
  return Text;
}

} // namespace

void warnOfMissingNames(const Profile &Named, std::span<const ObjectNames> Work,
                        Diagnostics &Diags) {
  uint64_t Total = 0;
  for (const SampleCount &Count : Named.Samples)
    Total += Count.Cost.Samples;
  auto IsNegligible = [&](Cause Why, uint64_t Samples) {
    return Samples == 0 || (isEveryday(Why) && Samples < (Total + 99) / 100);
  };

  TroubleByCause Found = findTrouble(Named, Work);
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
  countAffected(Named, Warnings);

  std::string LastRemedy;
  for (const Warning &Next : Warnings)
    if (!IsNegligible(Next.Why, Next.Samples))
      Diags.warn(compose(Next, Total, LastRemedy));
}

} // namespace llperf
