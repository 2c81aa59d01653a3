#include "Requests/Responder.h"

#include "Requests/FrameNamer.h"
#include "Support/Parallel.h"
#include "Support/Text.h"
#include "Support/Timings.h"

#include "llvm/ADT/StringExtras.h"

#include <atomic>
#include <set>

namespace llperf::requests {

/// One batch of requests: added one by one, then looked up and printed
/// together.
class Responder::Round {
public:
  explicit Round(Responder &Owner, size_t Expected)
      : Owner(Owner), How(Owner.How), Namer(How) {
    Jobs.reserve(std::min(Expected, MostJobs));
  }

  bool isFull() const {
    return Jobs.size() >= MostJobs || Owner.Modules.isFull();
  }
  void add(std::string_view Line, Position Where);
  void finish(llvm::raw_ostream &Out);

private:
  static constexpr size_t MostJobs = size_t{1} << 17;

  struct Job {
    Request Asked;
    const Target *In = nullptr;
    /// Its tickets, or for data its place in Variables.
    uint32_t First = 0;
    uint16_t Count = 0;
    bool HasAddress = false;
    Position Where = Position::Alone;
  };
  struct Variable {
    ShownFrame Shown;
    uint64_t Size = 0;
  };
  /// Each thread's, on a cache line of its own.
  struct alignas(64) Scratch {
    std::string Text;
    std::vector<ShownFrame> Frames;
  };

  void complain(const Job &Bad, std::string_view Cause);
  void addFlawed(Job &Added, const ModuleName &Name);
  void addByName(Job &Added, const ModuleName &Name);
  void addAddress(Job &Added, LinkAddress Where);
  void print(const Job &Done, Scratch &Space);

