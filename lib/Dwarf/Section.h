#pragma once

#include "Dwarf/Context.h"
#include "Dwarf/Forms.h"

#include <atomic>
#include <condition_variable>

namespace llperf::dwarf {

/// The bytes of a debug section, inflated no further than has been asked. Safe
/// on any thread: one inflates while the others read what is ready. Bytes never
/// move. Empty until opened.
class Section {
public:
  void open(Context &Owner, const ElfImage &File, const ElfSection &Header);
  /// Makes this a view, such as one unit's part of a package.
  void open(Bytes View);

  /// As claimed. Damage can leave fewer bytes.
  uint64_t size() const { return Size; }
  /// How much is still to inflate.
  uint64_t pending() const { return Finished ? 0 : Size - Ready; }

  /// At least the first End bytes, unless there are fewer.
  Bytes upTo(uint64_t End) {
    if (End > Ready.load(std::memory_order_acquire) && !Finished) [[unlikely]]
      produce(End);
    size_t Length = Ready.load(std::memory_order_acquire);
    return {Length ? Start : nullptr, Length};
  }
  Bytes whole() { return upTo(Size); }

  /// The bytes of the unit or table at Offset, from its length field on. Empty
  /// if it runs past the section.
  Bytes tableAt(uint64_t Offset, bool LittleEndian);

  /// Null if there is no terminated string at Offset.
  const char *stringAt(uint64_t Offset);

private:
  void produce(uint64_t End);
  bool populateAhead(std::unique_lock<std::mutex> &Guard);
  llvm::Error start();
  void evictInput();
  /// Both return whether there is more. step() also makes the bytes ready.
  llvm::Expected<bool> fillSome();
  bool step();

  Context *Shared = nullptr;
  const ElfImage *Image = nullptr;
  const ElfSection *Stored = nullptr;
  const char *Start = nullptr;
  uint64_t Size = 0;
  std::atomic<uint64_t> Ready = 0;
  std::atomic<bool> Finished = true;

  /// For a section of strings whose last has no terminator.
  std::once_flag Trimmed;
  Bytes WholeStrings;

  std::mutex Lock;
  std::condition_variable Progress;
  bool Producing = false;
  /// The most that any thread has asked for, and how much is resident.
  uint64_t Wanted = 0, Populated = 0;

  // Only for the thread that is producing.
  Pages Buffer;
  uint64_t Produced = 0, Evicted = 0;
  std::unique_ptr<Inflater> Stream;
};

} // namespace llperf::dwarf
