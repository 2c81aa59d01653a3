#include "Testing.h"

#include "Session/Session.h"
#include "Support/Diagnostics.h"
#include "Support/Fit.h"
#include "Support/Timings.h"
#include "View/Histogram.h"

#include <algorithm>
#include <map>
#include <random>
#include <set>

using namespace llperf;

namespace {

struct Host {
  Diagnostics Diags{[](const Diagnostic &) {}};
  Timings Timers;
  ThreadPool Pool;
  Runtime Run{Diags, Timers, {Pool, 2}};
};

ReportOptions sortedBy(std::string_view Keys) {
  return {.Sort = valueOf(parseFields(Keys))};
}

std::string firstCell(const Report &Result, const Row &Line) {
  return formatValue(Result.Values[0][Line.Values[0]], Result.Names,
                     Decoration::Bare);
}

using Periods = std::map<std::string, uint64_t>;

Periods totalsOf(const Report &Result) {
  Periods Totals;
  for (const Row &Line : Result.Histograms.at(0).Rows)
    Totals[firstCell(Result, Line)] = Line.Costs[0].Total.Period;
  return Totals;
}

/// Random stacks over functions named by one letter, each with two addresses.
struct RandomStacks {
  static constexpr size_t Functions = 5;

  explicit RandomStacks(unsigned Seed) {
    const EventId Cycles = Data.Events.add({.HasCallChains = true});
    const ThreadId Task = Data.Threads.add({});
    const ContextId Context = Data.Contexts.add({Cycles, Task});
    const ObjectId Object = Data.Objects.add({});
    for (size_t I = 0; I < Functions; ++I) {
      const SymbolId Function = Data.Symbols.add(
          {Object, std::string(1, static_cast<char>('a' + I))});
      Data.Locations.add({.Object = Object, .Function = Function});
      Data.Locations.add({.Object = Object, .Function = Function});
    }

    std::mt19937 Chance(Seed);
    for (int Sample = 0; Sample < 200; ++Sample) {
      std::vector<LocationId> Frames;
      std::string Letters;
      for (size_t Depth = 1 + Chance() % 6; Depth > 0; --Depth) {
        Frames.emplace(Frames.begin(), Chance() % Data.Locations.size());
        Letters += Data.Symbols[Data.Locations[Frames[0]].Function].Name;
      }
      const uint64_t Period = 1 + Chance() % 100;
      Data.Samples.push_back({Context, Frames[0], {}, {1, Period}});
      if (Frames.size() > 1)
        Data.Samples.back().Callers =
            Data.Stacks.add(std::span(Frames).subspan(1));
      Stacks[Letters] += Period;
      Total += Period;
    }
  }

  Report report(const ReportOptions &Options) const {
    Host Tool;
    const ReportPlan Plan = valueOf(planReport(Options, Data, Tool.Diags));
    return buildReport(Plan, View(Data, Plan.Options.Filters), Tool.Timers);
  }

  /// The weight of each beginning of the chains under one function's row.
  Periods prefixesUnder(char Function, GraphOrder Order) const {
    Periods Prefixes;
    for (const auto &[Stack, Period] : Stacks) {
      std::string Chain = Stack;
      if (Order == GraphOrder::Callee)
        std::reverse(Chain.begin(), Chain.end());
      if (Stack.back() != Function)
        Chain.erase(0, Chain.find(Function));
      for (size_t Length = 1; Length <= Chain.size(); ++Length)
        Prefixes[Chain.substr(0, Length)] += Period;
    }
    return Prefixes;
  }

  Profile Data;
  /// Outermost first.
  Periods Stacks;
  uint64_t Total = 0;
};

void listPrefixes(const Report &Result, const CallBranch &Branch,
                  std::string Prefix, Periods &Prefixes) {
  for (const uint32_t Label : Branch.Frames) {
    Prefix += Result.Labels[Label].Function.Name;
    Prefixes[Prefix] += Branch.Cost.Period;
  }
  for (const CallBranch &Next : Branch.Branches)
    listPrefixes(Result, Next, Prefix, Prefixes);
}

} // namespace

