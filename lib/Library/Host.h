// What every function of the C interface does for its host: it takes options,
// and hands back errors and warnings in place of exceptions and printing.
#pragma once

#include "Library/llperf.h"
#include "Object/SearchOptions.h"
#include "Support/Diagnostics.h"
#include "Support/Error.h"
#include "Support/Runtime.h"
#include "Support/Timings.h"

#include <cstring>

namespace llperf::library {

/// Copies a structure that begins with its size, from a host that may have been
/// built with an older or a newer header.
llvm::Error copySized(const void *From, void *Into, size_t OurSize);

template <typename T> llvm::Expected<T> sized(const T *Given) {
  T Copy{};
  if (llvm::Error Failure = copySized(Given, &Copy, sizeof(T)))
    return Failure;
  return Copy;
}

inline std::string textOf(const char *Given) { return Given ? Given : ""; }

/// What a symbolizer or a profile has from its options.
class Host {
public:
  explicit Host(const llperf_options &Given);

  /// Fails if the options name something unusable.
  llvm::Error check() const;
  void warn(const std::string &Message);
  /// Tells the host of the warnings since the last call.
  void deliverWarnings();

  SearchOptions Search;
  bool Demangles;
  Diagnostics Diags{[this](const Diagnostic &Next) { warn(Next.Text); }};
  Timings Timers;
  ThreadPool Pool;
  Runtime Run;

private:
  void (*OnWarning)(const char *, void *);
  void *Context;
  std::mutex Lock;
  std::vector<std::string> Pending;
};

/// Runs Work, and turns its error or any exception into one for the host.
llperf_error *guarded(llvm::function_ref<llvm::Error()> Work) noexcept;

/// The same for a function that makes something.
template <typename T, typename Maker>
llperf_error *making(T **Result, Maker Make) noexcept {
  return guarded([&]() -> llvm::Error {
    if (!Result)
      return makeError("the place for the result is NULL");
    *Result = nullptr;
    llvm::Expected<std::unique_ptr<T>> Made = Make();
    if (Made)
      *Result = Made->release();
    return Made.takeError();
  });
}

} // namespace llperf::library
