#include "Symbolize/JitMapSymbols.h"

#include "Object/JitCode.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace llperf {

bool isJitMapPath(const std::string &Path) {
  llvm::StringRef Name = llvm::sys::path::filename(Path);
  return Name.starts_with("perf-") && Name.ends_with(".map");
}

llvm::Expected<std::shared_ptr<const SymbolTable>>
readJitMapSymbols(const std::string &Path) {
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  if (!File)
    return makeError(Path + ": " + llvm::toString(File.takeError()));
  JitCode Code = JitCode::fromMap(std::move(*File));
  std::vector<JitCode::Question> Starts;
  for (const JitFunction &Function : Code.functions())
    Starts.push_back({Function.Start});
  std::vector<JitCode::Answer> Latest = Code.find(Starts);

  auto Names = std::make_shared<llvm::BumpPtrAllocator>();
  llvm::StringSaver Saver(*Names);
  SymbolTable::Contents Live;
  Live.Owners.push_back(Names);
  for (size_t Index = 0; Index < Latest.size(); ++Index)
    if (const JitFunction &Function = Code.functions()[Index];
        Latest[Index].Function == &Function)
      Live.Entries.push_back(
          {LinkAddress(Function.Start.Value), Function.Size,
           Saver.save(llvm::StringRef(Function.Name)).begin()});
  return std::make_shared<const SymbolTable>(std::move(Live));
}

} // namespace llperf
