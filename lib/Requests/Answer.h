// An answer that is ready to print, and the printers.
#pragma once

#include "Dwarf/Frame.h"
#include "Requests/Request.h"

#include <optional>
#include <span>
#include <string>

namespace llperf::requests {

enum class OutputStyle : uint8_t { Llvm, Gnu, Json, Tsv };
enum class FunctionNames : uint8_t { None, Short, Linkage };
enum class PathStyle : uint8_t { Absolute, Relative, BaseName };

struct Format {
  Dialect Rules = Dialect::Native;
  OutputStyle Style = OutputStyle::Llvm;
  FunctionNames Functions = FunctionNames::Linkage;
  PathStyle Paths = PathStyle::Absolute;
  bool Demangle = true;
  bool Inlines = true;
  bool Addresses = false;
  bool Pretty = false;
  bool Verbose = false;
  bool SkipLineZero = false;
  unsigned ContextLines = 0;
  /// Of the target, in bytes. addr2line pads addresses to it.
  uint8_t AddressSize = 8;
};

/// Empty text and zeros stand for what is unknown.
struct ShownFrame {
  /// Or a variable's name.
  std::string_view Function;
  std::string_view File;
  std::string_view StartFile;
  std::optional<uint64_t> Start;
  uint32_t Line = 0;
  uint32_t Column = 0;
  uint32_t Discriminator = 0;
  uint32_t StartLine = 0;
  /// Whether the position is that of earlier code, since its own line is zero.
  bool IsApproximate = false;
  /// Numbered lines of source around Line, ready to print.
  std::string_view Source;
};

struct Answer {
  const Request &Asked;
  /// As it was asked for, or as worked out from a symbol.
  std::optional<uint64_t> Address;
  std::string_view Module;
  /// Why the module cannot be used.
  std::string_view Error;
  /// Innermost first, and never empty. For data, one that names the variable.
  std::span<const ShownFrame> Frames;
  /// The variable's.
  uint64_t Size = 0;
  std::span<const dwarf::Local> Locals;
};

/// Where a JSON answer stands: requests in arguments are answered in one array.
enum class Position : uint8_t { Alone, FirstInArray, LaterInArray };

void appendText(std::string &Out, const Answer &Given, const Format &How);
void appendJson(std::string &Out, const Answer &Given, const Format &How,
                Position Where);

/// `FILE:LINE`
void appendFileAndLine(std::string &Out, const ShownFrame &Frame);
/// Terminal-safe, but for its tabs.
void appendKeepingTabs(std::string &Out, std::string_view Text);

} // namespace llperf::requests
