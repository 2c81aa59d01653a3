// LLVM's text sample profile, which clang and rustc read. See "Sample Profile
// Text Format" in https://clang.llvm.org/docs/UsersManual.html.
//
//     main:1840:0           a function, its total, and how often it was entered
//      2: 30                the count of the line two below the function's own
//      3.1: 30 parse:30     the same with discriminator 1, and what it called
//      4: scan:900          a call that was inlined, with its total
//       1: 75               a line of that copy, counted from scan's own
//
// The counts are llvm-profgen's. A line has the most that one of its
// instructions has, and a total adds up count times size. Every line of a
// function that ran is listed, since the compiler takes zero to mean cold, and
// no entry to mean unknown.
#include "Feedback/Formats.h"
#include "Support/Demangle.h"
#include "Support/Diagnostics.h"
#include "Support/Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Discriminator.h"

namespace llperf::feedback {
namespace {

using Frames = std::span<const dwarf::Frame>;

struct LinePlace {
  uint32_t Offset, Discriminator;

  auto operator<=>(const LinePlace &) const = default;
};

struct FunctionSamples {
  struct Line {
    uint64_t Count = 0;
    std::map<std::string_view, uint64_t> Targets;
  };

  uint64_t Total = 0, Entered = 0;
  std::map<LinePlace, Line> Lines;
  std::map<std::pair<LinePlace, std::string_view>, FunctionSamples> Inlined;
};

/// The reader tells a name from a count, a comment or a context by its start.
bool isWritable(std::string_view Name) {
  return fitsInLine(Name) && Name.find(' ') == std::string_view::npos &&
         !llvm::isDigit(Name[0]) && !llvm::StringRef("#[!").contains(Name[0]);
}

/// Without its function's own line, a line has no offset.
bool canPlace(Frames Stack) {
  return !Stack.empty() && llvm::all_of(Stack, [](const dwarf::Frame &Each) {
    return Each.Function && Each.Function->Line != 0 &&
           isWritable(Each.Function->linkageOrName());
  });
}

/// The name that the compiler knows a function by. GCC gives a static C++
/// function no linkage name, and its clones suffixes such as `.isra.0`.
std::string_view nameOf(const dwarf::Declaration &Function, const Part &In) {
  const llvm::StringRef Symbol = In.Symbol->unversionedName();
  return Function.LinkageName.empty() && looksMangled(Symbol) &&
                 isWritable(Symbol)
             ? std::string_view(Symbol.split('.').first)
             : Function.linkageOrName();
}

class ProfileBuilder {
public:
  explicit ProfileBuilder(const Execution &Ran)
      : Ran(Ran), IsFlowSensitive(Ran.binary().symbols().scanFor(
                                      "__llvm_fs_discriminator__") != nullptr) {
  }

  void addBodies(Workers Threads);
  void addCalls(Workers Threads);
  std::string text() const;

  /// The sum of the instructions' counts, and the part of it that has no place.
  uint64_t All = 0, Unplaced = 0;
  /// The first name that two functions with counts share, if any.
  std::string_view SharedName;

private:
  LinePlace placeOf(const dwarf::Frame &At) const;
  uint64_t copiesOf(const dwarf::Frame &At) const;
  /// Adds Total to each function on the way to the innermost frame's line.
  FunctionSamples::Line &lineOf(Frames Stack, const Part &In, uint64_t Total);

