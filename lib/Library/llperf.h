/* libllperf names addresses, and reads the stacks of what `perf record` wrote.
 * docs/library.md is its guide.
 *
 * Errors. A function that can fail returns NULL on success. Otherwise it
 * returns an error, which the caller frees, and sets its result to NULL.
 *
 * Threads. One thread at a time may use a symbolizer or a profile. Different
 * ones share nothing. Stacks and errors never change, so any thread may read
 * them, and they stay valid after their symbolizer or profile is closed.
 *
 * The host. The library never prints, exits, forks or handles signals, and it
 * starts threads only if it is asked to.
 *
 * Later versions may add members at the end of each structure, and reasons at
 * the end of their list. So a structure that you fill in begins with its size,
 * and one that the library fills in is reached only through a pointer. */
#ifndef LLPERF_H
#define LLPERF_H

/* NOLINTBEGIN: these are C's headers, and its customs for names. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct llperf_error llperf_error;
typedef struct llperf_symbolizer llperf_symbolizer;
typedef struct llperf_profile llperf_profile;
typedef struct llperf_stacks llperf_stacks;

/* Such as "0.1.0". */
const char *llperf_version(void);

const char *llperf_error_message(const llperf_error *error);
/* Like the other functions that free or close, it accepts NULL. */
void llperf_error_free(llperf_error *error);

/* Zero or NULL in a member means its default, and a NULL pointer to the whole
 * means all the defaults. Nothing is kept of it but the last two members. */
typedef struct llperf_options {
  /* sizeof(llperf_options) */
  size_t size;
  /* Folders of debug files, in place of /usr/lib/debug. Ends with NULL. */
  const char *const *debug_dirs;
  /* More binaries, debug files and folders of them, under any names. They are
   * matched by build id. Ends with NULL. */
  const char *const *binaries;
  /* The folder of indexes, in place of $XDG_CACHE_HOME/llperf. With "", no
   * index is used. */
  const char *index_dir;
  /* A root under which to look for files. */
  const char *symfs;
  /* How many threads a call may use. The default is the caller's alone. */
  uint32_t threads;
  /* Whether to ask the servers in DEBUGINFOD_URLS for missing files. */
  int use_debuginfod;
  /* Whether to give names as the linker has them. */
  int keep_mangled;
  /* Hears of what is wrong but stops nothing, such as a damaged debug file. It
   * runs on the caller's thread, just before the library's function returns. */
  void (*on_warning)(const char *message, void *context);
  void *context;
} llperf_options;

/* Why a frame lacks its function or its line. */
typedef enum llperf_reason {
  LLPERF_KNOWN,
  /* It has a function, but the debug information has no line for it. */
  LLPERF_NO_LINE,
  LLPERF_NO_MAPPING,
  LLPERF_FILE_NOT_FOUND,
  LLPERF_FILE_REPLACED,
  LLPERF_FILE_UNREADABLE,
  LLPERF_STRIPPED,
  LLPERF_OUTSIDE_SEGMENTS,
  LLPERF_BETWEEN_SYMBOLS,
  LLPERF_KERNEL_ADDRESSES_HIDDEN,
  LLPERF_NO_JIT_SYMBOL,
  /* It stands for callers that were not recorded. */
  LLPERF_STACK_CUT
} llperf_reason;

/* The reason in a few words. */
const char *llperf_reason_text(llperf_reason reason);

/* What is unknown is NULL or zero. Strings are a binary's own bytes, which need
 * not be UTF-8, or safe to print. */
typedef struct llperf_frame {
  /* Or a variable's name. */
  const char *function;
  const char *file;
  uint32_t line;
  uint32_t column;
  /* The path of the binary, or a name such as "[kernel.kallsyms]". For one
   * that was opened by its id alone, the file that was found. */
  const char *object;
  /* In that binary, as nm shows addresses. */
  uint64_t address;
  /* Of the symbol that holds the address. */
  uint64_t symbol_address;
  uint64_t symbol_size;
  /* Whether it was inlined into the next frame. */
  int is_inlined;
  llperf_reason reason;
} llperf_frame;

/* The frames of one address or symbol, or of samples with equal callers. */
typedef struct llperf_stack {
  size_t frame_count;
  /* The rest is only for samples. Their weight is the sum of their periods,
   * which for a clock are nanoseconds. */
  uint64_t samples;
  uint64_t weight;
  const char *comm;
  int32_t pid;
  int32_t tid;
} llperf_stack;

size_t llperf_stacks_count(const llperf_stacks *stacks);
/* NULL past the end. All that it leads to is valid until stacks is freed. */
const llperf_stack *llperf_stacks_at(const llperf_stacks *stacks, size_t index);
/* The innermost frame has index zero. NULL past the end. */
const llperf_frame *llperf_stack_frame(const llperf_stack *stack, size_t index);
void llperf_stacks_free(llperf_stacks *stacks);

/* Opens a binary by its path, by its build id in hexadecimal, or by both. With
 * both, the file is used only if it has that id, and else the id is searched
 * for. Its addresses are those that nm shows. */
llperf_error *llperf_symbolizer_open(const char *path, const char *build_id,
                                     const llperf_options *options,
                                     llperf_symbolizer **result);
/* Opens a running process. Its addresses are those that it runs at. */
llperf_error *llperf_symbolizer_open_process(int32_t pid,
                                             const llperf_options *options,
                                             llperf_symbolizer **result);
void llperf_symbolizer_close(llperf_symbolizer *symbolizer);

/* Gives one stack for each address, in order, each with at least one frame. One
 * call with many addresses is much faster than many calls. To name the call
 * that a return address follows, subtract one from it. */
llperf_error *llperf_symbolize(llperf_symbolizer *symbolizer,
                               const uint64_t *addresses, size_t count,
                               llperf_stacks **result);
/* Gives a stack of one frame for each function or variable with that name, at
 * its declaration. The name is mangled, plain or a glob. It is an error for a
 * process. */
llperf_error *llperf_lookup(llperf_symbolizer *symbolizer, const char *name,
                            llperf_stacks **result);

/* Reads, merges and names recordings and saved profiles. */
llperf_error *llperf_profile_open(const char *const *paths, size_t count,
                                  const llperf_options *options,
                                  llperf_profile **result);
void llperf_profile_close(llperf_profile *profile);

/* The name of each event that has samples. NULL past the end. It is valid until
 * the profile is closed. */
const char *llperf_profile_event(const llperf_profile *profile, size_t index);

/* Zero, NULL or "" in a member selects everything. */
typedef struct llperf_filter {
  /* sizeof(llperf_filter) */
  size_t size;
  /* The default is the first one. */
  const char *event;
  const char *comm;
  int32_t pid;
  int32_t tid;
  /* The name or path of the binary that was sampled. */
  const char *object;
  /* POSIX extended regular expressions for the names of functions. A stack must
   * have a frame that matches focus, and none that matches ignore. Frames that
   * match hide_frames are left out. */
  const char *focus;
  const char *ignore;
  const char *hide_frames;
} llperf_filter;

/* Gives each distinct stack of each thread, in no particular order. It may be
 * called again with other filters, or with NULL for none. */
llperf_error *llperf_profile_stacks(llperf_profile *profile,
                                    const llperf_filter *filter,
                                    llperf_stacks **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
