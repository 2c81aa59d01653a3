#include "Object/Kallsyms.h"

#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cstring>

namespace fs = llvm::sys::fs;

namespace llperf {
namespace {

constexpr const char *RunningPath = "/proc/kallsyms";
constexpr uint64_t PageSize = 4096;

bool isBlank(char C) { return C == ' ' || C == '\t' || C == '\r'; }

std::string_view trimmed(std::string_view Text) {
  while (!Text.empty() && isBlank(Text.front()))
    Text.remove_prefix(1);
  while (!Text.empty() && isBlank(Text.back()))
    Text.remove_suffix(1);
  return Text;
}

/// Without a branch for each digit, which would double the time of parsing.
bool readHex(std::string_view Digits, uint64_t &Value) {
  unsigned Seen = 0;
#pragma GCC unroll 16
  for (char C : Digits) {
    unsigned Digit = llvm::hexDigitValue(C);
    Seen |= Digit;
    Value = (Value << 4) | Digit;
  }
  return Seen < 16;
}

/// Reads lines of `ADDRESS TYPE NAME [MODULE]`, as in System.map too.
class Parser {
public:
  Parser() { Symbols.Entries.reserve(size_t(1) << 18); }

  void addLine(std::string_view Line) {
    Line = trimmed(Line);
    size_t Digits = Line.size() > 16 && Line[16] == ' ' && Line[8] != ' '
                        ? 16
                        : Line.find_first_of(" \t");
    uint64_t Address = 0;
    if (Digits > 16 || !readHex(Line.substr(0, Digits), Address))
      return;
    Line = trimmed(Line.substr(Digits));
    if (Line.size() < 3 || !isBlank(Line[1]))
      return;
    char Type = llvm::toLower(Line[0]);
    std::string_view Name = trimmed(Line.substr(2)), Module;
    if (size_t Open = Name.ends_with(']') ? Name.rfind('[') : 0;
        Open != 0 && Open != std::string_view::npos) {
      Module = Name.substr(Open + 1, Name.size() - Open - 2);
      Name = trimmed(Name.substr(0, Open));
    }
    SawSymbol = true;
    // Absolute symbols are not addresses, and ARM's `$x` are not names.
    if (Address == 0 || Type == 'a' || Name.starts_with('$'))
      return;
    SymbolEntry &Entry = Symbols.Entries.emplace_back();
    Entry.Start = LinkAddress(Address);
    Entry.Size = ~uint64_t(0);
    Entry.Name = Symbols.keep(Name);
    Entry.Origin = originOf(Module);
    Entry.HasOwnSize = false;
    Entry.IsCode = Type == 't' || Type == 'w';
  }

  bool isHidden() const { return SawSymbol && Symbols.Entries.empty(); }

  llvm::Expected<SymbolTable> finish() {
    std::vector<SymbolEntry> &Entries = Symbols.Entries;
    if (Entries.empty())
      return makeError(SawSymbol ? "kernel.kptr_restrict hides its addresses"
                                 : "it has no lines of ADDRESS TYPE NAME");
    // The last symbol of the kernel or of a module must not reach to the next
    // module. Only each module's symbols come in no order.
    auto Lower = [](const SymbolEntry &A, const SymbolEntry &B) {
      return A.Start < B.Start;
    };
    auto Rest = std::is_sorted_until(Entries.begin(), Entries.end(), Lower);
    std::stable_sort(Rest, Entries.end(), Lower);
    std::inplace_merge(Entries.begin(), Rest, Entries.end(), Lower);
    for (size_t I = Entries.size(); I-- > 0;)
      if (I + 1 == Entries.size() || Entries[I + 1].Origin != Entries[I].Origin)
        Entries[I].Size = (2 * PageSize) - (Entries[I].Start.Value % PageSize);
      else if (Entries[I + 1].Start == Entries[I].Start)
        Entries[I].Size = Entries[I + 1].Size;
    return SymbolTable(std::move(Symbols), SymbolTable::Aliases::Last);
  }

private:
  uint32_t originOf(std::string_view Module) {
    if (Module.empty())
      return 0;
    std::vector<const char *> &Origins = Symbols.Origins;
    auto Known = llvm::find(llvm::reverse(Origins), Module);
    if (Known != Origins.rend())
      return Origins.rend() - Known - 1;
    Origins.push_back(Symbols.keep(Module));
    return Origins.size() - 1;
  }

