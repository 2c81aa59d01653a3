// Requests are answered in batches, since a module finds many sorted addresses
// far faster than it finds each alone. A batch takes three steps:
//
//     1. add() parses each request, opens its module, and turns it into link
//        addresses: none if it is bad, usually one, and several for a name.
//     2. finish() has each module look up all of its addresses together.
//     3. printChunk() makes the text of a few hundred answers on each thread,
//        and the chunks are written in the order of the requests.
#include "Requests/Responder.h"

#include "Requests/FrameNamer.h"
#include "Requests/SourceContext.h"
#include "Requests/SymbolLookup.h"
#include "Support/OrderedOutput.h"
#include "Support/Text.h"
#include "Support/Timings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>

namespace llperf::requests {

class Responder::Batch {
public:
  Batch(Responder &Owner, size_t Expected)
      : Owner(Owner), How(Owner.How),
        Sources(How.ContextLines, Owner.Modules.search()) {
    Queue.reserve(std::min(Expected, MostRequests));
    Addresses.reserve(Queue.capacity());
  }

  bool isFull() const {
    return Queue.size() >= MostRequests || Owner.Modules.isFull();
  }
  void add(std::string_view Line, Position Where);
  void finish(llvm::raw_ostream &Out);

private:
  static constexpr size_t MostRequests = size_t{1} << 17;

  /// A request, and where to find its results.
  struct Job {
    Request Asked;
    const Target *In = nullptr;
    /// A range of Addresses or, for data, of Variables. It is empty if there is
    /// nothing to look up, and longer than one only for a name's namesakes.
    uint32_t First = 0;
    uint16_t Count = 0;
    /// Whether the answer is for one address, which is Asked.Value.
    bool HasAddress = false;
    Position Where = Position::Alone;
  };
  /// Nearly every request is plain: one address of code, in PlainTarget. Its
  /// Job follows from that address, so only the others are kept in Jobs.
  struct Queued {
    static constexpr uint32_t Plain = UINT32_MAX;

    uint64_t Address;
    /// The addresses before this one belong to earlier requests.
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

