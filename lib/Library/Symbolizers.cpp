// The C interface to what perf-symbolize does. Each call is one batch, and so
// notices files that have changed since the last.
#include "Library/Host.h"
#include "Library/Stacks.h"
#include "Requests/FrameNamer.h"
#include "Requests/SymbolLookup.h"
#include "Requests/Targets.h"

using namespace llperf;
using namespace llperf::library;
using namespace llperf::requests;

struct llperf_symbolizer {
  llperf_symbolizer(const TargetOptions &Wanted, const llperf_options &Given)
      : Own(Given), How{.Demangle = Own.Demangles},
        Modules(Wanted, Own.Search,
                [this](const std::string &Message) { Own.warn(Message); }) {}

  Host Own;
  Format How;
  Targets Modules;
};

namespace {

using Stacks = llvm::Expected<std::unique_ptr<llperf_stacks>>;

/// Ends a batch however its call does.
struct Batch {
  llperf_symbolizer &Of;

  ~Batch() {
    llperf_error_free(guarded([&] {
      Of.Modules.endBatch();
      Of.Own.deliverWarnings();
      return llvm::Error::success();
    }));
  }
};

llvm::Expected<std::unique_ptr<llperf_symbolizer>>
openSymbolizer(const TargetOptions &Wanted, const llperf_options *Options) {
  llvm::Expected<llperf_options> Given = sized(Options);
  if (!Given)
    return Given.takeError();
  auto Opened = std::make_unique<llperf_symbolizer>(Wanted, *Given);
  if (llvm::Error Failure = Opened->Own.check())
    return Failure;
  if (llvm::Error Failure = Opened->Modules.checkGiven())
    return Failure;
  Opened->Modules.endBatch();
  Opened->Own.deliverWarnings();
  return Opened;
}

/// Why an address got no function.
llperf_reason whyUnnamed(const Targets::Place &At) {
  if (At.IsInJitMemory)
    return LLPERF_NO_JIT_SYMBOL;
  Module *In = At.In->Opened.get();
  if (!In)
    return At.In->Error.empty() ? LLPERF_NO_MAPPING : LLPERF_FILE_UNREADABLE;
  if (!At.Address)
    return LLPERF_OUTSIDE_SEGMENTS;
  if (In->isListed())
    return LLPERF_BETWEEN_SYMBOLS;
  if (llvm::none_of(In->files().primary()->sections(), [&](const auto &Each) {
        return Each.isInMemory() && Each.range().contains(*At.Address);
      }))
    return LLPERF_OUTSIDE_SEGMENTS;
  return In->provenance().IsStripped ? LLPERF_STRIPPED : LLPERF_BETWEEN_SYMBOLS;
}

llperf_frame frameOf(const ShownFrame &Shown, const Targets::Place &At,
                     const SymbolEntry *Symbol, llperf_stacks &Out) {
  Module *In = At.In->Opened.get();
  const bool HasOnlyId = In && In->files().wanted().Path.empty();
  return {.function = Out.keep(Shown.Function),
          .file = Out.keep(Shown.File),
          .line = Shown.Line,
          .column = Shown.Column,
          .object =
              Out.keep(HasOnlyId ? In->files().primary()->path() : At.In->Name),
          .address = At.Address.value_or(LinkAddress()).Value,
          .symbol_address = Symbol ? Symbol->Start.Value : 0,
          .symbol_size = Symbol ? Symbol->Size : 0,
          .reason = Shown.Function.empty() ? whyUnnamed(At)
                    : Shown.Line == 0      ? LLPERF_NO_LINE
                                           : LLPERF_KNOWN};
}

Stacks symbolize(llperf_symbolizer &Self, std::span<const uint64_t> Addresses) {
  const Batch Ending{Self};
  AddressBatch Asked;
  std::vector<Targets::Place> Places;
  Places.reserve(Addresses.size());
  for (const uint64_t Address : Addresses) {
    const Targets::Place &At = Places.emplace_back(
        Self.Modules.locate({}, Address, /*IsFileOffset=*/false));
    if (At.Address)
      Asked.add(*At.In->Opened, *At.Address);
    else if (!At.In->Error.empty() && !Self.Modules.options().namesProcess())
      return makeError(At.In->Error);
    else if (!At.In->Error.empty())
      Self.Own.warn(At.In->Error);
  }
  resolveFor(Self.How, Asked, Self.Own.Run.Threads);

  auto Out = std::make_unique<llperf_stacks>();
  NameCache Names(Self.How.Rules, Asked.size());
  FrameNamer Namer(Self.How, Names);
  std::vector<ShownFrame> Frames;
  AddressBatch::Index Next = 0;
  for (const Targets::Place &At : Places) {
    const Resolved Found = At.Address ? Asked[Next++] : Resolved();
    Frames.clear();
    Namer.addFrames(Frames, Found);
    for (const ShownFrame &Shown : Frames) {
      llperf_frame Added = frameOf(Shown, At, Found.Symbol, *Out);
      Added.is_inlined = &Shown != &Frames.back();
      Out->Paths.push_back(Out->addFrame(Added));
    }
    Out->endStack({});
  }
  return Out;
}

Stacks lookUp(llperf_symbolizer &Self, std::string_view Name) {
  if (Self.Modules.options().namesProcess())
    return makeError("names can be looked up in a binary, not in a process");
  const Batch Ending{Self};
  const Target &In = Self.Modules.given();
  if (!In.Opened)
    return makeError(In.Error);
  auto Out = std::make_unique<llperf_stacks>();
  forEachMatch(*In.Opened, Name, Self.How, Self.Own.Run.Threads,
               [&](const SymbolMatch &Found) {
                 Out->Paths.push_back(Out->addFrame(frameOf(
                     Found.Place, {&In, Found.Address}, &Found.Symbol, *Out)));
                 Out->endStack({});
               });
  return Out;
}

} // namespace

