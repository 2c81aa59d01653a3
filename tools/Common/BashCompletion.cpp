#include "Common/HelpPage.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llperf {

// Bash cuts `--name=value` into three words. The script needs nothing from the
// bash-completion package.
constexpr const char *Beginning = R"(() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD-1]}
  local offer=(-f)
  if [[ $word == = ]]; then
    option+== word=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD-2]}=
  elif [[ $word == -* ]]; then
    option=-
  fi
  case $option in
)";

constexpr const char *Ending = R"(  esac
  COMPREPLY=()
  case ${offer[0]-} in
  -W)
    local last=${word##*[,+]}
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" "${offer[@]}" -- "$last")
    ;;
  -d) compopt -o dirnames ;;
  -f) compopt -o default ;;
  esac
}
)";

/// The words that are listed at the end of the help of options that take KEYS.
static std::string listedKeys(const HelpPage &Page) {
  std::string Keys;
  for (const HelpPage::Group &Group : Page.Groups)
    for (const OptionHelp &Option : Group.Options) {
      llvm::StringRef List = llvm::StringRef(Option.Help).rsplit(", ").second;
      if (Option.ValueName == "KEYS" &&
          (List.consume_front("or ") || List.consume_front("and ")))
        Keys += List.str() + " ";
    }
  return Keys;
}

/// compgen's arguments for the option's value.
static std::string offer(const OptionHelp &Option, const HelpPage &Page) {
  if (Option.ValueName == "KEYS")
    return "-W '" + listedKeys(Page) + "'";
  if (!Option.Words.empty())
    return "-W '" + llvm::join(Option.Words, " ") + "'";
  if (Option.ValueName == "DIR")
    return "-d";
  return Option.ValueName == "FILE" || Option.ValueName == "PATH" ? "-f" : "";
}

std::string bashCompletion(const HelpPage &Page) {
  std::string Cases;
  std::vector<std::string> Names;
  for (const HelpPage::Group &Group : Page.Groups)
    for (const OptionHelp &Option : Group.Options) {
      llvm::append_range(Names, Option.Names);
      if (Option.ValueName.empty())
        continue;
      std::string Pattern = llvm::join(Option.Names, "=|") + "=";
      if (Option.TakesNextWord)
        Pattern += "|" + llvm::join(Option.Names, "|");
      Cases += "  " + Pattern + ") offer=(" + offer(Option, Page) + ") ;;\n";
    }
  const std::string Function = "_llperf_" + Page.Program;
  return Function + Beginning + Cases + "  -) offer=(-W '" +
         llvm::join(Names, " ") + "') ;;\n" + Ending + "complete -F " +
         Function + " " + Page.Program + "\n";
}

} // namespace llperf
