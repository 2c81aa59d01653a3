// Requests, names to look up, or a log, against the files that requests.seeds
// makes. The first two bytes choose the options.
#include "Fuzzer.h"

#include "Requests/LogFilter.h"
#include "Requests/Responder.h"
#include "Requests/SymbolLookup.h"
#include "Support/Diagnostics.h"
#include "Support/Text.h"
#include "Support/TextList.h"
#include "Support/Timings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <array>

using namespace llperf;
using namespace llperf::requests;
using llvm::StringRef;

static void ignore(const std::string &) {}

static std::string madeFile(const char *Name) {
  std::string Program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return llvm::sys::path::parent_path(Program).str() + "/../runs/requests/" +
         Name;
}

/// Kept between inputs, as between a long-running process's batches.
static Targets &targetsFor(unsigned Choice) {
  static const SearchOptions Search{.Kallsyms = madeFile("kallsyms")};
  static std::array<Targets, 5> All{
      {{{}, Search, ignore},
       {{.Object = madeFile("app")}, Search, ignore},
       {{.Object = madeFile("app"),
         .FileOffsets = true,
         .ReturnAddresses = true},
        Search,
        ignore},
       {{.Kernel = true}, Search, ignore},
       {{.MapsPath = madeFile("maps")}, Search, ignore}}};
  Targets &Chosen = All[Choice % All.size()];
  llvm::cantFail(Chosen.checkGiven());
  return Chosen;
}

/// Inputs must not wander over the machine's files.
static bool mayNameOtherFolder(StringRef Text) {
  for (size_t At = 0; (At = Text.find('/', At)) != StringRef::npos; ++At)
    if (!Text.take_front(At).ends_with(".") &&
        !Text.drop_front(At).starts_with("/0x"))
      return true;
  return Text.contains("..");
}

static size_t countRequests(std::string_view Text, Dialect Rules) {
  size_t Count = 0;
  while (!Text.empty())
    Count += !trimmed(withoutByteOrderMark(takeLine(Text))).empty() ||
             Rules != Dialect::Native;
  return Count;
}

static void requireSafeText(StringRef Output) {
  require(llvm::json::isUTF8(Output) && llvm::all_of(Output, [](uint8_t Byte) {
            return Byte == '\n' || Byte == '\t' || (Byte >= ' ' && Byte != 127);
          }));
}

static void answer(std::string_view Text, Targets &Modules, const Format &How,
                   bool Hex) {
  Diagnostics Diags([](const Diagnostic &Warning) { ignore(Warning.Text); });
  Timings Timers;
  const Runtime Run{Diags, Timers};
  std::string Output;
  llvm::raw_string_ostream Out(Output);
  Responder(Modules, How, Hex, Run, ignore).answerLines(Text, Out);
  requireSafeText(Output);
  bool IsJsonLines = How.Style == OutputStyle::Json && !How.Pretty;
  if (IsJsonLines || How.Style == OutputStyle::Tsv)
    require(StringRef(Output).count('\n') == countRequests(Text, How.Rules));
  for (std::string_view Rest = Output; IsJsonLines && !Rest.empty();)
    require(llvm::expectedToOptional(llvm::json::parse(takeLine(Rest)))
                .has_value());
}

static void filter(StringRef Log, Targets &Modules, const Format &How) {
  std::string Output;
  llvm::raw_string_ostream Out(Output);
  filterLog(Log, Modules, How, {}, ignore, Out);
  require(StringRef(Output).count('\n') == Log.count('\n'));
  for (char Byte : Output)
    Log.consume_front({&Byte, 1});
  require(Log.empty());
}

void llperf::fuzz(std::string_view Input) {
  if (Input.size() < 2 || mayNameOtherFolder(Input.substr(2)))
    return;
  unsigned Choices =
      static_cast<uint8_t>(Input[0]) | static_cast<uint8_t>(Input[1]) << 8;
  auto Choose = [&](unsigned Count) {
    return std::exchange(Choices, Choices / Count) % Count;
  };
  Input.remove_prefix(2);
  unsigned Mode = Choose(5);
  Targets &Modules = targetsFor(Choose(5));
  Format How{.Rules = static_cast<Dialect>(Mode < 3 ? Mode : 0),
             .Style = static_cast<OutputStyle>(Choose(4)),
             .Functions = static_cast<FunctionNames>(Choose(3)),
             .Paths = static_cast<PathStyle>(Choose(3))};
  for (bool *Flag : {&How.Inlines, &How.Addresses, &How.Pretty, &How.Verbose})
    *Flag = Choose(2) != 0;
  How.ContextLines = 3 * Choose(2);

  if (Mode < 3)
    answer(Input, Modules, How, Choose(2) != 0);
  else if (Mode == 3)
    filter(Input, Modules, How);
  else if (Module *Given = Modules.given().Opened.get())
    requireSafeText(lookUpSymbols(*Given, Input, How, {}));
  Modules.endBatch();
}
