#include "Common/CommandLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <cmath>
#include <deque>
#include <map>

using llvm::Error;
using llvm::StringRef;

namespace llperf {
namespace {

enum class Takes : uint8_t { Nothing, Attached, Optional, One, Many, Refused };

struct Spec {
  Takes Value;
  std::string Names;
  CommandLine::Handler OnValue;
  /// Or, for a refused flag, the advice.
  std::string Default;
  std::string ValueName;
  bool TakesKnownWord = false;
  bool Given = false;
  unsigned AddedIn = 0;

  const CommandLine::WordChoice *choice() const {
    return OnValue.target<CommandLine::WordChoice>();
  }
  bool needsValue() const {
    return Value == Takes::One || Value == Takes::Many;
  }
};

std::string spaced(StringRef Names) {
  llvm::SmallVector<StringRef> Each;
  Names.split(Each, ',');
  return llvm::join(Each, ", ");
}

template <typename T> CommandLine::Handler wholeNumber(T &Target) {
  return [&Target](StringRef Value) -> Error {
    StringRef Digits = Value.trim();
    unsigned Radix = Digits.consume_front_insensitive("0x") ? 16 : 10;
    if (Digits.getAsInteger(Radix, Target))
      return makeError("'" + Value + "' is not a whole number from 0 to " +
                       llvm::Twine(std::numeric_limits<T>::max()));
    return Error::success();
  };
}

template <typename T> CommandLine::Handler percent(T &Target) {
  return [&Target](StringRef Value) -> Error {
    const std::optional<double> Number = parsePercent(Value);
    if (!Number || *Number > 100)
      return makeError("'" + Value + "' is not a percentage from 0 to 100");
    Target = static_cast<double>(*Number);
    return Error::success();
  };
}

CommandLine::Handler appendTo(std::vector<std::string> &Target) {
  return [&Target](const std::string &Value) {
    Target.push_back(Value);
    return Error::success();
  };
}

} // namespace

std::optional<double> parsePercent(StringRef Text) {
  Text = Text.trim();
  Text.consume_back("%");
  double Number = 0;
  if (Text.rtrim().getAsDouble(Number) || !std::isfinite(Number) || Number < 0)
    return std::nullopt;
  return Number;
}

struct CommandLine::State {
  HelpPage Page;
  size_t CurrentGroup = 0;
  std::deque<Spec> Specs;
  /// Keys keep their dashes.
  std::map<std::string, Spec *> ByName;
  std::vector<std::string> *Positionals = nullptr;

