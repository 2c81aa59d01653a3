#include "Requests/Responder.h"

#include "Requests/FrameNamer.h"
#include "Requests/SourceContext.h"
#include "Requests/SymbolLookup.h"
#include "Support/OrderedOutput.h"
#include "Support/Text.h"
#include "Support/Timings.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <set>

namespace llperf::requests {

/// One batch of requests: added one by one, then looked up and printed
/// together.
class Responder::Round {
public:
  Round(Responder &Owner, size_t Expected)
      : Owner(Owner), How(Owner.How), Sources(How.ContextLines) {
    Queue.reserve(std::min(Expected, MostRequests));
    Addresses.reserve(Queue.capacity());
  }

  bool isFull() const {
    return Queue.size() >= MostRequests || Owner.Modules.isFull();
  }
  void addLine(std::string_view Line);
  void addArgument(std::string_view Word, bool IsFirst);
  void finish(llvm::raw_ostream &Out);

private:
  static constexpr size_t MostRequests = size_t{1} << 17;

  struct Job {
    Request Asked;
    const Target *In = nullptr;
    /// Its tickets, or for data its place in Variables.
    uint32_t First = 0;
    uint16_t Count = 0;
    bool HasAddress = false;
    Position Where = Position::Alone;
  };
  /// Nearly every request is a plain address of code in the same module, and
  /// needs no Job kept.
  struct Queued {
    static constexpr uint32_t Plain = UINT32_MAX;

    uint64_t Address;
    /// The tickets before this one belong to earlier requests.
    AddressBatch::Index First;
    uint32_t JobIndex;
  };
  struct Variable {
    const SymbolEntry *Symbol;
    const dwarf::Declaration *Declared;
  };
  /// Each thread's, on cache lines of its own.
  struct alignas(64) Printer {
    FrameNamer Namer;
    std::vector<ShownFrame> Frames;
    std::vector<Resolved> Coming;
    /// What the frames' Source points into.
    std::vector<std::string> Excerpts;
  };

  void add(Job &Added, const ModuleName &Name);
  void complain(const Job &Bad, std::string_view Cause);
  void suggestHex();
  void addFlawed(Job &Added, const ModuleName &Name);
  void addByName(Job &Added, const ModuleName &Name);
  void addAddress(Job &Added, LinkAddress Where);
  void enqueue(const Job &Added, AddressBatch::Index First);
  void addSource(Printer &With);
  void print(const Job &Done, Printer &With, std::string &Text);
  void printChunk(llvm::ArrayRef<Queued> Chunk, Printer &With,
                  std::string &Text);

