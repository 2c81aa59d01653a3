#include "Library/Stacks.h"

#include <array>

size_t llperf_stacks_count(const llperf_stacks *stacks) {
  return stacks ? stacks->Entries.size() : 0;
}

const llperf_stack *llperf_stacks_at(const llperf_stacks *stacks,
                                     size_t index) {
  return index < llperf_stacks_count(stacks) ? &stacks->Entries[index]
                                             : nullptr;
}

const llperf_frame *llperf_stack_frame(const llperf_stack *stack,
                                       size_t index) {
  if (!stack || index >= stack->frame_count)
    return nullptr;
  const auto &Whole = static_cast<const llperf_stacks::Entry &>(*stack);
  return &Whole.Owner->Frames[Whole.Owner->Paths[Whole.First + index]];
}

void llperf_stacks_free(llperf_stacks *stacks) { delete stacks; }

const char *llperf_reason_text(llperf_reason reason) {
  constexpr std::array Texts = {
      "it is known",
      "no debug information gives its line",
      "nothing was mapped at the address",
      "its binary was not found",
      "its binary was replaced by another build",
      "its binary cannot be read",
      "its binary is stripped, and no debug file was found",
      "the address is in no segment of its binary",
      "no symbol covers the address",
      "the kernel hides its addresses from this user",
      "no file or runtime names the code at the address",
      "the callers beyond it were not recorded"};
  static_assert(Texts.size() == LLPERF_STACK_CUT + 1);
  return size_t(reason) < Texts.size() ? Texts[reason] : "an unknown reason";
}
