// A sample says only that one instruction was running. Branch records say more:
// between the target of one branch and the source of the next, every
// instruction ran once. Adding up such runs gives each instruction's share of
// executions.
#include "Feedback/Execution.h"

#include "Feedback/TailCalls.h"
#include "Symbolize/ColdParts.h"
#include "Symbolize/InstructionSets.h"

namespace llperf::feedback {

/// A symbol with no size of its own can claim most of a file.
static constexpr uint64_t LargestPart = uint64_t(16) << 20;

const Instruction *Part::at(LinkAddress Where) const {
  const auto After =
      std::ranges::upper_bound(Instructions, Where, {}, &Instruction::Address);
  return After != Instructions.begin() &&
                 Where - After[-1].Address < After[-1].Size
             ? &After[-1]
             : nullptr;
}

void disassemble(Module &Binary, std::span<Part *const> Parts,
                 Workers Threads) {
  const ImagePtr Image = Binary.files().code();
  std::vector<std::string_view> Code;
  Code.reserve(Parts.size());
  for (const Part *Each : Parts)
    Code.push_back(Binary.codeAt(Each->start())
                       .substr(0, std::min(Each->Symbol->Size, LargestPart)));
  std::vector<std::optional<Disassembler>> Decoders(Threads.count());
  parallelFor(Threads, Parts.size(), [&](size_t Task, unsigned Worker) {
    if (!Decoders[Worker])
      Decoders[Worker].emplace(/*IntelSyntax=*/false);
    Part &Each = *Parts[Task];
    const std::string_view Bytes = Code[Task];
    const InstructionSet Set = instructionSet(*Image, Each.Symbol);
    for (size_t At = 0; At < Bytes.size(); At += Each.Instructions.back().Size)
      Each.Instructions.push_back(
          {Decoders[Worker]->step(Set, Bytes.substr(At), Each.start() + At),
           Each.start() + At});
  });
}

Execution::Execution(Module &Binary, CodeCounts Given, bool WithInstructions,
                     Workers Threads)
    : Binary(Binary), Counts(std::move(Given)),
      HasCode(Binary.files().code() != nullptr) {
  addParts();
  if (WithInstructions && HasCode)
    disassemble(Binary,
                llvm::to_vector(
                    llvm::make_pointer_range(llvm::make_second_range(Parts))),
                Threads);
  else if (WithInstructions)
    guessInstructions(Threads);
  UsesBranches = HasCode && !Counts.mostlyLacksBranches() && addRuns();
  if (!UsesBranches)
    addHits();
  for (const auto &[Start, Each] : Parts)
    Parts[FunctionOf[Start]].HasRun |= Each.Heat != 0;
  for (auto &[Start, Each] : Parts)
    Each.HasRun = Parts[FunctionOf[Start]].HasRun;
  if (UsesBranches)
    findEntriesInBranches();
  else
    findEntriesInStacks(Threads);
}

Part *Execution::addPartAt(LinkAddress Where) {
  const SymbolEntry *Symbol =
      Where == CodeCounts::Elsewhere ? nullptr : Binary.symbolAt(Where);
  if (!Symbol || !Symbol->IsCode)
    return nullptr;
  return &Parts
              .try_emplace(Symbol->Start,
                           Part{Symbol, hotName(Symbol->Name).empty()})
              .first->second;
}

const Part *Execution::partAt(LinkAddress Where) const {
  const SymbolEntry *Symbol =
      Where == CodeCounts::Elsewhere ? nullptr : Binary.symbolAt(Where);
  const auto Found = Symbol ? Parts.find(Symbol->Start) : Parts.end();
  return Found == Parts.end() ? nullptr : &Found->second;
}

void Execution::addParts() {
  for (const CodeCounts::Hit &Hit : Counts.Hits)
    addPartAt(Hit.Where);
  for (const CodeCounts::Branch &Taken : Counts.Branches)
    for (const LinkAddress End : {Taken.From, Taken.To})
      addPartAt(End);
  for (const CodeCounts::Call &Frames : Counts.Calls)
    for (const LinkAddress End : {Frames.ReturnAddress - 1, Frames.Callee})
      addPartAt(End);
  const ColdParts Cold(Binary.symbols());
  for (const auto &[Start, Each] : Parts) {
    const std::vector<LinkAddress> Starts = Cold.partsWith(Start);
    const Part *Entry = addPartAt(Starts.front());
    FunctionOf[Start] = Entry ? Entry->start() : Start;
    for (const LinkAddress Other : Starts)
      if (const Part *Sibling = addPartAt(Other))
        FunctionOf.try_emplace(Sibling->start(), FunctionOf[Start]);
  }
}

void Execution::guessInstructions(Workers Threads) {
  // Each sampled address is taken to start an instruction of a usual size.
  constexpr uint64_t UsualSize = 4;

  std::vector<LinkAddress> Starts;
  llvm::append_range(Starts, llvm::make_first_range(Parts));
  Binary.frames(Starts, dwarf::Depth::Inlines, Threads);
  for (auto &[Start, Each] : Parts) {
    const LinkAddress End = Start + std::min(Each.Symbol->Size, LargestPart);
    std::vector<LinkAddress> Edges = Binary.changesIn(Start, End - Start);
    Edges.insert(Edges.end(), {Start, End});
    for (auto Hit = std::ranges::lower_bound(Counts.Hits, Start, {},
                                             &CodeCounts::Hit::Where);
         Hit != Counts.Hits.end() && Hit->Where < End; ++Hit)
      Edges.insert(Edges.end(),
                   {Hit->Where, std::min(Hit->Where + UsualSize, End)});
    std::ranges::sort(Edges);
    for (size_t I = 0; I + 1 < Edges.size(); ++I)
      if (Edges[I] != Edges[I + 1])
        Each.Instructions.push_back(
            {{static_cast<uint32_t>(Edges[I + 1] - Edges[I])}, Edges[I]});
  }
}

std::span<const Instruction>
Execution::runAfter(const CodeCounts::Branch &Taken) const {
  const Part *In = partAt(Taken.To);
  const Instruction *First = In ? In->at(Taken.To) : nullptr;
  const Instruction *Last = In ? In->at(Taken.RunEnd) : nullptr;
  // A call or a jump on the way would have left a record of its own.
  if (!First || !Last || First > Last || First->Address != Taken.To ||
      Last->Address != Taken.RunEnd ||
      std::any_of(First, Last, [](const Instruction &Passed) {
        return Passed.Kind != Flow::Next &&
               Passed.Kind != Flow::ConditionalJump;
      }))
    return {};
  return {First, Last + 1};
}

/// False if most runs are impossible, as when only calls were recorded.
bool Execution::addRuns() {
  uint64_t Possible = 0, All = 0;
  for (const CodeCounts::Branch &Taken : Counts.Branches)
    if (Taken.To != CodeCounts::Elsewhere &&
        Taken.RunEnd != CodeCounts::Elsewhere) {
      All += Taken.Count;
      Possible += runAfter(Taken).empty() ? 0 : Taken.Count;
    }
  if (Possible <= All / 2)
    return false;
  for (const CodeCounts::Branch &Taken : Counts.Branches)
    if (const std::span<const Instruction> Run = runAfter(Taken);
        !Run.empty()) {
      Part &In = *addPartAt(Taken.To);
      for (Instruction &Passed :
           std::span(In.Instructions)
               .subspan(Run.data() - In.Instructions.data(), Run.size())) {
        Passed.Count += Taken.Count;
        In.Heat += Taken.Count * Passed.Size;
      }
    }
  return true;
}

void Execution::addHits() {
  for (const auto &[Where, Count] : Counts.Hits)
    if (Part *In = addPartAt(Where)) {
      In->Heat += Count;
      if (const Instruction *Hit = In->at(Where))
        In->Instructions[Hit - In->Instructions.data()].Count += Count;
    }
}

void Execution::addEntry(const Entering &Call) {
  if (Call.Callee && Call.Callee->IsEntry)
    Entries.push_back(Call);
}

void Execution::findEntriesInBranches() {
  for (const CodeCounts::Branch &Taken : Counts.Branches)
    if (const Part *To = partAt(Taken.To); To && To->start() == Taken.To)
      addEntry({Taken.From, To, Taken.Count});
}

void Execution::findEntriesInStacks(Workers Threads) {
  std::vector<Entering> Indirect;
  std::map<LinkAddress, std::set<LinkAddress>> ReachedFrom;
  for (const auto &[Return, Callee, Count] : Counts.Calls) {
    const Part *Caller = partAt(Return - 1);
    const Instruction *Call = Caller ? Caller->at(Return - 1) : nullptr;
    // A chain of frame pointers can hold words that only look like callers.
    if (!Call || (HasCode && (Call->Kind != Flow::Call ||
                              Call->Address + Call->Size != Return)))
      continue;
    // A tail call or a missing frame can hide the function that was called, but
    // a direct call names it.
    const SymbolEntry *Named =
        Call->Target ? Binary.symbolAt(*Call->Target) : nullptr;
    if (Named && !std::string_view(Named->Name).ends_with("@plt")) {
      addEntry({Return - 1, addPartAt(Named->Start), Count});
    } else if (const Part *Running = partAt(Callee)) {
      const Part *Function = partAt(FunctionOf[Running->start()]);
      Indirect.push_back({Return - 1, Function, Count, /*MayBeTailCall=*/true});
      ReachedFrom[Return - 1].insert(Function->start());
    }
  }
  std::optional<TailCalls> Jumps;
  if (HasCode && !Indirect.empty())
    Jumps.emplace(*this, Threads);
  for (const Entering &Call : Indirect) {
    const SymbolEntry *Entered =
        Jumps ? Jumps->entered(*Call.Callee->Symbol, ReachedFrom[Call.Site])
              : nullptr;
    addEntry(Entered ? Entering{Call.Site, partAt(Entered->Start), Call.Count}
                     : Call);
  }
}

} // namespace llperf::feedback