  Responder &Owner;
  const Format &How;
  FrameNamer Namer;
  AddressBatch Addresses;
  std::vector<Job> Jobs;
  std::vector<Variable> Variables;
  std::set<const Target *> Unusable;
};

void Responder::Round::complain(const Job &Bad, std::string_view Cause) {
  constexpr size_t LongestQuote = 200;
  if (How.Rules == Dialect::Addr2line)
    return;
  const Request &Asked = Bad.Asked;
  llvm::StringRef Quoted = Asked.Symbol.empty() ? Asked.Line : Asked.Symbol;
  if (How.Rules == Dialect::Native && !Asked.Symbol.empty() &&
      looksHexadecimal(Asked.Symbol))
    Owner.Complain("some addresses have the digits a to f but no 0x; pass "
                   "--hex if they are hexadecimal");
  else
    Owner.Complain("'" + Quoted.trim().take_front(LongestQuote).str() +
                   "': " + std::string(Cause));
}

void Responder::Round::addFlawed(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  if (Asked.Fault == Flaw::Blank) {
    // A blank line in a table stays one line.
    Asked.IsRow = Owner.InTable && How.Style != OutputStyle::Json;
    return;
  }
  if (Name.empty())
    Added.In = &Owner.Modules.given();
  if (How.Rules == Dialect::LlvmSymbolizer)
    Asked.Asks = Question::Code;
  bool LacksModule = Asked.Fault == Flaw::NoAddress &&
                     How.Rules == Dialect::Native &&
                     !Owner.Grammar.ModuleIsGiven;
  if (LacksModule)
    complain(Added, "expected MODULE ADDRESS; or name the module with --obj");
  else if (Asked.Fault != Flaw::NoAddress || !Owner.Grammar.ModuleIsGiven)
    complain(Added, describe(Asked.Fault));
}

void Responder::Round::addAddress(Job &Added, LinkAddress Where) {
  Module &Holder = *Added.In->Opened;
  if (Added.Asked.Asks == Question::Code) {
    AddressBatch::Ticket Held = Addresses.add(Holder, Where);
    if (Added.Count++ == 0)
      Added.First = Held;
  } else if (const SymbolEntry *Symbol = Holder.symbolAt(Where);
             Symbol && Added.Asked.Asks == Question::Data) {
    Added.First = static_cast<uint32_t>(Variables.size());
    Added.Count = 1;
    Variables.push_back(
        {Namer.declaration(
             *Symbol, Symbol->IsCode ? nullptr : Holder.declarationOf(*Symbol)),
         Symbol->HasOwnSize ? Symbol->Size : 0});
  }
}

void Responder::Round::addByName(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  Added.In = &Owner.Modules.named(Name);
  bool IsLlvm = How.Rules == Dialect::LlvmSymbolizer;
  std::vector<const SymbolEntry *> Places;
  if (Added.In->Opened)
    Places = placesNamed(*Added.In->Opened, Asked.Symbol,
                         IsLlvm ? NameMatch::Exact : NameMatch::AsWritten);
  if (IsLlvm) {
    // It lists every namesake, and ignores an offset past the end.
    Places.resize(std::min<size_t>(Places.size(), UINT16_MAX));
    for (const SymbolEntry *Symbol : Places)
      addAddress(Added, Symbol->Start +
                            (Asked.Value < Symbol->Size ? Asked.Value : 0));
    return;
  }
  bool IsAddr2line = How.Rules == Dialect::Addr2line;
  Added.HasAddress = IsAddr2line;
  if (Places.empty() || (Places.size() > 1 && !IsAddr2line)) {
    Asked.Value = 0;
    if (Added.In->Error.empty())
      complain(Added, Places.empty() ? "neither an address nor a symbol"
                                     : "several symbols have this name; "
                                       "--lookup gives their addresses");
    return;
  }
  Added.HasAddress = true;
  bool StepsBack = Owner.Modules.options().ReturnAddresses && Asked.Value > 0;
  Asked.Value += Places[0]->Start.Value;
  addAddress(Added, LinkAddress(Asked.Value - (StepsBack ? 1 : 0)));
}

void Responder::Round::add(std::string_view Line, Position Where) {
  ModuleName Name;
  Job &Added = Jobs.emplace_back(
      Job{.Asked = parseRequest(Line, Owner.Grammar, Name), .Where = Where});
  Request &Asked = Added.Asked;
  if (Asked.Fault != Flaw::None) {
    addFlawed(Added, Name);
  } else if (!Asked.Symbol.empty()) {
    addByName(Added, Name);
  } else {
    if (How.AddressSize == 4)
      Asked.Value &= UINT32_MAX;
    Targets::Place Found = Owner.Modules.locate(Name, Asked.Value);
    Added.In = Found.In;
    Added.HasAddress = true;
    if (Found.Address)
      addAddress(Added, *Found.Address);
  }
  Owner.InTable = Asked.IsRow;
  if (Added.In && !Added.In->Error.empty() && Unusable.insert(Added.In).second)
    Owner.Complain(Added.In->Error);
}

void Responder::Round::print(const Job &Done, Scratch &Space) {
  std::vector<ShownFrame> &Frames = Space.Frames;
  Frames.clear();
  Answer Given{Done.Asked};
  if (Done.HasAddress)
    Given.Address = Done.Asked.Value;
  if (Done.In) {
    Given.Module = Done.In->Name;
    Given.Error = Done.In->Error;
  }
  for (uint32_t Index = Done.First; Index < Done.First + Done.Count; ++Index) {
    if (Done.Asked.Asks == Question::Data) {
      Frames.push_back(Variables[Index].Shown);
      Given.Size = Variables[Index].Size;
    } else if (Done.HasAddress) {
      Namer.addFrames(Frames, Addresses[Index]);
    } else if (!Addresses[Index].Frames.empty()) {
      Frames.push_back(Namer.flatFrame(Addresses[Index]));
    }
  }
  if (Frames.empty())
    Frames.emplace_back();
  Given.Frames = Frames;
  if (How.Style == OutputStyle::Json)
    appendJson(Space.Text, Given, How, Done.Where);
  else
    appendText(Space.Text, Given, How);
}

void Responder::Round::finish(llvm::raw_ostream &Out) {
  const Runtime &Run = Owner.Run;
  {
    Timings::Scope Pass(Run.Timers, "look up");
    Addresses.resolve(Namer.depth(), Run.Threads);
  }
  // One thread writes its chunk while the others format theirs, and a chunk
  // is small enough to stay in the processor's cache until then.
  constexpr size_t ChunkSize = 256;
  Timings::Scope Pass(Run.Timers, "print");
  size_t Chunks = llvm::divideCeil(Jobs.size(), ChunkSize);
  std::vector<Scratch> Spaces(std::min<size_t>(Run.Threads, Chunks));
  std::atomic<unsigned> Turn = 0;
  parallelFor(Run.Threads, Chunks, [&](size_t Chunk, unsigned Worker) {
    Scratch &Space = Spaces[Worker];
    Space.Text.clear();
    for (const Job &Done : llvm::ArrayRef(Jobs)
                               .drop_front(Chunk * ChunkSize)
                               .take_front(ChunkSize))
      print(Done, Space);
    for (unsigned Now = Turn; Now != Chunk; Now = Turn)
      Turn.wait(Now);
    Out << Space.Text;
    ++Turn;
    Turn.notify_all();
  });
  Out.flush();
  Owner.Modules.endBatch();
}

Responder::Responder(Targets &Modules, const Format &How, bool Hex,
                     const Runtime &Run, Targets::Handler Complain)
    : Modules(Modules), How(How),
      Grammar{How.Rules, Hex, Modules.options().namesAnything()}, Run(Run),
      Complain(std::move(Complain)) {}

void Responder::answerLines(std::string_view Text, llvm::raw_ostream &Out) {
  // So many requests reach every unit, which can be inflated while we parse.
  constexpr size_t ManyRequests = 64 << 10;
  if (Text.size() > ManyRequests && Run.Threads > 1 &&
      Modules.options().namesFile() &&
      FrameNamer(How).depth() == dwarf::Depth::Inlines)
    if (Module *Given = Modules.given().Opened.get())
      if (dwarf::DebugInfo *Dwarf = Given->debugInfo())
        Dwarf->startInflating();
  while (!Text.empty()) {
    Round Batch(*this, Text.size() / 2);
    {
      Timings::Scope Pass(Run.Timers, "parse");
      while (!Text.empty() && !Batch.isFull())
        Batch.add(takeLine(Text), Position::Alone);
    }
    Batch.finish(Out);
  }
}

void Responder::answerArguments(std::span<const std::string> Words,
                                llvm::raw_ostream &Out) {
  for (size_t Next = 0; Next < Words.size();) {
    Round Batch(*this, Words.size());
    for (; Next < Words.size() && !Batch.isFull(); ++Next)
      Batch.add(Words[Next],
                Next == 0 ? Position::FirstInArray : Position::LaterInArray);
    Batch.finish(Out);
  }
  if (How.Style == OutputStyle::Json)
    Out << (How.Pretty ? "\n]\n" : "]\n");
}

} // namespace llperf::requests
