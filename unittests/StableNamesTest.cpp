#include "Testing.h"

#include "Diff/StableNames.h"

using namespace llperf;

namespace {

std::string native(std::string_view Name) {
  return stableFunction(Name, /*IsJit=*/false).Exact;
}

std::string jit(std::string_view Name) {
  return stableFunction(Name, /*IsJit=*/true).Exact;
}

} // namespace

TEST_CASE("Diff: a function's copies have one name") {
  for (const char *Ending :
       {".cold", ".cold.2", ".isra.0", ".constprop.3.isra.0.cold", ".part.1",
        ".lto_priv.0", ".llvm.12345678901234567890", ".__uniq.123.llvm.4",
        ".specialized.1", ".localalias", ".2417", "@@GLIBC_2.34"}) {
    INFO(Ending);
    CHECK(native(std::string("work") + Ending) == "work");
    CHECK(native(std::string("_ZN1a1fEi") + Ending) == "a::f(int)");
  }
  CHECK(native("_ZN3app4work17h0123456789abcdefE.llvm.7") == "app::work");
  CHECK(native("_RNvCs1234_3app4work") == native("_RNvCs9876_3app4work"));
}

TEST_CASE("Diff: other names with dots stay whole") {
  for (const char *Name : {"main.init.0", "main.f.func1.2", "runtime.clone",
                           "main._omp_fn.1", "memcpy@plt", ".cold", ".1", ""})
    CHECK(native(Name) == Name);
}

TEST_CASE("Diff: generated code has one name in every tier") {
  for (const char *Tier : {"JS:~", "JS:^", "JS:+", "JS:*", "LazyCompile:*"})
    CHECK(jit(std::string(Tier) + "f /a.js:1:2") == "JS:f /a.js:1:2");
  CHECK(jit("void [a] A::F(int32)[OptimizedTier1]") == "void [a] A::F(int32)");
  CHECK(jit("void [a] A::F(int32)[QuickJitted]") == "void [a] A::F(int32)");
  CHECK(jit("void A$$Lambda$12/0x00007f0c01000a08.run()") ==
        jit("void A$$Lambda/0x00007e0001000c00.run()"));
  CHECK(jit("int[] A.f(int[])") == "int[] A.f(int[])");
}

TEST_CASE("Diff: a library's stem has no version") {
  for (const char *Name : {"libfoo.so", "libfoo.so.1.2", "libfoo-2.31.so",
                           "libfoo3.11.so.1.0", "libfoo-0123456789abcdef.so"})
    CHECK(std::string(libraryStem(Name)) == "libfoo");
  CHECK(libraryStem("app.solver").empty());
}

TEST_CASE("Diff: events differ by what they count") {
  CHECK(stableEvent("cycles:P") == stableEvent("cpu-cycles"));
  CHECK(stableEvent("cpu_core/cycles/ppp") == stableEvent("cpu_core/cycles/"));
  CHECK(stableEvent("cpu-clock:pppuH") == stableEvent("cpu-clock:u"));
  CHECK(stableEvent("cycles:u") != stableEvent("cycles"));
  CHECK(stableEvent("sched:sched_switch") != stableEvent("sched:sched_waking"));
}
