// perf's configuration (perf-config(1)) is in the style of git's:
//
//   [buildid]
//       dir = "/var/cache/perf ids"   ; a comment
//
// The system's file is read, and then the user's, and the last value counts.
#include "Common/PerfConfig.h"

#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <sys/stat.h>
#include <unistd.h>

namespace llperf {

using llvm::StringRef;

static bool isSwitchedOn(const char *Variable) {
  const std::string Value = StringRef(std::getenv(Variable)).lower();
  return !llvm::is_contained({"", "0", "false", "no", "off"}, StringRef(Value));
}

static std::vector<std::string> configFiles() {
  if (const char *Only = std::getenv("PERF_CONFIG"))
    return {Only};
  std::vector<std::string> Files;
  if (!isSwitchedOn("PERF_CONFIG_NOSYSTEM"))
    Files.emplace_back("/etc/perfconfig");
  const char *Home = std::getenv("HOME");
  const std::string Own = StringRef(Home).str() + "/.perfconfig";
  // Under sudo, perf passes over the file of the user who called it.
  if (struct stat Status{};
      Home && !isSwitchedOn("PERF_CONFIG_NOGLOBAL") &&
      ::stat(Own.c_str(), &Status) == 0 &&
      (Status.st_uid == 0 || Status.st_uid == ::geteuid()))
    Files.push_back(Own);
  return Files;
}

/// Takes the rest of a line from Text, with the lines that a backslash joins to
/// it.
static std::string takeValue(StringRef &Text) {
  std::string Value;
  bool InQuotes = false, HasSpace = false;
  for (; !Text.empty() && Text[0] != '\n'; Text = Text.substr(1)) {
    char Letter = Text[0];
    if (!InQuotes && (Letter == '#' || Letter == ';'))
      break;
    if (!InQuotes && llvm::isSpace(Letter)) {
      HasSpace = !Value.empty();
      continue;
    }
    if (std::exchange(HasSpace, false))
      Value += ' ';
    if (Letter == '"') {
      InQuotes = !InQuotes;
    } else if (Letter == '\\' && Text.size() > 1) {
      Text = Text.substr(Text.starts_with("\\\r\n") ? 2 : 1);
      Letter = Text[0];
      if (Letter != '\n')
        Value += Letter == 't' ? '\t' : Letter == 'n' ? '\n' : Letter;
    } else {
      Value += Letter;
    }
  }
  return Value;
}

std::optional<std::string> perfConfigValue(std::string_view Name) {
  std::optional<std::string> Found;
  for (const std::string &Path : configFiles()) {
    const auto File = llvm::MemoryBuffer::getFile(Path);
    StringRef Text = withoutByteOrderMark(File ? (*File)->getBuffer() : "");
    std::string Section;
    while (!(Text = Text.ltrim()).empty()) {
      if (Text.consume_front("[")) {
        Section = Text.split(']').first.trim().lower();
        Text = Text.split(']').second;
        continue;
      }
      const StringRef Key = Text.take_while([](char Letter) {
        return llvm::isAlnum(Letter) || Letter == '-' || Letter == '_';
      });
      Text = Text.substr(Key.size()).ltrim(" \t");
      if (Text.consume_front("="))
        if (std::string Value = takeValue(Text);
            Section + "." + Key.lower() == Name)
          Found = std::move(Value);
      Text = Text.split('\n').second;
    }
  }
  return Found;
}

} // namespace llperf
