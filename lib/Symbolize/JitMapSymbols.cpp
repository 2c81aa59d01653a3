#include "Symbolize/JitMapSymbols.h"

#include "Object/JitCode.h"

#include "llvm/Support/Path.h"

namespace llperf {

bool isJitMapPath(const std::string &Path) {
  llvm::StringRef Name = llvm::sys::path::filename(Path);
  return Name.starts_with("perf-") && Name.ends_with(".map");
}

llvm::Expected<SymbolList> readJitMapSymbols(const std::string &Path) {
  llvm::Expected<JitCode> Code = JitCode::readMap(Path);
  if (!Code)
    return makeError(Path + ": " + llvm::toString(Code.takeError()));
  std::vector<JitCode::Question> Starts;
  for (const JitFunction &Function : Code->functions())
    Starts.push_back({Function.Start});
  std::vector<JitCode::Answer> Latest = Code->find(Starts);

  SymbolTable::Contents Live;
  for (size_t Index = 0; Index < Latest.size(); ++Index)
    if (const JitFunction &Function = Code->functions()[Index];
        Latest[Index].Function == &Function)
      Live.Entries.push_back({.Start = LinkAddress(Function.Start.Value),
                              .Size = Function.Size,
                              .Name = Live.keep(Function.Name),
                              .MayHaveVersion = false});
  return SymbolList{std::make_shared<const SymbolTable>(std::move(Live)), Path,
                    Code->damage()};
}

} // namespace llperf
