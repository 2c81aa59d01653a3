/* Usage: symbolize FILE ADDRESS...
 * Prints the function and line of each address, with its inlined calls.
 *
 *     cc symbolize.c $(pkg-config --cflags --libs llperf) -o symbolize */
#include <llperf.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(llperf_error *error) {
  if (!error)
    return;
  fprintf(stderr, "symbolize: %s\n", llperf_error_message(error));
  llperf_error_free(error);
  exit(1);
}

static void warn(const char *message, void *context) {
  fprintf(context, "symbolize: warning: %s\n", message);
}

static void print_frame(const llperf_frame *frame) {
  printf("%s %s:%" PRIu32, frame->function ? frame->function : "??",
         frame->file ? frame->file : "??", frame->line);
  if (frame->is_inlined)
    printf(" (inlined)");
  if (frame->reason != LLPERF_KNOWN)
    printf(" (%s)", llperf_reason_text(frame->reason));
  printf("\n");
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fprintf(stderr, "Usage: symbolize FILE ADDRESS...\n");
    return 2;
  }
  const size_t count = (size_t)argc - 2;
  uint64_t addresses[count];
  for (size_t i = 0; i < count; ++i) {
    char *end;
    addresses[i] = strtoull(argv[i + 2], &end, 16);
    if (*end != '\0' || end == argv[i + 2]) {
      fprintf(stderr, "symbolize: '%s' is not hexadecimal\n", argv[i + 2]);
      return 2;
    }
  }

  const llperf_options options = {
      .size = sizeof options, .on_warning = warn, .context = stderr};
  llperf_symbolizer *symbolizer;
  llperf_stacks *answers;
  check(llperf_symbolizer_open(argv[1], NULL, &options, &symbolizer));
  check(llperf_symbolize(symbolizer, addresses, count, &answers));
  llperf_symbolizer_close(symbolizer);

  for (size_t i = 0; i < count; ++i) {
    const llperf_stack *answer = llperf_stacks_at(answers, i);
    for (size_t level = 0; level < answer->frame_count; ++level)
      print_frame(llperf_stack_frame(answer, level));
  }
  llperf_stacks_free(answers);
  return 0;
}