  Responder &Owner;
  const Format &How;
  AddressBatch Addresses;
  std::vector<Queued> Queue;
  const Target *PlainTarget = nullptr;
  std::vector<Job> Jobs;
  std::vector<Variable> Variables;
  std::set<const Target *> Unusable;
  SourceContext Sources;
  bool HasSuggestedHex = false;
};

void Responder::Round::suggestHex() {
  if (!std::exchange(HasSuggestedHex, true))
    Owner.Complain("some addresses have leading zeros or the digits a to f, "
                   "but no 0x; pass --hex if they are hexadecimal");
}

void Responder::Round::complain(const Job &Bad, std::string_view Cause) {
  constexpr size_t LongestQuote = 200;
  const Request &Asked = Bad.Asked;
  llvm::StringRef Quoted = Asked.Symbol.empty() ? Asked.Line : Asked.Symbol;
  if (Asked.Fault == Flaw::Unreadable)
    Owner.Complain("cannot read a request: " + std::string(Cause));
  else if (Asked.LooksHexadecimal)
    suggestHex();
  else if (How.Rules != Dialect::Addr2line)
    Owner.Complain("'" + Quoted.trim().take_front(LongestQuote).str() +
                   "': " + std::string(Cause));
}

void Responder::Round::addFlawed(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  if (Asked.Fault == Flaw::Blank)
    return;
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
    complain(Added, describeFlaw(Asked));
}

void Responder::Round::addAddress(Job &Added, LinkAddress Where) {
  Module &Holder = *Added.In->Opened;
  if (Added.Asked.Asks == Question::Code) {
    AddressBatch::Index Which = Addresses.add(Holder, Where);
    if (Added.Count++ == 0)
      Added.First = Which;
  } else if (const SymbolEntry *Symbol = Holder.symbolAt(Where);
             Symbol && Added.Asked.Asks == Question::Data) {
    Added.First = static_cast<uint32_t>(Variables.size());
    Added.Count = 1;
    Variables.push_back(
        {Symbol, Symbol->IsCode ? nullptr : Holder.declarationOf(*Symbol)});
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

void Responder::Round::enqueue(const Job &Added, AddressBatch::Index First) {
  const Request &Asked = Added.Asked;
  bool IsPlain = Added.HasAddress && Added.Count == 1 &&
                 Asked.Asks == Question::Code && Asked.Symbol.empty() &&
                 !Asked.IsRow && How.Style != OutputStyle::Tsv &&
                 Added.Where == Position::Alone;
  if (IsPlain && !PlainTarget)
    PlainTarget = Added.In;
  if (IsPlain && Added.In == PlainTarget) {
    Queue.push_back({Asked.Value, First, Queued::Plain});
    return;
  }
  Queue.push_back({Asked.Value, First, static_cast<uint32_t>(Jobs.size())});
  Jobs.push_back(Added);
}

void Responder::Round::addLine(std::string_view Line) {
  ModuleName Name;
  Job Added{parseRequest(Line, Owner.Grammar, Name)};
  if (Added.Asked.Fault != Flaw::Blank || How.Rules != Dialect::Native)
    add(Added, Name);
}

void Responder::Round::addArgument(std::string_view Word, bool IsFirst) {
  ModuleName Name;
  Job Added{.Asked = parseRequest(Word, Owner.Grammar, Name),
            .Where = IsFirst ? Position::FirstInArray : Position::LaterInArray};
  add(Added, Name);
}

void Responder::Round::add(Job &Added, const ModuleName &Name) {
  auto First = static_cast<AddressBatch::Index>(Addresses.size());
  Request &Asked = Added.Asked;
  if (Asked.Fault != Flaw::None) {
    addFlawed(Added, Name);
  } else if (!Asked.Symbol.empty()) {
    addByName(Added, Name);
  } else {
    if (Asked.LooksHexadecimal)
      suggestHex();
    if (How.AddressSize == 4)
      Asked.Value &= UINT32_MAX;
    Targets::Place Found =
        Owner.Modules.locate(Name, Asked.Value, Asked.IsFileOffset);
    Added.In = Found.In;
    Added.HasAddress = true;
    if (Found.Address)
      addAddress(Added, *Found.Address);
  }
  if (Added.In && !Added.In->Error.empty() && Unusable.insert(Added.In).second)
    Owner.Complain(Added.In->Error);
  enqueue(Added, First);
}

void Responder::Round::addSource(Printer &With) {
  With.Excerpts.resize(With.Frames.size());
  for (auto [Frame, Excerpt] : llvm::zip(With.Frames, With.Excerpts))
    Frame.Source = Excerpt = Sources.around(Frame.File, Frame.Line);
}

void Responder::Round::print(const Job &Done, Printer &With,
                             std::string &Text) {
  FrameNamer &Namer = With.Namer;
  std::vector<ShownFrame> &Frames = With.Frames;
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
      auto [Symbol, Declared] = Variables[Index];
      Frames.push_back(Namer.declaration(*Symbol, Declared));
      Given.Size = Symbol->HasOwnSize ? Symbol->Size : 0;
    } else if (Done.HasAddress) {
      Namer.addFrames(Frames, Addresses[Index]);
    } else if (!Addresses[Index].Frames.empty()) {
      Frames.push_back(Namer.flatFrame(Addresses[Index]));
    }
  }
  if (Frames.empty())
    Frames.emplace_back();
  if (How.ContextLines != 0)
    addSource(With);
  Given.Frames = Frames;
  if (How.Style == OutputStyle::Json)
    appendJson(Text, Given, How, Done.Where);
  else
    appendText(Text, Given, How);
}

void Responder::Round::printChunk(llvm::ArrayRef<Queued> Chunk, Printer &With,
                                  std::string &Text) {
  // As many as the first-level cache holds the reads of.
  constexpr size_t Stride = 32;
  // A hot address is copied from where it was last printed.
  struct Printed {
    uint64_t Address = 0;
    size_t Start = 0, Size = 0;
  };
  std::array<Printed, 127> Recent;

  for (size_t At = 0; At < Chunk.size(); ++At) {
    if (At % Stride == 0) {
      With.Coming.clear();
      for (const Queued &Next : Chunk.drop_front(At).take_front(Stride))
        if (Next.First < Addresses.size() &&
            Recent[Next.Address % Recent.size()].Address != Next.Address)
          With.Coming.push_back(Addresses[Next.First]);
      With.Namer.prefetch(With.Coming);
    }
    auto [Address, First, JobIndex] = Chunk[At];
    Printed &Last = Recent[Address % Recent.size()];
    if (JobIndex != Queued::Plain) {
      print(Jobs[JobIndex], With, Text);
    } else if (Last.Size != 0 && Last.Address == Address) {
      Text.append(Text, Last.Start, Last.Size);
    } else {
      size_t Start = Text.size();
      print({{.Value = Address}, PlainTarget, First, 1, true}, With, Text);
      Last = {Address, Start, Text.size() - Start};
    }
  }
}

void Responder::Round::finish(llvm::raw_ostream &Out) {
  // A chunk's text stays in the processor's cache until it is written.
  constexpr size_t ChunkSize = 512;
  const Runtime &Run = Owner.Run;
  {
    Timings::Scope Pass(Run.Timers, "look up");
    Addresses.resolve(depthFor(How), Run.Threads);
  }
  Timings::Scope Pass(Run.Timers, "print");
  size_t Chunks = llvm::divideCeil(Queue.size(), ChunkSize);
  NameCache Names = nameCacheFor(How, Queue.size());
  std::vector<Printer> Printers;
  while (Printers.size() < std::min<size_t>(Run.Threads.count(), Chunks))
    Printers.push_back({FrameNamer(How, Names)});
  writeInOrder(Out, Run.Threads, Chunks,
               [&](size_t Chunk, unsigned Worker, std::string &Text) {
                 printChunk(llvm::ArrayRef(Queue)
                                .drop_front(Chunk * ChunkSize)
                                .take_front(ChunkSize),
                            Printers[Worker], Text);
               });
  Out.flush();
  for (const std::string &Message : Sources.refusals())
    Owner.Complain(Message);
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
  if (Text.size() > ManyRequests && Run.Threads.count() > 1 &&
      Modules.options().namesFile() && depthFor(How) == dwarf::Depth::Inlines)
    if (Module *Given = Modules.given().Opened.get())
      if (dwarf::DebugInfo *Dwarf = Given->debugInfo())
        Dwarf->startInflating();
  while (!Text.empty()) {
    Round Batch(*this, Text.size() / 2);
    {
      Timings::Scope Pass(Run.Timers, "parse");
      while (!Text.empty() && !Batch.isFull())
        Batch.addLine(takeLine(Text));
    }
    Batch.finish(Out);
  }
}

void Responder::answerArguments(std::span<const std::string> Words,
                                llvm::raw_ostream &Out) {
  for (size_t Next = 0; Next < Words.size();) {
    Round Batch(*this, Words.size());
    for (; Next < Words.size() && !Batch.isFull(); ++Next)
      Batch.addArgument(Words[Next], Next == 0);
    Batch.finish(Out);
  }
  if (How.Style == OutputStyle::Json)
    Out << (How.Pretty ? "\n]\n" : "]\n");
}

} // namespace llperf::requests
