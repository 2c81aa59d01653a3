// The one kind of result that the C interface gives. It owns all its text, so
// it outlives the files that it was read from.
#pragma once

#include "Library/llperf.h"

#include "llvm/Support/StringSaver.h"

#include <span>
#include <vector>

struct llperf_stacks {
  /// A stack, with what leads to its frames.
  struct Entry : llperf_stack {
    const llperf_stacks *Owner;
    /// Where its frames start in Paths.
    size_t First;
  };

  /// A copy with a terminator, or null for empty text.
  const char *keep(std::string_view Text) {
    return Text.empty() ? nullptr : Strings.save(llvm::StringRef(Text)).data();
  }
  uint32_t addFrame(const llperf_frame &Added) {
    Frames.push_back(Added);
    return Frames.size() - 1;
  }
  /// Its frames are those put in Paths since the last stack.
  void endStack(llperf_stack Added) {
    const size_t First =
        Entries.empty() ? 0 : Entries.back().First + Entries.back().frame_count;
    Added.frame_count = Paths.size() - First;
    Entries.push_back({Added, this, First});
  }

  std::vector<llperf_frame> Frames;
  /// Numbers of Frames, innermost first.
  std::vector<uint32_t> Paths;
  std::vector<Entry> Entries;

private:
  llvm::BumpPtrAllocator Memory;
  llvm::UniqueStringSaver Strings{Memory};
};
