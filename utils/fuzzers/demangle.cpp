// A symbol's name, in every style.
#include "Fuzzer.h"

#include "Support/Demangle.h"

void llperf::fuzz(std::string_view Input) {
  for (NameStyle Style : {NameStyle::Short, NameStyle::Full})
    for (Spelling Manner : {Spelling::Gnu, Spelling::Llvm})
      demangle(Input, Style, Manner);
}