  SymbolTable::Contents Symbols;
  bool SawSymbol = false;
};

/// In pieces, since the kernel makes the text as it is read, and that is slow.
llvm::Error readLines(fs::file_t File, Parser &Lines,
                      const std::atomic<bool> &Abandon) {
  std::vector<char> Buffer(size_t(1) << 16);
  size_t Held = 0;
  for (bool AtStart = true; !Abandon; AtStart = false) {
    if (Held == Buffer.size())
      return makeError("it is not a list of symbols");
    llvm::Expected<size_t> Got = fs::readNativeFile(
        File, llvm::MutableArrayRef(Buffer).drop_front(Held));
    if (!Got)
      return Got.takeError();
    std::string_view Text(Buffer.data(), Held + *Got);
    if (AtStart)
      Text = withoutByteOrderMark(Text);
    for (size_t End = 0; (End = Text.find('\n')) != std::string_view::npos;
         Text.remove_prefix(End + 1))
      Lines.addLine(Text.substr(0, End));
    if (*Got == 0) {
      Lines.addLine(Text);
      return llvm::Error::success();
    }
    Held = Text.size();
    std::memmove(Buffer.data(), Text.data(), Held);
  }
  return makeError("it was not needed");
}

llvm::Expected<SymbolTable> readList(const std::string &Path, Parser &Lines,
                                     const std::atomic<bool> &Abandon) {
  llvm::Expected<fs::file_t> File = fs::openNativeFileForRead(Path);
  if (!File)
    return File.takeError();
  llvm::Error Failure = readLines(*File, Lines, Abandon);
  std::ignore = fs::closeFile(*File);
  if (Failure)
    return Failure;
  return Lines.finish();
}

std::optional<Refusal> refuseRunningKernel(const SearchOptions &Options,
                                           const WantedObject &Kernel) {
  if (Kernel.Id.empty()) {
    if (mayBeRunningKernel(Options, Kernel))
      return std::nullopt;
    return Refusal{RunningPath, "nothing shows that this kernel, " +
                                    running::kernelRelease() +
                                    ", is the one recorded"};
  }
  BuildId Found = running::kernelId();
  if (Kernel.Id.accepts(Found))
    return std::nullopt;
  return Refusal::wrongId(RunningPath, Kernel.Id, Found);
}

} // namespace

std::optional<LinkAddress> Kallsyms::moduleStart(std::string_view Name) const {
  if (!Table)
    return std::nullopt;
  for (const SymbolEntry &Entry : Table->entries())
    if (Entry.IsCode && Entry.Origin != 0 && Table->origin(Entry) == Name)
      return Entry.Start - (Entry.Start.Value % PageSize);
  return std::nullopt;
}

std::optional<Refusal> Kallsyms::refuseModule(const std::string &Name,
                                              const BuildId &Wanted) const {
  if (!IsRunningKernel || Wanted.empty())
    return std::nullopt;
  BuildId Loaded = running::moduleId(Name);
  if (Wanted.accepts(Loaded))
    return std::nullopt;
  return Refusal::wrongId("/sys/module/" + Name, Wanted, Loaded);
}

Kallsyms findKallsyms(const SearchOptions &Options, const WantedObject &Kernel,
                      KallsymsOrder Order, const std::atomic<bool> &Abandon) {
  std::vector<std::string> Paths = cachedKallsymsPaths(Options, Kernel.Id);
  llvm::erase_if(Paths, [](const std::string &Path) {
    return !fs::is_regular_file(Path);
  });
  Paths.insert(Order == KallsymsOrder::CacheFirst ? Paths.end() : Paths.begin(),
               RunningPath);
  if (Order == KallsymsOrder::RunningOnly)
    Paths.resize(1);
  // Nothing stands in for a list that the user named.
  if (!Options.Kallsyms.empty())
    Paths = {Options.Kallsyms};

  Kallsyms Result;
  for (const std::string &Path : Paths) {
    bool IsRunning = fs::equivalent(Path, RunningPath) || Path == RunningPath;
    if (std::optional<Refusal> Other =
            IsRunning ? refuseRunningKernel(Options, Kernel) : std::nullopt) {
      Result.Refused.push_back(std::move(*Other));
      continue;
    }
    Parser Lines;
    llvm::Expected<SymbolTable> Table = readList(Path, Lines, Abandon);
    if (Table) {
      Result.Table = std::make_shared<SymbolTable>(std::move(*Table));
      Result.Path = Path;
      Result.IsRunningKernel = IsRunning;
      break;
    }
    Result.WasHidden |= Lines.isHidden();
    Result.Refused.push_back({Path, llvm::toString(Table.takeError())});
    Result.Refused.back().IsNotable =
        Path == Options.Kallsyms && !Lines.isHidden();
  }
  return Result;
}

bool prefersVmlinux(ObjectFiles &Kernel) {
  return Kernel.options().Kallsyms.empty() &&
         !Kernel.symbols(ObjectFiles::Reach::Local).empty();
}

} // namespace llperf