TEST_CASE("Two sessions in one process keep their own settings") {
  const TestRecording Recording("comm 100 one\n"
                                "comm 200 two\n"
                                "sample 100 0x10 cpu=0 period=5\n"
                                "sample 100 0x10 cpu=1 period=7\n"
                                "sample 200 0x10 cpu=1 period=11\n");
  Host ToolA, ToolB;
  ReportOptions ByComm = sortedBy("comm"), ByCpu = sortedBy("cpu");
  ByComm.Selection.Cpus = {1};
  ByCpu.Filters.Comms = {"one"};

  // Each step is taken for both before the next is taken for either.
  const auto A = valueOf(Session::open({Recording.path()}, {}, ToolA.Run));
  const auto B = valueOf(Session::open({Recording.path()}, {}, ToolB.Run));
  const auto PlanA = valueOf(planReport(ByComm, A->profile(), ToolA.Diags));
  const auto PlanB = valueOf(planReport(ByCpu, B->profile(), ToolB.Diags));
  REQUIRE(llvm::toString(A->load(PlanA.Wanted)).empty());
  REQUIRE(llvm::toString(B->load(PlanB.Wanted)).empty());
  const View KeptA(A->profile(), ByComm.Filters);
  const View KeptB(B->profile(), ByCpu.Filters);
  const Report ReportA = buildReport(PlanA, KeptA, ToolA.Timers);
  const Report ReportB = buildReport(PlanB, KeptB, ToolB.Timers);

  CHECK(totalsOf(ReportA) == Periods{{"one", 7}, {"two", 11}});
  CHECK(totalsOf(ReportB) == Periods{{"0", 5}, {"1", 7}});
}

TEST_CASE("Children totals count each stack once for each function in it") {
  const RandomStacks Input(GENERATE(range(0U, 10U)));
  Periods Expected;
  for (const auto &[Stack, Period] : Input.Stacks)
    for (const char Function : std::set(Stack.begin(), Stack.end()))
      Expected[std::string(1, Function)] += Period;
  CHECK(totalsOf(Input.report(sortedBy("sym"))) == Expected);
}

TEST_CASE("A call graph holds exactly the chains that reach its threshold") {
  const RandomStacks Input(GENERATE(range(0U, 10U)));
  const GraphOrder Order = GENERATE(GraphOrder::Caller, GraphOrder::Callee);
  const unsigned Threshold = GENERATE(0U, 2U);
  ReportOptions Options = sortedBy("sym");
  Options.Graph = {.Threshold = Threshold, .Order = Order};

  const Report Result = Input.report(Options);
  REQUIRE(Result.Histograms.at(0).Rows.size() == RandomStacks::Functions);
  for (const Row &Line : Result.Histograms[0].Rows) {
    Periods Expected = Input.prefixesUnder(firstCell(Result, Line)[0], Order);
    std::erase_if(Expected, [&](const auto &Entry) {
      return Entry.second * 100 < Threshold * Input.Total;
    });
    Periods Found;
    listPrefixes(Result, *Line.Calls, "", Found);
    CHECK(Found == Expected);
  }
}

TEST_CASE("Eliding drops the deepest template arguments first") {
  constexpr std::string_view Name = "Map<Pair<Character, long> >::operator<<";
  CHECK(elide(Name, Name.size()) == Name);
  CHECK(elide(Name, 30) == "Map<Pair<...> >::operator<<");
  CHECK(elide(Name, 20) == "Map<...>::operator<<");
  CHECK(elide(Name, 15) == "Map<...erator<<");
}

TEST_CASE("An elided name fits, whatever the width of its characters") {
  constexpr std::string_view Name = "größe<漢字漢字<é> >::漢字漢字::operator->";
  for (size_t Width = 0; Width <= displayWidth(Name); ++Width)
    CHECK(displayWidth(elide(Name, Width)) <= Width);
}