  const Execution &Ran;
  bool IsFlowSensitive;
  std::map<std::string_view, FunctionSamples> Functions;
};

/// A discriminator packs a base, which tells a line's blocks apart, and then
/// how many times the code was unrolled or vectorised. With flow-sensitive
/// ones, which text cannot announce, the base is the low byte and there is no
/// such factor.
LinePlace ProfileBuilder::placeOf(const dwarf::Frame &At) const {
  return {(At.Line - At.Function->Line) & 0xffff,
          IsFlowSensitive ? At.Discriminator & 0xff
                          : getUnsignedFromPrefixEncoding(At.Discriminator)};
}

uint64_t ProfileBuilder::copiesOf(const dwarf::Frame &At) const {
  return IsFlowSensitive
             ? 1
             : std::max(1U,
                        getUnsignedFromPrefixEncoding(
                            getNextComponentInDiscriminator(At.Discriminator)));
}

FunctionSamples::Line &ProfileBuilder::lineOf(Frames Stack, const Part &In,
                                              uint64_t Total) {
  FunctionSamples *Own = &Functions[nameOf(*Stack.back().Function, In)];
  for (size_t Level = Stack.size() - 1;; --Level) {
    Own->Total += Total;
    if (Level == 0)
      return Own->Lines[placeOf(Stack[0])];
    Own = &Own->Inlined[{placeOf(Stack[Level]),
                         Stack[Level - 1].Function->linkageOrName()}];
  }
}

void ProfileBuilder::addBodies(Workers Threads) {
  std::vector<LinkAddress> Addresses;
  for (const Part &Each : llvm::make_second_range(Ran.parts()))
    if (Each.HasRun)
      for (const Instruction &Next : Each.Instructions)
        Addresses.push_back(Next.Address);
  const dwarf::FrameTable Found =
      Ran.binary().frames(Addresses, dwarf::Depth::Inlines, Threads);

  std::map<std::string_view, std::pair<std::string_view, uint32_t>> Declared;
  size_t Number = 0;
  for (const Part &Each : llvm::make_second_range(Ran.parts())) {
    const dwarf::Declaration *Function = nullptr;
    for (size_t I = 0; Each.HasRun && I < Each.Instructions.size(); ++I) {
      const Instruction &Next = Each.Instructions[I];
      const Frames Stack = Number < Found.size() ? Found[Number++] : Frames();
      All += Next.Count;
      if (!canPlace(Stack)) {
        Unplaced += Next.Count;
        continue;
      }
      uint64_t &Most = lineOf(Stack, Each, Next.Count * Next.Size).Count;
      Most = std::max(Most, Next.Count * copiesOf(Stack[0]));
      Function = Stack.back().Function;
    }
    if (!Function || !Function->File)
      continue;
    const std::pair Place(Function->File->baseName(), uint32_t(Function->Line));
    if (const auto Known =
            Declared.try_emplace(nameOf(*Function, Each), Place).first;
        Known->second != Place && SharedName.empty())
      SharedName = Known->first;
  }
}

void ProfileBuilder::addCalls(Workers Threads) {
  std::vector<LinkAddress> Ends;
  for (const Entering &Call : Ran.entries())
    Ends.insert(Ends.end(), {Call.Site, Call.Callee->start()});
  const dwarf::FrameTable Found =
      Ran.binary().frames(Ends, dwarf::Depth::Inlines, Threads);
  for (size_t I = 0; 2 * I < Found.size(); ++I) {
    const Entering &Call = Ran.entries()[I];
    const Frames AtSite = Found[2 * I], AtEntry = Found[2 * I + 1];
    if (Call.MayBeTailCall || !canPlace(AtEntry))
      continue;
    const std::string_view Callee =
        nameOf(*AtEntry.back().Function, *Call.Callee);
    // Stacks say how long a call lasted, and not how often it was made.
    if (Ran.usesBranches())
      Functions[Callee].Entered += Call.Count;
    const Part *Caller = Ran.partAt(Call.Site);
    if (!Caller || !canPlace(AtSite))
      continue;
    FunctionSamples::Line &Line = lineOf(AtSite, *Caller, 0);
    Line.Targets[Callee] += Call.Count;
    uint64_t Calls = 0;
    for (const uint64_t Count : llvm::make_second_range(Line.Targets))
      Calls += Count;
    if (Ran.usesBranches())
      Line.Count = std::max(Line.Count, Calls);
  }
}

/// The entries of a map with the largest first, and equal ones by name.
template <typename Value>
auto largestFirst(const std::map<std::string_view, Value> &Entries,
                  auto SizeOf) {
  std::vector<const std::pair<const std::string_view, Value> *> Sorted;
  llvm::append_range(Sorted, llvm::make_pointer_range(Entries));
  std::ranges::stable_sort(Sorted, std::greater(), [&](const auto *Entry) {
    return std::invoke(SizeOf, Entry->second);
  });
  return Sorted;
}

void writeBody(llvm::raw_ostream &Out, const FunctionSamples &Function,
               unsigned Indent) {
  const auto Begin = [&](LinePlace At) -> llvm::raw_ostream & {
    Out.indent(Indent) << At.Offset;
    if (At.Discriminator != 0)
      Out << '.' << At.Discriminator;
    return Out << ": ";
  };
  for (const auto &[At, Line] : Function.Lines) {
    Begin(At) << Line.Count;
    for (const auto *Target : largestFirst(Line.Targets, std::identity()))
      Out << ' ' << Target->first << ':' << Target->second;
    Out << '\n';
  }
  for (const auto &[Call, Callee] : Function.Inlined) {
    Begin(Call.first) << Call.second << ':' << Callee.Total << '\n';
    writeBody(Out, Callee, Indent + 1);
  }
}

std::string ProfileBuilder::text() const {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (const auto *Entry : largestFirst(Functions, &FunctionSamples::Total)) {
    const auto &[Name, Function] = *Entry;
    Out << Name << ':' << Function.Total << ':' << Function.Entered << '\n';
    writeBody(Out, Function, 1);
  }
  return Text;
}

bool hasPseudoProbes(ObjectFiles &Files) {
  return llvm::any_of(
      std::array{Files.code(ObjectFiles::Reach::Local), Files.primary()},
      [](const ImagePtr &Image) {
        return Image && Image->section(".pseudo_probe_desc");
      });
}

} // namespace

llvm::Expected<std::string> sampleProfile(const Execution &Ran,
                                          const std::string &Path,
                                          const Runtime &Run) {
  constexpr double NotablePercent = 10;
  const std::string Remedy = "build it with `clang -gline-tables-only "
                             "-fdebug-info-for-profiling` (both "
                             "flags), or `RUSTC_BOOTSTRAP=1 rustc "
                             "-Cdebuginfo=1 -Zdebug-info-for-profiling`";

  if (hasPseudoProbes(Ran.binary().files()))
    return makeError(Path + ": it was built with pseudo probes, which are not "
                            "read; use llvm-profgen, or build it with "
                            "-fdebug-info-for-profiling in place of "
                            "-fpseudo-probe-for-profiling");
  if (!Ran.binary().debugInfo())
    return makeError(Path + ": it has no line tables; " + Remedy +
                     ", or give its debug file with --binary PATH");
  ProfileBuilder Builder(Ran);
  Builder.addBodies(Run.Threads);
  if (Builder.All == 0)
    return "";
  const double Lost = percent(Builder.Unplaced, Builder.All);
  const std::string Lack = " code that has no lines, or whose debug "
                           "information does not say at which "
                           "line each function begins; if it has .dwo files, "
                           "they must be found, and otherwise " +
                           Remedy;
  if (Builder.Unplaced == Builder.All)
    return makeError(Path + ": all its samples are in" + Lack);
  if (Lost >= NotablePercent)
    Run.Diags.warn(Path +
                   printed(": %.1f%% of its samples are left out", Lost) +
                   ", for being in" + Lack);
  if (!Builder.SharedName.empty())
    Run.Diags.warn(Path + ": several functions are called " +
                   std::string(Builder.SharedName) +
                   ", and must share one profile; build with "
                   "-funique-internal-linkage-names");
  Builder.addCalls(Run.Threads);
  return Builder.text();
}

} // namespace llperf::feedback
