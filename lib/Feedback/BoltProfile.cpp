// BOLT's fdata, as bolt/docs/profiles.md describes it. A place is `1 SYMBOL
// OFFSET`, or `0 [unknown] 0` outside the binary. With branch records, each
// line is an edge:
//
//     1 main 3f 1 parse 0 4 221     from, to, mispredicted, taken
//
// BOLT wants the edges that fall through too. Those are worked out from the
// runs: one for each start of a basic block that a run passes into. Without
// branch records, the first line is `no_lbr EVENT:`, and each other is a place
// and its samples.
#include "Feedback/Formats.h"

#include "absl/container/flat_hash_set.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace llperf::feedback {
namespace {

/// Names places as BOLT does.
class Places {
public:
  explicit Places(const Execution &Ran);

  /// Empty outside the functions that can be named.
  std::string of(LinkAddress Where) const {
    const Part *In = Ran.partAt(Where);
    const auto Found = In ? Names.find(In->start()) : Names.end();
    return Found == Names.end()
               ? ""
               : Found->second + llvm::utohexstr(Where - In->start(), true);
  }

private:
  const Execution &Ran;
  std::map<LinkAddress, std::string> Names;
};

/// Local symbols of one name are numbered by address: `init/1`, `init/2`.
Places::Places(const Execution &Ran) : Ran(Ran) {
  llvm::StringMap<std::vector<LinkAddress>> Locals;
  for (const Part &Each : llvm::make_second_range(Ran.parts()))
    if (Each.Symbol->Scope == Binding::Local)
      Locals.try_emplace(Each.Symbol->Name);
  for (const SymbolEntry &Entry : Ran.binary().symbols().entries())
    if (const auto Found = Entry.Scope == Binding::Local
                               ? Locals.find(Entry.Name)
                               : Locals.end();
        Found != Locals.end() &&
        (Found->second.empty() || Found->second.back() != Entry.Start))
      Found->second.push_back(Entry.Start);

  for (const auto &[Start, Each] : Ran.parts()) {
    llvm::StringRef Name = Each.Symbol->Name;
    if (!fitsInLine(Name))
      continue;
    const bool IsStub = Name.consume_back("@plt");
    std::string &Text = Names[Start] =
        Name == ".plt" ? "1 __BOLT_PSEUDO_" : "1 ";
    for (const char Letter : Name)
      Text.append(Letter == ' ' || Letter == '\\' ? "\\" : "")
          .push_back(Letter);
    if (IsStub) {
      Text += "@PLT";
    } else if (Each.Symbol->Scope == Binding::Local) {
      const std::vector<LinkAddress> &Namesakes = Locals[Name];
      Text += "/" + std::to_string(llvm::lower_bound(Namesakes, Start) -
                                   Namesakes.begin() + 1);
    }
    Text += ' ';
  }
}

const Instruction *instructionAt(const Execution &Ran, LinkAddress Where) {
  const Part *In = Ran.partAt(Where);
  return In ? In->at(Where) : nullptr;
}

/// Where jumps lead. Those through tables are known only if they were recorded.
absl::flat_hash_set<uint64_t> jumpTargets(const Execution &Ran) {
  absl::flat_hash_set<uint64_t> Targets;
  for (const Part &Each : llvm::make_second_range(Ran.parts()))
    for (const Instruction &Next : Each.Instructions)
      if (Next.Target && Next.Kind != Flow::Call)
        Targets.insert(Next.Target->Value);
  for (const CodeCounts::Branch &Taken : Ran.counts().Branches)
    if (const Instruction *Jump = instructionAt(Ran, Taken.From);
        Jump && Jump->Kind == Flow::Jump)
      Targets.insert(Taken.To.Value);
  return Targets;
}

/// BOLT keeps a jump in the block of a conditional one just before it, unless
/// either is a tail call.
bool startsBlock(const Instruction &Before, const Instruction &Next,
                 const Part &In) {
  const auto StaysIn = [&](const Instruction &Jump) {
    return Jump.Target && In.Symbol->contains(*Jump.Target);
  };
  return Before.Kind == Flow::ConditionalJump &&
         (Next.Kind != Flow::Jump || !StaysIn(Before) || !StaysIn(Next));
}

std::string edgeProfile(const Execution &Ran, const Places &Named) {
  struct Edge {
    uint64_t Mispredicted = 0, Count = 0;
  };
  std::map<std::pair<LinkAddress, LinkAddress>, Edge> Edges;
  const absl::flat_hash_set<uint64_t> Targets = jumpTargets(Ran);
  for (const CodeCounts::Branch &Taken : Ran.counts().Branches) {
    const Instruction *Source = instructionAt(Ran, Taken.From);
    const bool IsReturn = Source && Source->IsReturn;
    if (!IsReturn) {
      Edge &Sum = Edges[{Taken.From, Taken.To}];
      Sum = {Sum.Mispredicted + Taken.Mispredicted, Sum.Count + Taken.Count};
    }
    std::span<const Instruction> Run = Ran.runAfter(Taken);
    // To BOLT, a call falls through to where it returns.
    if (!Run.empty() && (IsReturn || !Source) &&
        Taken.To != Ran.partAt(Taken.To)->start() &&
        Run.data()[-1].Kind == Flow::Call)
      Run = {Run.data() - 1, Run.size() + 1};
    for (size_t I = 1; I < Run.size(); ++I)
      if (startsBlock(Run[I - 1], Run[I], *Ran.partAt(Taken.To)) ||
          Targets.contains(Run[I].Address.Value))
        Edges[{Run[I - 1].Address, Run[I].Address}].Count += Taken.Count;
  }

  std::string Text;
  for (const auto &[Ends, Sum] : Edges) {
    const std::array<std::string, 2> Both{Named.of(Ends.first),
                                          Named.of(Ends.second)};
    if (Both[0].empty() && Both[1].empty())
      continue;
    for (const std::string &Place : Both)
      Text.append(Place.empty() ? "0 [unknown] 0" : Place).push_back(' ');
    Text.append(std::to_string(Sum.Mispredicted)).push_back(' ');
    Text.append(std::to_string(Sum.Count)).push_back('\n');
  }
  return Text;
}

} // namespace

std::string boltProfile(const Execution &Ran, const std::string &EventName) {
  const Places Named(Ran);
  if (Ran.usesBranches())
    return edgeProfile(Ran, Named);
  std::string Text;
  for (const auto &[Where, Count] : Ran.counts().Hits)
    if (const std::string Place = Named.of(Where); !Place.empty())
      Text.append(Place).append(" ").append(std::to_string(Count)) += '\n';
  // BOLT divides samples by a block's size if this names cycles or
  // instructions.
  const bool IsWord =
      fitsInLine(EventName) && !llvm::is_contained(EventName, ' ');
  return Text.empty()
             ? ""
             : "no_lbr" + (IsWord ? " " + EventName + ":" : "") + "\n" + Text;
}

} // namespace llperf::feedback
