#include "Requests/OrderedOutput.h"

#include "Support/Parallel.h"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace llperf::requests {

// No thread waits for its turn, which would cost a wake-up for each chunk.
// Whoever completes the oldest chunk writes it, and all that are ready after
// it.
void writeInOrder(
    llvm::raw_ostream &Out, unsigned Threads, size_t Chunks,
    llvm::function_ref<void(size_t, unsigned, std::string &)> Make) {
  struct alignas(64) Slot {
    std::string Text;
    bool IsReady = false;
  };
  std::vector<Slot> Ring(std::min(Chunks, size_t{4} * Threads - 3));
  auto SlotOf = [&](size_t Chunk) -> Slot & {
    return Ring[Chunk % Ring.size()];
  };
  std::mutex Lock;
  std::condition_variable SlotFreed;
  size_t Written = 0;

  parallelFor(Threads, Chunks, [&](size_t Chunk, unsigned Worker) {
    std::unique_lock Guard(Lock);
    SlotFreed.wait(Guard, [&] { return Chunk < Written + Ring.size(); });
    Guard.unlock();
    SlotOf(Chunk).Text.clear();
    Make(Chunk, Worker, SlotOf(Chunk).Text);
    Guard.lock();
    SlotOf(Chunk).IsReady = true;
    if (Chunk != Written)
      return;
    for (size_t Next = Chunk; SlotOf(Next).IsReady; Written = ++Next) {
      Guard.unlock();
      Out << SlotOf(Next).Text;
      Guard.lock();
      SlotOf(Next).IsReady = false;
      SlotFreed.notify_all();
    }
  });
}

} // namespace llperf::requests
