// A JIT map, a kallsyms or a process's maps, as the first byte chooses. Each
// must read the same after an editor on Windows has saved it.
#include "Fuzzer.h"

#include "Object/Kallsyms.h"
#include "Requests/ProcessMaps.h"
#include "Symbolize/JitMapSymbols.h"

#include <array>

using namespace llperf;

static std::string describeSymbols(const SymbolList &List) {
  std::string Text = List.Damage;
  if (!List.Table)
    return Text;
  for (const SymbolEntry &Entry : List.Table->entries()) {
    const SymbolEntry *Found = List.Table->find(Entry.Start);
    require(Found ? Found->contains(Entry.Start) : Entry.Size == 0);
    Text.append(Entry.Name).append(List.Table->origin(Entry));
    Text += std::to_string(Entry.Start.Value + Entry.Size);
  }
  return Text;
}

static std::string readJitMap(const std::string &Path) {
  const auto Map = llvm::expectedToOptional(JitMapSymbols::read(Path));
  if (!Map)
    return "";
  return describeSymbols({{*Map, &(*Map)->table()}, Path, (*Map)->damage()});
}

static std::string readKallsyms(const std::string &Path) {
  Kallsyms List =
      findKallsyms({.Kallsyms = Path}, {}, KallsymsOrder::RunningOnly);
  return describeSymbols(List) + (List.moduleStart("mod") ? "+" : "-");
}

static std::string readMaps(const std::string &Path) {
  auto Maps = llvm::expectedToOptional(requests::ProcessMaps::read(Path));
  std::string Text;
  for (unsigned Bit = 0; Maps && Bit < 64; ++Bit) {
    RuntimeAddress Where(uint64_t(1) << Bit);
    if (const auto *Mapped = Maps->find(Where)) {
      require(Mapped->Start <= Where && Where < Mapped->End);
      Text += Mapped->Path + std::to_string(Mapped->offsetOf(Where).Value);
    }
  }
  return Text;
}

void llperf::fuzz(std::string_view Input) {
  constexpr std::array Readers{readJitMap, readKallsyms, readMaps};
  if (Input.empty())
    return;
  auto *Read = Readers[static_cast<uint8_t>(Input.front()) % Readers.size()];
  Input.remove_prefix(1);
  std::string Saved;
  for (char Byte : Input)
    Saved += Byte == '\n' ? " \t\r\n" : std::string(1, Byte);
  require(Read(ScratchFile(Input).path()) == Read(ScratchFile(Saved).path()));
}