  void complain(const Job &Bad, std::string_view Cause);
  void suggestHex();
  void addFlawed(Job &Added, const ModuleName &Name);
  void addByNumber(Job &Added, const ModuleName &Name);
  void addByName(Job &Added, const ModuleName &Name);
  void addAddress(Job &Added, LinkAddress Where);
  void enqueue(const Job &Added, AddressBatch::Index First);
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
  /// The modules that have been complained of.
  std::set<const Target *> Unusable;
  SourceContext Sources;
  bool HasSuggestedHex = false;
};

void Responder::Batch::suggestHex() {
  if (!std::exchange(HasSuggestedHex, true))
    Owner.Complain("some addresses have leading zeros or the digits a to f, "
                   "but no 0x; pass --hex if they are hexadecimal");
}

void Responder::Batch::complain(const Job &Bad, std::string_view Cause) {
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

/// A bad request is answered too, since its sender may be counting answers.
void Responder::Batch::addFlawed(Job &Added, const ModuleName &Name) {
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

void Responder::Batch::addAddress(Job &Added, LinkAddress Where) {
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

void Responder::Batch::addByNumber(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  if (Asked.LooksHexadecimal)
    suggestHex();
  if (How.AddressSize == 4)
    Asked.Value &= UINT32_MAX;
  auto [In, Address] =
      Owner.Modules.locate(Name, Asked.Value, Asked.IsFileOffset);
  Added.In = In;
  Added.HasAddress = true;
  if (Address)
    addAddress(Added, *Address);
}

/// If static functions named `init` lie at 0x1130 and 0x11a0, llvm-symbolizer
/// answers `init+4` for both 0x1134 and 0x11a4, and addr2line for one of them.
/// Our own dialect complains that the name is ambiguous.
void Responder::Batch::addByName(Job &Added, const ModuleName &Name) {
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

void Responder::Batch::enqueue(const Job &Added, AddressBatch::Index First) {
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

void Responder::Batch::add(std::string_view Line, Position Where) {
  ModuleName Name;
  Job Added{.Asked = parseRequest(Line, Owner.Grammar, Name), .Where = Where};
  if (Added.Asked.Fault == Flaw::Blank && Where == Position::Alone &&
      How.Rules == Dialect::Native)
    return;
  auto First = static_cast<AddressBatch::Index>(Addresses.size());
  if (Added.Asked.Fault != Flaw::None)
    addFlawed(Added, Name);
  else if (Added.Asked.Symbol.empty())
    addByNumber(Added, Name);
  else
    addByName(Added, Name);
  if (Added.In && !Added.In->Error.empty() && Unusable.insert(Added.In).second)
    Owner.Complain(Added.In->Error);
  enqueue(Added, First);
}

void Responder::Batch::print(const Job &Done, Printer &With,
                             std::string &Text) {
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
      Frames.push_back(With.Namer.declaration(*Symbol, Declared));
      Given.Size = Symbol->HasOwnSize ? Symbol->Size : 0;
    } else if (Done.HasAddress) {
      With.Namer.addFrames(Frames, Addresses[Index]);
    } else if (!Addresses[Index].Frames.empty()) { // One of the namesakes.
      Frames.push_back(With.Namer.flatFrame(Addresses[Index]));
    }
  }
  if (Frames.empty())
    Frames.emplace_back();
  if (How.ContextLines != 0) {
    With.Excerpts.resize(Frames.size());
    for (auto [Frame, Excerpt] : llvm::zip(Frames, With.Excerpts))
      Frame.Source = Excerpt = Sources.around(Frame.File, Frame.Line);
  }
  Given.Frames = Frames;
  if (How.Style == OutputStyle::Json)
    appendJson(Text, Given, How, Done.Where);
  else
    appendText(Text, Given, How);
}

void Responder::Batch::printChunk(llvm::ArrayRef<Queued> Chunk, Printer &With,
                                  std::string &Text) {
  // The first-level cache holds what this many answers read.
  constexpr size_t PrefetchedAtOnce = 32;
  // A hot address is copied from where it was last printed.
  struct Printed {
    uint64_t Address = 0;
    size_t Start = 0, Size = 0;
  };
  std::array<Printed, 127> Recent;

  for (size_t At = 0; At < Chunk.size(); ++At) {
    if (At % PrefetchedAtOnce == 0) {
      With.Coming.clear();
      for (const Queued &Next :
           Chunk.drop_front(At).take_front(PrefetchedAtOnce))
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
      print({.Asked = {.Value = Address},
             .In = PlainTarget,
             .First = First,
             .Count = 1,
             .HasAddress = true},
            With, Text);
      Last = {Address, Start, Text.size() - Start};
    }
  }
}

void Responder::Batch::finish(llvm::raw_ostream &Out) {
  // A chunk's text stays in the processor's cache until it is written.
  constexpr size_t ChunkSize = 512;
  const Runtime &Run = Owner.Run;
  {
    Timings::Scope Pass(Run.Timers, "look up");
    Addresses.resolve(depthFor(How), Run.Threads);
  }
  Timings::Scope Pass(Run.Timers, "print");
  size_t Chunks = llvm::divideCeil(Queue.size(), ChunkSize);
  NameCache Names(How.Rules, Queue.size());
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

void Responder::answerLines(std::string_view Text, llvm::raw_ostream &Out) {
  // So many requests reach every unit, which can be inflated while we parse.
  constexpr size_t ManyRequests = 64 << 10;
  if (Text.size() > ManyRequests && Run.Threads.count() > 1 &&
      Modules.options().namesFile() && depthFor(How) == dwarf::Depth::Inlines)
    if (Module *Given = Modules.given().Opened.get())
      if (dwarf::DebugInfo *Dwarf = Given->debugInfo())
        Dwarf->startInflating();
  while (!Text.empty()) {
    Batch Requests(*this, Text.size() / 2);
    {
      Timings::Scope Pass(Run.Timers, "parse");
      while (!Text.empty() && !Requests.isFull())
        Requests.add(takeLine(Text), Position::Alone);
    }
    Requests.finish(Out);
  }
}

void Responder::answerArguments(std::span<const std::string> Words,
                                llvm::raw_ostream &Out) {
  for (size_t Next = 0; Next < Words.size();) {
    Batch Requests(*this, Words.size());
    for (; Next < Words.size() && !Requests.isFull(); ++Next)
      Requests.add(Words[Next],
                   Next == 0 ? Position::FirstInArray : Position::LaterInArray);
    Requests.finish(Out);
  }
  if (How.Style == OutputStyle::Json)
    Out << (How.Pretty ? "\n]\n" : "]\n");
}

} // namespace llperf::requests
