#include "Support/Diagnostics.h"
#include "Support/Text.h"
#include "Symbolize/CodeLoader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

namespace llperf {
namespace {

/// Larger files are generated data, which nobody reads beside instructions.
constexpr size_t LargestSource = size_t(64) << 20;

bool matchesChecksum(const SourceFile &File, llvm::StringRef Text) {
  auto Matches = [&](llvm::StringRef Bytes) {
    return llvm::MD5::hash(llvm::arrayRefFromStringRef(Bytes)).digest() ==
           File.Checksum;
  };
  if (File.Checksum.empty() || Matches(Text))
    return true;
  // A checkout on another system may differ only in its line ends.
  std::string Plain(withoutByteOrderMark(Text));
  std::erase(Plain, '\r');
  return Matches(Plain);
}

/// Without `./`, doubled slashes or a last slash.
std::string tidied(llvm::StringRef Path) {
  llvm::SmallString<256> Tidy(Path);
  llvm::sys::path::remove_dots(Tidy);
  return std::string(Tidy);
}

std::vector<std::string> placesOf(const std::string &Path,
                                  const SourceSearch &Where,
                                  const std::string &SymFs) {
  std::vector<std::string> Places;
  const std::string Tidy = tidied(Path);
  for (const auto &[Old, New] : Where.Map) {
    const std::string Folder = tidied(Old);
    llvm::StringRef Rest = Tidy;
    // `.` stands before every relative path.
    if (Folder.empty()
            ? !Rest.starts_with("/")
            : Rest.consume_front(Folder) &&
                  (Rest.empty() || Rest.starts_with("/") || Folder == "/"))
      Places.push_back(tidied((New.empty() ? "." : New) + "/" + Rest.str()));
  }
  if (!SymFs.empty())
    Places.push_back(SymFs + "/" + Path);
  Places.push_back(Path);
  return Places;
}

/// Keeps the first text found, until one matches the checksum. True if it does.
bool tryPlace(SourceFile &File, const std::string &Place) {
  std::optional<MappedFile> Opened =
      llvm::expectedToOptional(MappedFile::open(Place));
  if (!Opened || Opened->bytes().size() > LargestSource)
    return false;
  const bool Matches = matchesChecksum(File, Opened->bytes());
  if (Matches || !File.Text)
    File.Text = Opened->bytes();
  return Matches;
}

void findText(SourceFile &File, const BuildId &Binary,
              const SourceSearch &Where, SearchContext &Search,
              Diagnostics &Diags) {
  for (const std::string &Place :
       placesOf(File.Path, Where, Search.Options.SymFs))
    if (tryPlace(File, Place))
      return;
  if (!Search.Options.Debuginfod || Binary.empty() ||
      !File.Path.starts_with('/'))
    return;
  llvm::Expected<std::string> Fetched =
      Search.Servers.fetchSource(Binary, File.Path);
  if (!Fetched)
    Diags.warn(llvm::toString(Fetched.takeError()));
  else if (!Fetched->empty())
    tryPlace(File, *Fetched);
}

} // namespace

void loadSourceText(Profile &Named, std::span<const SymbolId> Functions,
                    const SourceSearch &Where, SearchContext &Search,
                    Diagnostics &Diags) {
  std::vector<bool> Seen(Named.Sources.size());
  for (SymbolId Which : Functions) {
    const Symbol &Function = Named.Symbols[Which];
    for (const CodeLine &Line : Named.Code[Function.Code].Lines) {
      if (!Line.File || Seen[Line.File.Index])
        continue;
      Seen[Line.File.Index] = true;
      SourceFile &File = Named.Sources[Line.File];
      if (!File.Text)
        findText(File, Named.Objects[Function.Object].Id, Where, Search, Diags);
      if (File.Text && !matchesChecksum(File, *File.Text))
        Diags.warn(File.Path +
                   ": the source differs from what was compiled (its checksum "
                   "is not the one in the debug information), so its lines may "
                   "be wrong; give the "
                   "right version with --source-map OLD=NEW");
    }
  }
}

} // namespace llperf
