// A tool's options as data, and the forms that --help prints them in.
#pragma once

#include <string>
#include <vector>

namespace llperf {

struct OptionHelp {
  /// Such as `-s, --sort KEYS`.
  std::string Label;
  std::string Help;
  /// With their dashes.
  std::vector<std::string> Names;
  /// Empty for a flag.
  std::string ValueName;
  /// Whether the next word is the value.
  bool TakesNextWord = false;
  /// The choices, for a value that is one of a few words.
  std::vector<std::string> Words;
};

struct HelpPage {
  struct Group {
    std::string Title;
    std::vector<OptionHelp> Options;
  };
  struct Example {
    std::string Command, Purpose;
  };

  std::string Program, Summary, Usage;
  std::vector<Group> Groups;
  std::vector<Example> Examples;
};

std::string helpText(const HelpPage &Page);
/// In roff, for man.
std::string manualPage(const HelpPage &Page);
std::string bashCompletion(const HelpPage &Page);

} // namespace llperf
