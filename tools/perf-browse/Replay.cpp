#include "Replay.h"

#include "Support/Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace llperf {
namespace {

/// From a word such as `Size=80,24`.
std::optional<std::pair<size_t, size_t>> numbersAfter(llvm::StringRef Prefix,
                                                      llvm::StringRef Word) {
  constexpr size_t Largest = 10000;
  size_t First = 0, Second = 0;
  if (!Word.consume_front(Prefix) || Word.consumeInteger(10, First) ||
      !Word.consume_front(",") || Word.getAsInteger(10, Second) ||
      std::max(First, Second) > Largest)
    return std::nullopt;
  return {{First, Second}};
}

std::vector<Key> keysOf(llvm::StringRef Word) {
  if (const auto Place = numbersAfter("Click=", Word))
    return {{"Click", Place->second, Place->first}};
  if (Word == "Space")
    return {{" "}};
  if (llvm::is_contained(KeyNames, std::string_view(Word)))
    return {{Word.str()}};
  std::vector<Key> Keys;
  for (; !Word.empty(); Word = Word.drop_front(Keys.back().Name.size()))
    Keys.push_back(
        {Word.take_front(llvm::getNumBytesForUTF8(Word.front())).str()});
  return Keys;
}

void print(const Screen &Lines, llvm::raw_ostream &Out) {
  for (const ScreenLine &Line : Lines)
    Out << llvm::StringRef(Line.text()).rtrim(' ') << '\n';
}

} // namespace

void replay(const std::string &Script, Browser &Shown, Tool &Self) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> Slowest{};
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Script, Words);
  for (llvm::StringRef Word : Words) {
    if (const auto Size = numbersAfter("Size=", Word)) {
      Shown.resize({Size->first, Size->second});
    } else if (Word == "Screen") {
      print(Shown.draw(), Self.out());
    } else if (Word.consume_front("Time=")) {
      Self.out() << "slowest key of " << Word << ": "
                 << printed("%.6f s\n", std::exchange(Slowest, {}).count());
    } else {
      for (const Key &Pressed : keysOf(Word)) {
        const Clock::time_point Start = Clock::now();
        Shown.press(Pressed);
        if (Shown.hasQuit())
          return;
        Shown.draw();
        Slowest = std::max<decltype(Slowest)>(Slowest, Clock::now() - Start);
      }
    }
  }
  print(Shown.draw(), Self.out());
}

} // namespace llperf
