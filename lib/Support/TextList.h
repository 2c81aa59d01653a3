// Lists with an entry on each line (kallsyms, JIT maps, a process's maps), in
// any form that copying and editing leaves them in.
#pragma once

#include "Support/Error.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace llperf {

/// Gets each line that is not blank, without the spaces around it. False if it
/// is no entry.
using EntryReader = llvm::function_ref<bool(std::string_view Line)>;

/// Form names an entry's fields for messages. The result tells of the lines
/// that were skipped, if any. It and any error are to follow "PATH: ". A list
/// that is past a limit, or has only lines to skip, is an error.
llvm::Expected<std::string> readList(std::string_view Text, const char *Form,
                                     EntryReader Add);
/// Path may be a pipe. Fails soon after Abandon is set.
llvm::Expected<std::string>
readListFile(const std::string &Path, const char *Form, EntryReader Add,
             const std::atomic<bool> &Abandon = false);

/// Removes a word, and the spaces after it, from the start of Line.
std::string_view takeWord(std::string_view &Line);

/// The whole of Word, with or without 0x.
inline bool parseHex(std::string_view Word, uint64_t &Value) {
  constexpr size_t MostDigits = 16;
  if (Word.starts_with("0x") || Word.starts_with("0X"))
    Word.remove_prefix(2);
  // Without a branch for each digit, which would double the time of parsing.
  unsigned Seen = 0;
  uint64_t Number = 0;
#pragma GCC unroll 16
  for (char C : Word) {
    unsigned Digit = llvm::hexDigitValue(C);
    Seen |= Digit;
    Number = (Number << 4) | Digit;
  }
  Value = Number;
  return Seen < 16 && !Word.empty() && Word.size() <= MostDigits;
}

/// As StringRef::trim, which builds a table of characters at each call.
inline std::string_view trimmed(std::string_view Text) {
  while (!Text.empty() && llvm::isSpace(Text.front()))
    Text.remove_prefix(1);
  while (!Text.empty() && llvm::isSpace(Text.back()))
    Text.remove_suffix(1);
  return Text;
}

} // namespace llperf