  OptionHelp *add(Spec Added, Text Label, Text Help);
  bool isOptionalWord(Text Name, Text Next) const;
  llvm::Expected<std::string> completeName(Text Prefix) const;
  llvm::Expected<Spec *> use(Text Name);
  llvm::Expected<bool> addLong(StringRef Word, std::vector<std::string> &Out);
  llvm::Expected<bool> addShort(StringRef Word, std::vector<std::string> &Out);
  Error apply(std::vector<std::string> Words, std::vector<std::string> &Plain);
};

/// Returns the option's entry in the help, if it has one.
OptionHelp *CommandLine::State::add(Spec Added, Text Label, Text Help) {
  Spec &Kept = Specs.emplace_back(std::move(Added));
  std::vector<std::string> Free;
  StringRef Shown = Label;
  for (StringRef Name : llvm::split(Kept.Names, ',')) {
    if (ByName.emplace(Name, &Kept).second)
      Free.push_back(Name.str());
    else
      Shown.consume_front(Name.str() + ", ");
  }
  Kept.Names = llvm::join(Free, ",");
  if (Help.empty() || Free.empty())
    return nullptr;
  return &Page.Groups[CurrentGroup].Options.emplace_back(OptionHelp{
      Shown.str(), Help, std::move(Free), Kept.ValueName,
      Kept.Value != Takes::Attached || Kept.TakesKnownWord,
      Kept.choice() ? Kept.choice()->Words : std::vector<std::string>()});
}

bool CommandLine::State::isOptionalWord(Text Name, Text Next) const {
  auto Found = ByName.find(Name);
  return Found != ByName.end() && Found->second->TakesKnownWord &&
         Found->second->choice()->find(Next);
}

llvm::Expected<std::string>
CommandLine::State::completeName(Text Prefix) const {
  if (ByName.contains(Prefix))
    return Prefix;
  std::map<const Spec *, std::string> Matches;
  std::vector<std::string> Names;
  for (const auto &[Name, Option] : ByName)
    if (Name.starts_with(Prefix) && Option->Value != Takes::Refused &&
        Matches.emplace(Option, Name).second)
      Names.push_back(Name);
  const auto Age = [&](Text Name) { return ByName.at(Name)->AddedIn; };
  if (!Names.empty())
    std::erase_if(Names, [&, Oldest = Age(std::ranges::min(Names, {}, Age))](
                             Text Name) { return Age(Name) != Oldest; });
  if (Names.size() > 1)
    return makeError("'" + Prefix + "' could be " + llvm::join(Names, " or "));
  return Names.empty() ? Prefix : Names.front();
}

llvm::Expected<Spec *> CommandLine::State::use(Text Name) {
  auto Found = ByName.find(Name);
  if (Found == ByName.end()) {
    std::string Message = "unknown option '" + Name + "'";
    for (const auto &[Known, Option] : ByName)
      if (Name.size() > 4 && Option->Value != Takes::Refused &&
          StringRef(Known).edit_distance(Name) <= 2)
        return makeError(llvm::Twine(Message) + "; did you mean '" + Known +
                         "'?");
    return makeError(Message + "; --help lists the options");
  }
  Spec &Option = *Found->second;
  if (Option.Value == Takes::Refused)
    return makeError("'" + Name + "' is not supported" +
                     (Option.Default.empty() ? "" : "; " + Option.Default));
  Option.Given = true;
  return &Option;
}

/// Returns whether the next word is the option's value.
llvm::Expected<bool>
CommandLine::State::addLong(StringRef Word, std::vector<std::string> &Out) {
  auto [Prefix, Value] = Word.split('=');
  bool HasValue = Word.contains('=');
  auto Name = completeName(Prefix.str());
  if (!Name)
    return Name.takeError();
  auto Option = use(*Name);
  if (!Option)
    return Option.takeError();
  if (HasValue && (*Option)->Value == Takes::Nothing)
    return makeError("'" + *Name + "' takes no value");
  Out.push_back(Value.empty() ? *Name : *Name + "=" + Value.str());
  // CLI11 would take the word after `--name=` as its value.
  if (HasValue && Value.empty() && (*Option)->Value != Takes::Attached)
    Out.emplace_back();
  return !HasValue && (*Option)->needsValue();
}

llvm::Expected<bool>
CommandLine::State::addShort(StringRef Word, std::vector<std::string> &Out) {
  Out.push_back(Word.str());
  for (size_t At = 1; At < Word.size(); ++At) {
    auto Option = use({'-', Word[At]});
    if (!Option)
      return Option.takeError();
    if ((*Option)->needsValue() || (*Option)->Value == Takes::Optional)
      return (*Option)->needsValue() && At + 1 == Word.size();
  }
  return false;
}

Error CommandLine::State::apply(std::vector<std::string> Words,
                                std::vector<std::string> &Plain) {
  // CLI11 splits a value in brackets, such as [kernel.kallsyms], when an option
  // takes any number of values. So none does, and plain words are its extras.
  constexpr int ManyValues = 1 << 20;
  CLI::App Parser;
  Parser.set_help_flag();
  Parser.allow_extras();
  struct Use {
    const Spec *Option;
    size_t Applied = 0;
  };
  std::map<const CLI::Option *, Use> Uses;
  try {
    for (const Spec &Option : Specs) {
      if (!Option.Given)
        continue;
      CLI::Option *Added = Parser.add_option(Option.Names)->take_all();
      if (Option.Value == Takes::Many)
        Added->expected(1, ManyValues);
      else if (Option.Value == Takes::Optional)
        Added->expected(0, 1);
      else if (Option.Value != Takes::One)
        Added->expected(0);
      Uses.emplace(Added, Use{&Option});
    }
    std::reverse(Words.begin(), Words.end());
    Parser.parse(Words);
  } catch (const CLI::Error &Failure) {
    return makeError(Failure.what());
  }
  Plain = Parser.remaining();
  for (const CLI::Option *Parsed : Parser.parse_order()) {
    auto &[Option, Applied] = Uses.at(Parsed);
    const std::string &Value = Parsed->results().at(Applied++);
    // This is CLI11's value for an option that was given none.
    bool Bare = !Option->needsValue() && (Value == "true" || Value.empty());
    if (Error Failure = Option->OnValue(Bare ? Option->Default : Value))
      return makeError(Parsed->get_name() + ": " +
                       llvm::toString(std::move(Failure)));
  }
  return Error::success();
}

CommandLine::CommandLine(Text Program, Text Summary, Text Usage)
    : Self(std::make_unique<State>()) {
  Self->Page = {Program, Summary, Usage};
  group("Options");
}

CommandLine::~CommandLine() = default;

void CommandLine::group(Text Title) {
  std::vector<HelpPage::Group> &Groups = Self->Page.Groups;
  auto Known = llvm::find_if(
      Groups, [&](const HelpPage::Group &G) { return G.Title == Title; });
  Self->CurrentGroup = Known - Groups.begin();
  if (Known == Groups.end())
    Groups.push_back({Title, {}});
}

void CommandLine::example(Text Command, Text Purpose) {
  Self->Page.Examples.push_back({Command, Purpose});
}

static CommandLine::Handler withoutValue(std::function<void()> OnGiven) {
  return [OnGiven = std::move(OnGiven)](const std::string &) {
    OnGiven();
    return Error::success();
  };
}

void CommandLine::flag(Text Names, bool &Target, Text Help) {
  flag(Names, [&Target] { Target = true; }, Help);
}

void CommandLine::flag(Text Names, std::function<void()> OnGiven, Text Help) {
  Self->add({Takes::Nothing, Names, withoutValue(std::move(OnGiven))},
            spaced(Names), Help);
}

void CommandLine::ignored(Text Names, Text Help) {
  flag(Names, [] {}, Help);
}

void CommandLine::negatable(Text Names, bool &Target, Text Help) {
  negatable(Names, [&Target](bool On) { Target = On; }, Help);
}

void CommandLine::negatable(Text Names, std::optional<bool> &Target,
                            Text Help) {
  negatable(Names, [&Target](bool On) { Target = On; }, Help);
}

void CommandLine::negatable(Text Names, std::function<void(bool)> OnGiven,
                            Text Help) {
  std::vector<std::string> Negative;
  std::vector<std::string> Labels;
  for (StringRef Name : llvm::split(Names, ',')) {
    bool Long = Name.consume_front("--");
    if (Long)
      Negative.push_back("--no-" + Name.str());
    Labels.push_back((Long ? "--[no-]" : "") + Name.str());
  }
  if (OptionHelp *Entry = Self->add(
          {Takes::Nothing, Names, withoutValue([OnGiven] { OnGiven(true); })},
          llvm::join(Labels, ", "), Help))
    llvm::append_range(Entry->Names, Negative);
  flag(
      llvm::join(Negative, ","),
      [OnGiven = std::move(OnGiven)] { OnGiven(false); }, "");
}

void CommandLine::option(Text Names, Text ValueName, Handler OnValue,
                         Text Help) {
  Self->add({Takes::One, Names, std::move(OnValue), "", ValueName},
            spaced(Names) + " " + ValueName, Help);
}

void CommandLine::option(Text Names, Text ValueName, std::string &Target,
                         Text Help) {
  Handler Assign = [&Target](Text Value) {
    Target = Value;
    return Error::success();
  };
  option(Names, ValueName, std::move(Assign), Help);
}

void CommandLine::option(Text Names, Text ValueName, uint64_t &Target,
                         Text Help) {
  option(Names, ValueName, wholeNumber(Target), Help);
}

void CommandLine::option(Text Names, Text ValueName, unsigned &Target,
                         Text Help) {
  option(Names, ValueName, wholeNumber(Target), Help);
}

void CommandLine::percentage(Text Names, double &Target, Text Help) {
  option(Names, "PCT", percent(Target), Help);
}

void CommandLine::percentage(Text Names, std::optional<double> &Target,
                             Text Help) {
  option(Names, "PCT", percent(Target), Help);
}

void CommandLine::repeatable(Text Names, Text ValueName,
                             std::vector<std::string> &Target, Text Help) {
  option(Names, ValueName, appendTo(Target), Help);
}

void CommandLine::multiValue(Text Names, Text ValueName,
                             std::vector<std::string> &Target, Text Help) {
  Self->add({Takes::Many, Names, appendTo(Target), "", ValueName},
            spaced(Names) + " " + ValueName + "...", Help);
}

void CommandLine::optionalValue(Text Names, Text ValueName, Handler OnValue,
                                Text Help) {
  Self->add({Takes::Optional, Names, std::move(OnValue), "", ValueName},
            spaced(Names) + " [" + ValueName + "]", Help);
}

void CommandLine::attachedValue(Text Names, Text ValueName, Text Default,
                                Handler OnValue, Text Help) {
  Self->add({Takes::Attached, Names, std::move(OnValue), Default, ValueName},
            spaced(Names) + "[=" + ValueName + "]", Help);
}

void CommandLine::optionalWord(Text Names, Text ValueName, Text Default,
                               Handler OnValue, Text Help) {
  Self->add({Takes::Attached, Names, std::move(OnValue), Default, ValueName,
             /*TakesKnownWord=*/true},
            spaced(Names) + " [" + ValueName + "]", Help);
}

std::optional<size_t> CommandLine::WordChoice::find(Text Value) const {
  for (size_t Index = 0; Index < Words.size(); ++Index)
    if (StringRef(Words[Index]).equals_insensitive(Value))
      return Index;
  return std::nullopt;
}

Error CommandLine::WordChoice::operator()(Text Value) const {
  std::optional<size_t> Index = find(Value);
  if (!Index)
    return makeError("'" + Value + "' is not one of " +
                     llvm::join(Words, ", "));
  OnChosen(*Index);
  return Error::success();
}

void CommandLine::positionals(std::vector<std::string> &Target) {
  Self->Positionals = &Target;
}

void CommandLine::unsupported(Text Names, Text Advice) {
  std::string All = Names;
  // perf takes the negation of every long flag.
  for (StringRef Name : llvm::split(Names, ','))
    if (Name.consume_front("--") && !Name.starts_with("no-"))
      All += ",--no-" + Name.str();
  Self->add({Takes::Refused, All, nullptr, Advice}, "", "");
}

void CommandLine::addedLater(Text Names, unsigned Release) {
  for (const StringRef Name : llvm::split(Names, ','))
    Self->ByName.at(Name.str())->AddedIn = Release;
}

Error CommandLine::parse(const std::vector<std::string> &Words) {
  // CLI11 knows neither prefixes nor refused flags, so settle the names first.
  std::vector<std::string> Settled;
  auto Word = Words.begin();
  for (; Word != Words.end() && *Word != "--"; ++Word) {
    if (Word->size() < 2 || Word->front() != '-') {
      Settled.push_back(*Word);
      continue;
    }
    auto ValueFollows = Word->starts_with("--")
                            ? Self->addLong(*Word, Settled)
                            : Self->addShort(*Word, Settled);
    if (!ValueFollows)
      return ValueFollows.takeError();
    if (Word + 1 != Words.end() &&
        Self->isOptionalWord(Settled.back(), Word[1]))
      Settled.back() += "=" + *++Word;
    if (!*ValueFollows)
      continue;
    if (++Word == Words.end())
      return makeError("'" + Settled.back() + "' needs a value");
    Settled.push_back(*Word);
  }

  std::vector<std::string> Plain;
  if (Error Failure = Self->apply(std::move(Settled), Plain))
    return Failure;
  if (Word != Words.end())
    Plain.insert(Plain.end(), Word + 1, Words.end());
  if (Self->Positionals)
    llvm::append_range(*Self->Positionals, Plain);
  else if (!Plain.empty())
    return makeError("unexpected argument '" + Plain.front() + "'");
  return Error::success();
}

bool CommandLine::given(Text Name) const {
  auto Found = Self->ByName.find(Name);
  return Found != Self->ByName.end() && Found->second->Given;
}

const HelpPage &CommandLine::helpPage() const { return Self->Page; }

} // namespace llperf
