#include "Requests/BatchPrinter.h"

#include "Requests/FrameNamer.h"
#include "Support/OrderedOutput.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>

namespace llperf::requests {
namespace {

using Queued = RequestBatch::Queued;

/// Makes the text of a few hundred answers at a time. Each thread has one, on
/// cache lines of its own.
class alignas(64) ChunkPrinter {
public:
  ChunkPrinter(const RequestBatch &Batch, const Format &How, NameCache &Names,
               SourceContext &Sources)
      : Batch(Batch), How(How), Sources(Sources), Namer(How, Names) {}

  void print(llvm::ArrayRef<Queued> Chunk, std::string &Text);

private:
  void addResults(const Job &Done, Answer &Given);
  void printAnswer(const Job &Done, std::string &Text);

  const RequestBatch &Batch;
  const Format &How;
  SourceContext &Sources;
  FrameNamer Namer;
  std::vector<ShownFrame> Frames;
  std::vector<Resolved> Coming;
  /// What the frames' Source points into.
  std::vector<std::string> Excerpts;
};

void ChunkPrinter::addResults(const Job &Done, Answer &Given) {
  for (uint32_t Index = Done.First; Index < Done.First + Done.Count; ++Index) {
    if (Done.Asked.Asks == Question::Data) {
      const auto [Symbol, Declared] = Batch.Variables[Index];
      Frames.push_back(Namer.declaration(*Symbol, Declared));
      Given.Size = Symbol->HasOwnSize ? Symbol->Size : 0;
    } else if (Done.Asked.Asks == Question::Locals) {
      Given.Locals = Batch.Locals[Index];
    } else if (Done.HasAddress) {
      Namer.addFrames(Frames, Batch.Addresses[Index]);
    } else if (!Batch.Addresses[Index].Frames.empty()) { // A namesake.
      Frames.push_back(Namer.flatFrame(Batch.Addresses[Index]));
    }
  }
}

void ChunkPrinter::printAnswer(const Job &Done, std::string &Text) {
  Answer Given{Done.Asked};
  if (Done.HasAddress)
    Given.Address = Done.Asked.Value;
  if (Done.In) {
    Given.Module = Done.In->Name;
    Given.Error = Done.In->Error;
  }
  Frames.clear();
  addResults(Done, Given);
  if (Frames.empty())
    Frames.emplace_back();
  if (How.ContextLines != 0) {
    Excerpts.resize(Frames.size());
    for (auto [Frame, Excerpt] : llvm::zip(Frames, Excerpts))
      Frame.Source = Excerpt = Sources.around(Frame.File, Frame.Line);
  }
  Given.Frames = Frames;
  if (How.Style == OutputStyle::Json)
    appendJson(Text, Given, How, Done.Where);
  else
    appendText(Text, Given, How);
}

void ChunkPrinter::print(llvm::ArrayRef<Queued> Chunk, std::string &Text) {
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
      Coming.clear();
      for (const Queued &Later :
           Chunk.drop_front(At).take_front(PrefetchedAtOnce))
        if (Later.First < Batch.Addresses.size() &&
            Recent[Later.Address % Recent.size()].Address != Later.Address)
          Coming.push_back(Batch.Addresses[Later.First]);
      Namer.prefetch(Coming);
    }
    const Queued &Next = Chunk[At];
    Printed &Last = Recent[Next.Address % Recent.size()];
    if (Next.isPlain() && Last.Size != 0 && Last.Address == Next.Address) {
      Text.append(Text, Last.Start, Last.Size);
      continue;
    }
    const size_t Start = Text.size();
    printAnswer(Batch.jobOf(Next), Text);
    if (Next.isPlain())
      Last = {Next.Address, Start, Text.size() - Start};
  }
}

} // namespace

void printAnswers(const RequestBatch &Batch, const Format &How,
                  SourceContext &Sources, Workers Threads,
                  llvm::raw_ostream &Out) {
  // A chunk's text stays in the processor's cache until it is written.
  constexpr size_t ChunkSize = 512;

  const llvm::ArrayRef<Queued> All = Batch.Queue;
  const size_t Chunks = llvm::divideCeil(All.size(), ChunkSize);
  NameCache Names(How.Rules, All.size());
  std::vector<ChunkPrinter> Printers;
  while (Printers.size() < std::min<size_t>(Threads.count(), Chunks))
    Printers.emplace_back(Batch, How, Names, Sources);
  writeInOrder(Out, Threads, Chunks,
               [&](size_t Chunk, unsigned Worker, std::string &Text) {
                 Printers[Worker].print(
                     All.drop_front(Chunk * ChunkSize).take_front(ChunkSize),
                     Text);
               });
}

} // namespace llperf::requests
