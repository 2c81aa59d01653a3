#include "Unwind/JitFrames.h"

#include "Unwind/CallFrameProgram.h"

#include "llvm/Support/MathExtras.h"

namespace llperf {

std::optional<FrameRule> jitFrameRule(const JitFunction &Function,
                                      RuntimeAddress Where,
                                      const Architecture &Machine) {
  // They are read again for each address. Runtimes write about 100 bytes.
  constexpr size_t Largest = 1 << 16;
  const LinkAddress Start(Function.Start.Value), Wanted(Where.Value);
  const FrameEntries Entries{.Bytes = Function.EhFrame.substr(0, Largest),
                             .Address = Start + llvm::alignTo(Function.Size, 8),
                             .AddressSize = Machine.WordSize};
  std::optional<FrameDescription> Found;
  size_t Count = 0;
  Entries.forEachFde([&](uint64_t, const FrameDescription &Entry) {
    if (++Count == 1 || Entry.Range.contains(Wanted))
      Found = Entry;
  });
  if (!Found)
    return std::nullopt;
  // CPython 3.13.0 assumes a size for its code that only x86-64's has. A sole
  // entry can only be this function's.
  if (Count == 1 && !Found->Range.contains(Start))
    Found->Range = {Start, Start + (Found->Range.End - Found->Range.Start)};
  return Found->Range.contains(Wanted)
             ? runCallFrameProgram(*Found, Wanted, Machine)
             : std::nullopt;
}

} // namespace llperf
