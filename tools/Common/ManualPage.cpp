#include "Common/HelpPage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;

namespace llperf {

/// One line of roff that prints as typed, so that it can be pasted in a shell.
static std::string roff(StringRef Text) {
  std::string Line = Text.starts_with(".") ? "\\&" : "";
  for (char Byte : Text)
    switch (Byte) {
    case '\\':
      Line += "\\e";
      break;
    case '-':
      Line += "\\-";
      break;
    case '\'':
      Line += "\\(aq";
      break;
    case '~':
      Line += "\\(ti";
      break;
    default:
      Line += Byte == '\n' ? ' ' : Byte;
    }
  return Line;
}

std::string manualPage(const HelpPage &Page) {
  const std::string Program = roff(Page.Program);
  std::string Brief =
      StringRef(Page.Summary).split(". ").first.rtrim('.').str();
  Brief[0] = llvm::toLower(Brief[0]);

  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << ".nr HY 0\n.TH " << roff(StringRef(Page.Program).upper())
      << " 1 \"\" \"llperf " LLPERF_VERSION "\" \"llperf manual\"\n.ad l\n"
      << ".SH NAME\n"
      << Program << " \\- " << roff(Brief) << "\n.SH SYNOPSIS\n.B " << Program
      << "\n"
      << roff(Page.Usage) << "\n.SH DESCRIPTION\n"
      << roff(Page.Summary) << "\n.SH OPTIONS\n";
  for (const HelpPage::Group &Group : Page.Groups) {
    if (!Group.Options.empty())
      Out << ".SS " << roff(Group.Title) << "\n";
    for (const OptionHelp &Option : Group.Options)
      Out << ".TP\n\\fB" << roff(Option.Label) << "\\fR\n"
          << roff(Option.Help) << "\n";
  }
  if (!Page.Examples.empty())
    Out << ".SH EXAMPLES\n";
  for (const auto &[Command, Purpose] : Page.Examples)
    Out << ".TP\n" << roff(Purpose) << ":\n.EX\n" << roff(Command) << "\n.EE\n";
  Out << ".SH SEE ALSO\n.BR llperf (1)\n"
         "gives the exit statuses, the environment, and the folder of\n.IR "
      << Program << ".md ,\nwhich describes this tool in full.\n";
  return Text;
}

} // namespace llperf
