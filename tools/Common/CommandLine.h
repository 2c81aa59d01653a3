// Options in the style of perf and GNU tools. CLI11 is slow to compile, so
// only CommandLine.cpp sees it.
#pragma once

#include "Common/HelpPage.h"
#include "Support/Error.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace llperf {

/// Names are written "-s,--sort". Short flags can be joined, and a long one can
/// be cut to a unique prefix. Options take effect in the order given, so the
/// last one wins. An option with empty Help is left out of --help. A name that
/// is added twice keeps its first meaning.
///
/// The shell completes a value that is named FILE, DIR or PATH, the words of
/// oneOf, and KEYS, from each such option's Help that ends as in ", or comm dso
/// sym".
class CommandLine {
public:
  using Text = const std::string &;
  /// Its error is reported after the option's name.
  using Handler = std::function<llvm::Error(Text Value)>;

  /// Usage is what follows the program's name on the usage line.
  CommandLine(Text Program, Text Summary, Text Usage);
  ~CommandLine();

  /// The heading in --help of the options added from now on.
  void group(Text Title);
  void example(Text Command, Text Purpose);

  void flag(Text Names, bool &Target, Text Help);
  void flag(Text Names, std::function<void()> OnGiven, Text Help);
  /// Accepted, and changes nothing.
  void ignored(Text Names, Text Help);

  /// Also adds `--no-NAME` for each long name.
  void negatable(Text Names, bool &Target, Text Help);
  void negatable(Text Names, std::optional<bool> &Target, Text Help);
  void negatable(Text Names, std::function<void(bool)> OnGiven, Text Help);

  void option(Text Names, Text ValueName, Handler OnValue, Text Help);
  void option(Text Names, Text ValueName, std::string &Target, Text Help);
  /// Decimal, or hexadecimal after 0x.
  void option(Text Names, Text ValueName, uint64_t &Target, Text Help);
  void option(Text Names, Text ValueName, unsigned &Target, Text Help);
  /// A number from 0 to 100, with or without `%`.
  void percentage(Text Names, double &Target, Text Help);
  void percentage(Text Names, std::optional<double> &Target, Text Help);
  /// One value each time that it is given.
  void repeatable(Text Names, Text ValueName, std::vector<std::string> &Target,
                  Text Help);
  /// Every word up to the next option: `-i a.data b.data`.
  void multiValue(Text Names, Text ValueName, std::vector<std::string> &Target,
                  Text Help);
  /// Takes the next word unless that is an option, as perf's -g does. Without
  /// one, the value is empty.
  void optionalValue(Text Names, Text ValueName, Handler OnValue, Text Help);
  /// Takes a value only after `=`, as --help does. Without one, it is Default.
  void attachedValue(Text Names, Text ValueName, Text Default, Handler OnValue,
                     Text Help);
  /// Likewise, but also takes the next word if OnValue, from oneOf, knows it.
  void optionalWord(Text Names, Text ValueName, Text Default, Handler OnValue,
                    Text Help);

  /// A handler for one of several words, in any case.
  struct WordChoice {
    std::vector<std::string> Words;
    std::function<void(size_t Index)> OnChosen;

    std::optional<size_t> find(Text Value) const;
    llvm::Error operator()(Text Value) const;
  };

  template <typename T> using Choices = std::vector<std::pair<std::string, T>>;

  template <typename T> static Handler oneOf(T &Target, Choices<T> Known) {
    WordChoice Choice;
    for (const auto &[Word, Meaning] : Known)
      Choice.Words.push_back(Word);
    Choice.OnChosen = [&Target, Known = std::move(Known)](size_t Index) {
      Target = Known[Index].second;
    };
    return Choice;
  }

  /// Without this, a plain argument is an error.
  void positionals(std::vector<std::string> &Target);

  /// Flags of the tool that we stand in for, which are refused by name.
  void unsupported(Text Names, Text Advice = "");

  /// Options that came after the first release. They take no abbreviation from
  /// those of an earlier one.
  void addedLater(Text Names, unsigned Release = 1);

  /// Words leaves out the program's name. An error is one of usage.
  llvm::Error parse(const std::vector<std::string> &Words);
  /// Whether the option with this name (such as "--sort") was given.
  bool given(Text Name) const;
  const HelpPage &helpPage() const;

private:
  struct State;
  std::unique_ptr<State> Self;
};

/// A number that is not negative, with or without `%`. It may pass 100.
std::optional<double> parsePercent(llvm::StringRef Text);

} // namespace llperf
