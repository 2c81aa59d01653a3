// Demangling, and names as text in each kind of output.
#include "Testing.h"

#include "Support/Demangle.h"
#include "Support/Spellings.h"
#include "Support/Text.h"

#include <random>

using namespace llperf;

namespace {
struct Spelled {
  const char *Mangled, *Short, *Full;
};
} // namespace

static void checkSpellings(std::initializer_list<Spelled> Cases) {
  for (const Spelled &Each : Cases) {
    CHECK(demangle(Each.Mangled, NameStyle::Mangled) == Each.Mangled);
    CHECK(demangle(Each.Mangled, NameStyle::Short) == Each.Short);
    CHECK(demangle(Each.Mangled, NameStyle::Full) == Each.Full);
  }
}

// The expected names are those of `c++filt -i`, with and without -p.
TEST_CASE("Demangle: C++ names are spelled as in perf") {
  checkSpellings({
      {"_ZNK1A1fEi", "A::f", "A::f(int) const"},
      {"_Z1fI1AI1BIiEEEvT_", "f<A<B<int> > >",
       "void f<A<B<int> > >(A<B<int> >)"},
      {"_ZZ4mainENKUliE0_clEi", "main::{lambda(int)#2}::operator()",
       "main::{lambda(int)#2}::operator()(int) const"},
      {"_ZN1AUt_1fEv", "A::{unnamed type#1}::f", "A::{unnamed type#1}::f()"},
      {"_ZN1ArsEi", "A::operator>>", "A::operator>>(int)"},
      {"_ZlsIiEvT_1A", "operator<< <int>", "void operator<< <int>(int, A)"},
      {"_ZltIiEvT_1A", "operator< <int>", "void operator< <int>(int, A)"},
      {"_ZTV1A", "vtable for A", "vtable for A"},
      {"_Z1fIiEN1AIXsr1BIT_E1vEE1tES2_", "f<int>",
       "A<B<int>::v>::t f<int>(int)"},
      {"_Z1fi@plt", "f@plt", "f(int)@plt"},
      {"_Z1fi@@LIB_1.2", "f@@LIB_1.2", "f(int)@@LIB_1.2"},
      {"_Z1fi.isra.0.cold", "f", "f(int) [clone .isra.0] [clone .cold]"},
  });
}

TEST_CASE("Demangle: LLVM's spelling is kept for its callers") {
  CHECK(demangle("_ZZ4mainENKUl1AI1BIiEEE_clEv.cold", NameStyle::Full,
                 Spelling::Llvm) ==
        "main::'lambda'(A<B<int>>)::operator()() const (.cold)");
}

TEST_CASE("Demangle: both of Rust's schemes") {
  checkSpellings({
      {"_ZN4core3ptr13drop_in_place17h0123456789abcdefE",
       "core::ptr::drop_in_place",
       "core::ptr::drop_in_place::h0123456789abcdef"},
      {"_ZN30_$LT$a..B$u20$as$u20$c..D$GT$x3fmt17h0123456789abcdefE.llvm.12",
       "<a::B as c::D>x::fmt",
       "<a::B as c::D>x::fmt::h0123456789abcdef [clone .llvm.12]"},
      {"_RNvCs1234_7mycrate3foo", "mycrate::foo", "mycrate::foo"},
      {"_RNvCs1234_7mycrate3foo.llvm.12", "mycrate::foo",
       "mycrate::foo [clone .llvm.12]"},
  });
}

TEST_CASE("Demangle: other names stay as written") {
  std::string Deep = "_Z1f" + std::string(1000000, 'P') + "i";
  for (const char *Name : {"", "main", "f.cold", "puts@plt", "_Z", "_ZN3", "_R",
                           "_Run", "main.(*T).Run.func1", "i", Deep.c_str()})
    checkSpellings({{Name, Name, Name}});
}

TEST_CASE("Text: escaping agrees with a byte-by-byte model") {
  struct Piece {
    const char *Raw, *Terminal, *Json;
  };
  // Compilers warn of it in a literal.
  const std::string RightToLeftOverride = {'\xe2', '\x80', '\xae'};
  const Piece Pieces[] = {
      {"a", "a", "a"},
      {"std::vector<int>", "std::vector<int>", "std::vector<int>"},
      {"\"", "\"", "\\\""},
      {"\\", "\\", "\\\\"},
      {"\n", "\\x0a", "\\n"},
      {"\x1b", "\\x1b", "\\u001b"},
      {"\x7f", "\\x7f", "\\u007f"},
      {"\xc2\x9b", "\\xc2\\x9b", "\\u009b"},
      {"\xc3\xa9", "\xc3\xa9", "\xc3\xa9"},
      {"\xe2\x80\x8f", "\\xe2\\x80\\x8f", "\\u200f"},
      {RightToLeftOverride.c_str(), "\\xe2\\x80\\xae", "\\u202e"},
      {"\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\\u2028"},
      {"\xe2\x80\xa6", "\xe2\x80\xa6", "\xe2\x80\xa6"},
      {"\xff", "\\xff", "\xef\xbf\xbd"},
      {"\xe2", "\\xe2", "\xef\xbf\xbd"}};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 2000; ++Round) {
    std::string Raw, Terminal, Json;
    for (size_t Left = Random() % 12; Left > 0; --Left) {
      const Piece &Next =
          Pieces[Random() % (Random() % 4 ? 2 : std::size(Pieces))];
      Raw += Next.Raw;
      Terminal += Next.Terminal;
      Json += Next.Json;
    }
    REQUIRE(terminalSafe(Raw) == Terminal);
    REQUIRE(jsonString(Raw) == '"' + Json + '"');
  }
}

TEST_CASE("Text: a CSV cell stays one cell, and is no formula") {
  CHECK(csvCell("main") == "main");
  CHECK(csvCell("f<a, \"b\">") == "\"f<a, \"\"b\"\">\"");
  CHECK(csvCell("=1+2") == "'=1+2");
  CHECK(csvCell(" @x") == "' @x");
  CHECK(csvCell("x;y;") == "\"x;y;\"");
  CHECK(csvCell("x;=1; \"-2") == "\"x;'=1;' \"\"-2\"");
  CHECK(csvCell("\uff1d"
                "1") == "'\uff1d"
                        "1");
  CHECK(csvCell("\r+1") == "\\x0d+1");
  CHECK(csvCell("\t=1\n") == "\\x09=1\\x0a");
}

TEST_CASE("Text: lines as users save them") {
  CHECK(contentLines("\xef\xbb\xbfone\r\n\r\n \t\n  two words \nlast") ==
        std::vector<std::string_view>{"one", "two words", "last"});
}

TEST_CASE("Edit distances are those of the whole table, up to the limit") {
  std::mt19937 Chance(1);
  const auto Word = [&] {
    std::string Text(Chance() % 9, ' ');
    for (char &Letter : Text)
      Letter = "abc"[Chance() % 3];
    return Text;
  };
  for (int Round = 0; Round < 5000; ++Round) {
    const std::string A = Word(), B = Word();
    const unsigned Most = Chance() % 8;
    REQUIRE(editDistance(A, B, Most) ==
            std::min(llvm::StringRef(A).edit_distance(B), Most + 1));
  }
}