llperf_error *llperf_symbolizer_open(const char *path, const char *build_id,
                                     const llperf_options *options,
                                     llperf_symbolizer **result) {
  return making(result, [&]() -> decltype(openSymbolizer({}, options)) {
    const std::string Hex = textOf(build_id);
    const TargetOptions Wanted{textOf(path),
                               BuildId::fromHex(Hex).value_or(BuildId())};
    if (Wanted.Id.empty() && !Hex.empty())
      return makeError("the build id '" + Hex +
                       "' is not pairs of hexadecimal digits");
    if (!Wanted.namesFile())
      return makeError("neither a path nor a build id was given");
    return openSymbolizer(Wanted, options);
  });
}

llperf_error *llperf_symbolizer_open_process(int32_t pid,
                                             const llperf_options *options,
                                             llperf_symbolizer **result) {
  return making(result, [&]() -> decltype(openSymbolizer({}, options)) {
    if (pid <= 0)
      return makeError(llvm::Twine(pid) + " is not a process id");
    return openSymbolizer({.Pid = pid}, options);
  });
}

void llperf_symbolizer_close(llperf_symbolizer *symbolizer) {
  delete symbolizer;
}

llperf_error *llperf_symbolize(llperf_symbolizer *symbolizer,
                               const uint64_t *addresses, size_t count,
                               llperf_stacks **result) {
  return making(result, [&]() -> Stacks {
    constexpr size_t MostAddresses = size_t{1} << 24;
    if (!symbolizer || (!addresses && count != 0))
      return makeError("the symbolizer or the addresses are NULL");
    if (count > MostAddresses)
      return makeError("a call takes at most " + llvm::Twine(MostAddresses) +
                       " addresses");
    return symbolize(*symbolizer, {addresses, count});
  });
}

llperf_error *llperf_lookup(llperf_symbolizer *symbolizer, const char *name,
                            llperf_stacks **result) {
  return making(result, [&]() -> Stacks {
    if (!symbolizer || !name)
      return makeError("the symbolizer or the name is NULL");
    return lookUp(*symbolizer, name);
  });
}
