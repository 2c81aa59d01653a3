#include "Support/OrderedOutput.h"

#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

namespace llperf {

// No thread waits for its turn, which would cost a wake-up for each chunk.
// Whoever completes the oldest chunk writes it, and all that are ready after
// it.
void writeInOrder(
    llvm::raw_ostream &Out, Workers Threads, size_t Chunks,
    llvm::function_ref<void(size_t, unsigned, std::string &)> Make) {
  constexpr size_t ChunksForEachThread = 3;
  struct Slot {
    std::string Text;
    unsigned Maker = 0;
    bool IsReady = false;
  };
  std::vector<Slot> Ring(
      std::min(Chunks, ChunksForEachThread * Threads.count()));
  // Filling a buffer that is in another core's cache takes twice as long.
  std::vector<std::vector<std::string>> Spare(
      std::min<size_t>(Chunks, Threads.count()));
  std::mutex Lock;
  std::condition_variable SlotFreed;
  size_t Written = 0;

  parallelFor(Threads, Chunks, [&](size_t Chunk, unsigned Worker) {
    std::string Text;
    std::unique_lock Guard(Lock);
    SlotFreed.wait(Guard, [&] { return Chunk < Written + Ring.size(); });
    if (!Spare[Worker].empty()) {
      Text = std::move(Spare[Worker].back());
      Spare[Worker].pop_back();
    }
    Guard.unlock();
    Text.clear();
    Make(Chunk, Worker, Text);
    Guard.lock();
    Ring[Chunk % Ring.size()] = {std::move(Text), Worker, true};
    if (Chunk != Written)
      return;
    while (Ring[Written % Ring.size()].IsReady) {
      Slot Next = std::exchange(Ring[Written % Ring.size()], {});
      Guard.unlock();
      Out << Next.Text;
      Guard.lock();
      ++Written;
      if (Spare[Next.Maker].size() < ChunksForEachThread)
        Spare[Next.Maker].push_back(std::move(Next.Text));
      SlotFreed.notify_all();
    }
  });
}

} // namespace llperf
