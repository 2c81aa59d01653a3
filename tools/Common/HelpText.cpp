#include "Common/HelpPage.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using llvm::StringRef;

namespace llperf {

static std::string entry(const OptionHelp &Option) {
  constexpr size_t Width = 80;
  constexpr size_t Indent = 30;
  std::string Done;
  std::string Line = "  " + Option.Label + " ";
  auto BreakLine = [&] {
    Done += StringRef(Line).rtrim().str() + "\n";
    Line.clear();
  };
  if (Line.size() >= Indent)
    BreakLine();
  for (StringRef Word : llvm::split(Option.Help, ' ')) {
    if (Line.size() + Word.size() > Width)
      BreakLine();
    Line.resize(std::max(Line.size(), Indent), ' ');
    Line += Word.str() + " ";
  }
  BreakLine();
  return Done;
}

std::string helpText(const HelpPage &Page) {
  std::string Text =
      Page.Summary + "\n\nUsage: " + Page.Program + " " + Page.Usage + "\n";
  for (const HelpPage::Group &Group : Page.Groups) {
    if (!Group.Options.empty())
      Text += "\n" + Group.Title + ":\n";
    for (const OptionHelp &Option : Group.Options)
      Text += entry(Option);
  }
  if (!Page.Examples.empty())
    Text += "\nExamples:\n";
  for (const auto &[Command, Purpose] : Page.Examples)
    Text.append("  # ").append(Purpose).append("\n  " + Command + "\n");
  return Text;
}

} // namespace llperf
