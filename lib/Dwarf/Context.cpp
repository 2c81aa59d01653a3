#include "Dwarf/Context.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace llperf::dwarf {

namespace path = llvm::sys::path;

ImagePtr Context::openSupplement(const std::string &Path, const BuildId &Id) {
  std::lock_guard Guard(CompanionLock);
  return Others.OpenSupplement ? Others.OpenSupplement(Path, Id) : nullptr;
}

ImagePtr Context::openSplit(const std::string &Path) {
  std::lock_guard Guard(CompanionLock);
  return Others.OpenSplit ? Others.OpenSplit(Path) : nullptr;
}

static bool isAbsolute(llvm::StringRef Path) {
  return Path.starts_with("/") || path::is_absolute(Path, path::Style::windows);
}

const SourceFile *Context::sourceFile(const char *CompilationFolder,
                                      const char *Folder, const char *Name,
                                      const char *Checksum) {
  std::lock_guard Guard(FileLock);
  const SourceFile *&Known = FileByParts[{CompilationFolder, Folder, Name}];
  if (Known)
    return Known;

  llvm::SmallString<256> Relative, Whole;
  if (*Folder && !isAbsolute(Name))
    Relative = Folder;
  path::append(Relative, Name);
  if (!isAbsolute(Relative))
    Whole = CompilationFolder;
  path::append(Whole, Relative);

  std::span<char> Text = Memory.copy<char>(Whole);
  SourceFile &File = Memory.make<SourceFile>(1).front();
  File.Path = {Text.data(), Text.size()};
  File.RelativePath = File.Path.substr(Whole.size() - Relative.size());
  if (Checksum)
    File.Checksum = {Checksum, 16};
  return Known = &File;
}

void Context::reportLoss(const ElfImage &Image, std::string_view Part,
                         const llvm::Twine &Fault) {
  report(std::string(Part) + (&Image == &Main ? "" : " of " + Image.path()) +
         " " + Fault.str() +
         ", so source lines and inlined functions may be missing or wrong");
}

std::vector<std::string> Context::takeProblems() {
  // One message for them all, since a program can have thousands.
  std::vector<std::string> Missing = MissingSplitFiles.take();
  if (size_t Count = Missing.size())
    report("split debug file " + Missing.front() +
           (Count > 1 ? " (and " + std::to_string(Count - 1) + " more)" : "") +
           " is missing or from another build, so inlined functions are "
           "not shown; put the .dwo files or their .dwp package beside "
           "the binary");
  return Problems.take();
}

} // namespace llperf::dwarf
