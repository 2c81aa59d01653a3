// Matching a name that a user typed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace llperf {

/// People type `f(int,char *)` for `f(int, char*)`.
std::string withoutSpaces(std::string Name);

/// The ways to name a symbol, each without spaces: mangled, and with or without
/// its parameters, its version and its clone ending.
std::vector<std::string> spellings(std::string_view Symbol);

/// Whether Part is part of a function's name as it is shown, or as its runtime
/// spells it, or is the whole symbol.
bool holdsPart(std::string_view Symbol, std::string_view Shown,
               std::string_view Part);

/// How many bytes must be added, dropped or replaced to make A into B, or Most
/// + 1 if it is more than Most.
unsigned editDistance(std::string_view A, std::string_view B, unsigned Most);

} // namespace llperf
