#include "Object/Kallsyms.h"

#include "Object/RunningSystem.h"
#include "Object/SearchPaths.h"
#include "Support/TextList.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace fs = llvm::sys::fs;

namespace llperf {
namespace {

constexpr const char *RunningPath = "/proc/kallsyms";
constexpr uint64_t PageSize = 4096;

/// Nearly every line starts with sixteen digits, so those are tried first.
bool takeAddress(std::string_view &Line, uint64_t &Address) {
  constexpr size_t Usual = 16;
  if (Line.size() > Usual && Line[Usual] == ' ' &&
      parseHex(Line.substr(0, Usual), Address)) {
    Line = trimmed(Line.substr(Usual + 1));
    return true;
  }
  std::string_view Word = takeWord(Line);
  // Some kernels print a zero so.
  return parseHex(Word == "(null)" ? "0" : Word, Address);
}

/// Reads lines of `ADDRESS TYPE NAME [MODULE]`, as in System.map too.
class Parser {
public:
  bool addLine(std::string_view Line) {
    uint64_t Address = 0;
    if (!takeAddress(Line, Address) || Line.size() < 3 ||
        !llvm::isSpace(Line[1]))
      return false;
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
      return true;
    // A list that gets this far is a whole kernel's.
    if (Symbols.Entries.size() == 1024)
      Symbols.Entries.reserve(size_t(1) << 18);
    SymbolEntry &Entry = Symbols.Entries.emplace_back();
    Entry.Start = LinkAddress(Address);
    Entry.Size = ~uint64_t(0);
    Entry.Name = Symbols.keep(Name);
    Entry.Origin = originOf(Module);
    Entry.HasOwnSize = false;
    Entry.IsCode = Type == 't' || Type == 'w';
    return true;
  }

  bool isHidden() const { return SawSymbol && Symbols.Entries.empty(); }

  llvm::Expected<SymbolTable> finish() {
    std::vector<SymbolEntry> &Entries = Symbols.Entries;
    if (Entries.empty())
      return makeError(SawSymbol ? "kernel.kptr_restrict hides its addresses"
                                 : "it is empty");
    // The last symbol of the kernel or of a module must not reach to the next
    // module. Only each module's symbols come in no order.
    constexpr auto Start = &SymbolEntry::Start;
    auto Rest = std::ranges::is_sorted_until(Entries, {}, Start);
    std::ranges::stable_sort(Rest, Entries.end(), {}, Start);
    std::ranges::inplace_merge(Entries, Rest, {}, Start);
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
    if (auto Known = OriginByName.find(Module); Known != OriginByName.end())
      return Known->second;
    Symbols.Origins.push_back(Symbols.keep(Module));
    return OriginByName[Symbols.Origins.back()] = Symbols.Origins.size() - 1;
  }

  SymbolTable::Contents Symbols;
  absl::flat_hash_map<std::string_view, uint32_t> OriginByName;
  bool SawSymbol = false;
};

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

bool isRunningKallsyms(const std::string &Path) {
  return Path == RunningPath || fs::equivalent(Path, RunningPath);
}

Kallsyms findKallsyms(const SearchOptions &Options, const WantedObject &Kernel,
                      KallsymsOrder Order, const std::atomic<bool> &Abandon) {
  std::vector<std::string> Paths = cachedKallsymsPaths(Options, Kernel.Id);
  llvm::erase_if(Paths, [](const std::string &Path) {
    return !fs::is_regular_file(Path);
  });
  Paths.insert(Order == KallsymsOrder::CacheFirst ? Paths.end() : Paths.begin(),
               RunningPath);
  if (!Kernel.RecordedKallsyms.empty())
    Paths.insert(Paths.begin(), Kernel.RecordedKallsyms);
  if (Order == KallsymsOrder::RunningOnly)
    Paths.resize(1);
  // Nothing stands in for a list that the user named.
  if (!Options.Kallsyms.empty())
    Paths = {Options.Kallsyms};

  Kallsyms Result;
  for (const std::string &Path : Paths) {
    bool IsRunning = isRunningKallsyms(Path);
    if (std::optional<Refusal> Other =
            IsRunning ? refuseRunningKernel(Options, Kernel) : std::nullopt) {
      Result.Refused.push_back(std::move(*Other));
      continue;
    }
    Options.OnRead(Path);
    Parser Lines;
    llvm::Expected<std::string> Skipped = readListFile(
        Path, "ADDRESS TYPE NAME",
        [&](std::string_view Line) { return Lines.addLine(Line); }, Abandon);
    llvm::Expected<SymbolTable> Table =
        Skipped ? Lines.finish() : Skipped.takeError();
    if (Table) {
      Result.Table = std::make_shared<SymbolTable>(std::move(*Table));
      Result.Path = Path;
      Result.Damage = *Skipped;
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
         Kernel.hasSymbols(ObjectFiles::Reach::Local);
}

} // namespace llperf
