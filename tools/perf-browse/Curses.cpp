// The browser on a terminal: it turns ncurses's input into keys, and draws
// screens. Keys come from /dev/tty, since standard input may be the recording.
#include "Curses.h"

#include "Common/Terminal.h"
#include "Support/Fit.h"

#include "llvm/Support/ConvertUTF.h"

#include <clocale>
#include <future>
#include <langinfo.h>
#include <termios.h>
#include <unistd.h>

// Its macros have the names of ordinary functions.
#define NCURSES_NOMACROS
#include <curses.h>
#include <term.h>

namespace llperf {
namespace {

/// What puts the terminal back. A signal handler may need it, and cannot call
/// ncurses.
struct {
  std::atomic<bool> IsDue = false;
  int Descriptor = -1;
  termios Modes{};
  std::string Sequences;
} Restoration;

void restoreTerminal() {
  // After Ctrl-Z, the terminal is the shell's.
  if (!Restoration.IsDue.exchange(false) ||
      isInBackground(Restoration.Descriptor))
    return;
  writeAll(STDOUT_FILENO, Restoration.Sequences);
  ::tcsetattr(Restoration.Descriptor, TCSANOW, &Restoration.Modes);
}

/// Without the delays that a description may ask for.
std::string capability(const char *Name) {
  const llvm::StringRef Text = ::tigetstr(Name);
  return Text.split("$<").first.str();
}

class Terminal {
public:
  explicit Terminal(Tool &Self);
  Terminal(const Terminal &) = delete;
  Terminal &operator=(const Terminal &) = delete;
  ~Terminal() {
    Restoration.IsDue = false;
    ::endwin();
  }

  static Extent size() { return {size_t(COLS), size_t(LINES)}; }
  void draw(const Screen &Lines) const;
  /// Empty after a change of size, and for a key that means nothing. Nothing
  /// if no input waits or, when Waits, if the terminal has gone.
  static std::optional<std::vector<Key>> read(bool Waits);

private:
  attr_t attributesOf(const ScreenLine::Span &Part) const;

