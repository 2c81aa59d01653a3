#include "Object/GivenFiles.h"

#include "Object/ElfImage.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fs = llvm::sys::fs;

namespace llperf {

static llvm::Expected<BuildId> idOf(const std::string &Path) {
  llvm::Expected<ImagePtr> Image = ElfImage::open(Path, BuildId());
  if (!Image)
    return Image.takeError();
  if ((*Image)->buildId().empty())
    return makeError("it has no build id to be matched by; put it at its "
                     "recorded path under DIR, and use --symfs DIR");
  return (*Image)->buildId().asRecorded();
}

llvm::Error GivenFiles::check(const std::string &Path) {
  if (fs::is_directory(Path))
    return llvm::Error::success();
  llvm::Error Failure = idOf(Path).takeError();
  return Failure ? makeError(Path + ": " + toString(std::move(Failure)))
                 : llvm::Error::success();
}

void GivenFiles::scan() {
  for (const std::string &Path : Paths) {
    std::vector<std::string> Files{Path};
    std::error_code Failure;
    // Links to folders are not followed, since they can form loops. A folder
    // that cannot be read is passed over.
    for (fs::recursive_directory_iterator Entry(Path, Failure, false), End;
         Entry != End; Entry.increment(Failure))
      Files.push_back(Entry->path());
    llvm::sort(Files);
    for (std::string &File : Files)
      if (const auto Id = llvm::expectedToOptional(idOf(File)))
        ById[*Id].push_back(std::move(File));
  }
}

std::vector<std::string> GivenFiles::withId(const BuildId &Id,
                                            llvm::StringRef Path) {
  std::call_once(Scanned, [&] { scan(); });
  const auto Found = ById.find(Id.asRecorded());
  if (Found != ById.end())
    return Found->second;
  std::vector<std::string> Namesakes;
  const std::string Name = llvm::sys::path::filename(Path).str();
  for (const std::string &Given : Paths)
    if (llvm::is_contained({Name, Name + ".debug"},
                           llvm::sys::path::filename(Given)) &&
        !fs::is_directory(Given))
      Namesakes.push_back(Given);
  return Namesakes;
}

} // namespace llperf