  bool HasColor = false, HasUtf8 = false;
};

Terminal::Terminal(Tool &Self) {
  std::setlocale(LC_CTYPE, "");
  HasUtf8 = llvm::StringRef(::nl_langinfo(CODESET)) == "UTF-8";
  std::FILE *const Keyboard = std::fopen("/dev/tty", "re");
  if (!Keyboard)
    Self.fail("cannot open /dev/tty: " + llvm::errnoAsErrorCode().message());
  Restoration.Descriptor = ::fileno(Keyboard);
  ::tcgetattr(Restoration.Descriptor, &Restoration.Modes);
  for (const char *Name : {"sgr0", "cnorm", "rmkx", "rmcup"})
    Restoration.Sequences += capability(Name);
  if (!capability("kmous").empty())
    Restoration.Sequences += "\033[?1006;1000l";
  // checkTerminal loaded this description, and newterm loads its own.
  ::del_curterm(cur_term);
  Self.takeTerminal(restoreTerminal);
  Restoration.IsDue = true;
  if (!::newterm(nullptr, stdout, Keyboard))
    Self.fail("cannot start the terminal; use perf-hist");
  ::cbreak();
  ::noecho();
  ::nonl();
  ::keypad(stdscr, true);
  // After Ctrl-Z, ncurses asks for its own form of these only once a key came.
  for (const auto &[Sequence, Code] : {std::pair("\033[A", KEY_UP),
                                       {"\033[B", KEY_DOWN},
                                       {"\033[C", KEY_RIGHT},
                                       {"\033[D", KEY_LEFT},
                                       {"\033[H", KEY_HOME},
                                       {"\033[F", KEY_END}})
    ::define_key(Sequence, Code);
  ::set_escdelay(25);
  ::curs_set(0);
  ::mouseinterval(0);
  ::mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, nullptr);
  // On the terminal's own background, colours suit light and dark ones.
  HasColor = Self.color() && ::has_colors() && ::start_color() == OK &&
             ::use_default_colors() == OK;
  for (short Ink = COLOR_RED; HasColor && Ink <= COLOR_CYAN; ++Ink)
    ::init_pair(Ink, Ink, -1);
}

attr_t Terminal::attributesOf(const ScreenLine::Span &Part) const {
  const attr_t Reversal = Part.IsReversed ? A_REVERSE : A_NORMAL;
  if (Part.Ink == Color::Bold)
    return Reversal | A_BOLD;
  if (Part.Ink == Color::Plain || !HasColor)
    return Reversal;
  if (Part.Ink == Color::Faint)
    return Reversal | A_DIM;
  return Reversal | COLOR_PAIR(int(Part.Ink) - int(Color::Red) + COLOR_RED);
}

void Terminal::draw(const Screen &Lines) const {
  ::erase();
  for (const auto [Number, Line] : llvm::enumerate(Lines)) {
    // Each span is placed anew, in case the terminal's widths are not ours.
    size_t Column = 0;
    for (const ScreenLine::Span &Part : Line.spans()) {
      ::attrset(int(attributesOf(Part)));
      ::mvaddstr(int(Number), int(Column),
                 (HasUtf8 ? Part.Text : asAscii(Part.Text)).c_str());
      Column += displayWidth(Part.Text);
    }
  }
  ::refresh();
}

std::vector<Key> keysOfMouse() {
  constexpr size_t LinesOfNotch = 3;
  MEVENT Event{};
  if (::getmouse(&Event) != OK)
    return {};
  if (Event.bstate & BUTTON1_PRESSED)
    return {{"Click", size_t(Event.y), size_t(Event.x)}};
  if (Event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
    return std::vector<Key>(LinesOfNotch,
                            {Event.bstate & BUTTON4_PRESSED ? "Up" : "Down"});
  return {};
}

std::optional<std::vector<Key>> Terminal::read(bool Waits) {
  struct Named {
    bool IsFunctionKey;
    wint_t Code;
    const char *Name;
  };
  constexpr Named Names[] = {
      {true, KEY_UP, "Up"},        {true, KEY_DOWN, "Down"},
      {true, KEY_LEFT, "Left"},    {true, KEY_RIGHT, "Right"},
      {true, KEY_PPAGE, "PageUp"}, {true, KEY_NPAGE, "PageDown"},
      {true, KEY_HOME, "Home"},    {true, KEY_END, "End"},
      {true, KEY_ENTER, "Enter"},  {true, KEY_BTAB, "BackTab"},
      {true, KEY_F(1), "?"},       {true, KEY_BACKSPACE, "Backspace"},
      {false, '\r', "Enter"},      {false, '\n', "Enter"},
      {false, '\t', "Tab"},        {false, '\033', "Escape"},
      {false, '\b', "Backspace"},  {false, '\177', "Backspace"}};
  constexpr wint_t ControlL = '\f';
  ::nodelay(stdscr, !Waits);
  wint_t Code = 0;
  const int Kind = ::get_wch(&Code);
  // A signal, or bytes that are no character of the locale, are no hang-up.
  if (Kind == ERR)
    return Waits && ::isatty(Restoration.Descriptor)
               ? std::optional(std::vector<Key>())
               : std::nullopt;
  const bool IsFunctionKey = Kind == KEY_CODE_YES;
  for (const Named &Known : Names)
    if (Known.IsFunctionKey == IsFunctionKey && Known.Code == Code)
      return {{Key{Known.Name}}};
  if (IsFunctionKey && Code == KEY_MOUSE)
    return keysOfMouse();
  if (Code == ControlL)
    ::clearok(curscr, true);
  std::string Character;
  if (IsFunctionKey || Code < ' ' ||
      !llvm::convertWideToUTF8(std::wstring(1, wchar_t(Code)), Character))
    return std::vector<Key>();
  return {{Key{Character}}};
}

/// A key may need the inputs read again, so progress is shown meanwhile.
void pressShowingProgress(const Key &Pressed, Browser &Shown, Screen &Last,
                          const Terminal &Display, const Timings &Passes) {
  constexpr std::chrono::milliseconds Tick(200);
  std::future<void> Done =
      std::async(std::launch::async, [&] { Shown.press(Pressed); });
  for (std::chrono::milliseconds Busy = Tick;
       Done.wait_for(Tick) != std::future_status::ready; Busy += Tick)
    if (const std::optional<Timings::Progress> Now = Passes.progress();
        Now && !Last.empty()) {
      Last.back() = ScreenLine(" " + describeProgress(*Now, Busy), Color::Bold);
      Display.draw(Last);
    }
}

} // namespace

llvm::Error checkTerminal() {
  if (!::isatty(STDOUT_FILENO))
    return makeError("its output is not a terminal; use perf-hist, which "
                     "prints the same rows");
  int Status = 0;
  if (::setupterm(nullptr, STDOUT_FILENO, &Status) != OK ||
      capability("cup").empty())
    return makeError(llvm::Twine("the terminal '") +
                     llvm::StringRef(std::getenv("TERM")) +
                     "' is unknown, or cannot move its cursor; set TERM, or "
                     "use perf-hist");
  return llvm::Error::success();
}

void browseOnTerminal(Browser &Shown, Tool &Self) {
  const Terminal Display(Self);
  Screen Last;
  while (!Shown.hasQuit()) {
    // Keys that were typed ahead come first, so that held keys never lag.
    std::optional<std::vector<Key>> Keys = Terminal::read(/*Waits=*/false);
    Shown.resize(Terminal::size());
    if (!Keys) {
      Last = Shown.draw();
      Display.draw(Last);
      Keys = Terminal::read(/*Waits=*/true);
    }
    if (!Keys)
      return;
    for (const Key &Pressed : *Keys)
      pressShowingProgress(Pressed, Shown, Last, Display,
                           Self.runtime().Timers);
  }
}

} // namespace llperf
