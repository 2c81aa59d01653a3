#include "Support/Diagnostics.h"
#include "Support/Text.h"
#include "Symbolize/CodeLoader.h"
#include "Symbolize/SourceFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

namespace llperf {
namespace {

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
  const auto Add = [&](const std::string &Place) {
    for (const std::string &Form : {Place, withoutDotDots(Place)})
      if (!llvm::is_contained(Places, Form))
        Places.push_back(Form);
  };
  for (const auto &[Old, New] : Where.Map)
    for (const auto Shorten : {tidied, withoutDotDots}) {
      const std::string Folder = Shorten(Old), Short = Shorten(Path);
      llvm::StringRef Rest = Short;
      // `.` stands before every relative path.
      if (Folder.empty()
              ? !Rest.starts_with("/")
              : Rest.consume_front(Folder) &&
                    (Rest.empty() || Rest.starts_with("/") || Folder == "/"))
        Add(tidied((New.empty() ? "." : New) + "/" + Rest.str()));
    }
  if (!Where.Prefix.empty() && Path.starts_with('/')) {
    size_t Rest = 0;
    for (unsigned Left = Where.PrefixStrip;
         Left != 0 && Path.find('/', Rest + 1) != std::string::npos; --Left)
      Rest = Path.find('/', Rest + 1);
    Add(Where.Prefix + Path.substr(Rest));
  }
  if (!SymFs.empty())
    Add(SymFs + "/" + Path);
  Add(Path);
  return Places;
}

/// A network that wants you to sign in answers any request with a page.
bool isWebPageInPlaceOf(const SourceFile &File, llvm::StringRef Text) {
  Text = Text.ltrim();
  return (Text.starts_with_insensitive("<html") ||
          Text.starts_with_insensitive("<!doctype html")) &&
         !llvm::sys::path::extension(File.Path).contains("htm");
}

/// When the object was built at the latest, or zero if that is unknown. Copies
/// of its files may be younger.
int64_t builtBy(const MappedObject &Object) {
  int64_t Earliest = Object.RecordedAt;
  for (const std::string &Path : {Object.Sources.Code, Object.Sources.Dwarf})
    // A download may have no date.
    if (const auto File = FileIdentity::of(Path); File && File->ModifiedAt > 0)
      Earliest = std::min(Earliest ? Earliest : INT64_MAX, File->ModifiedAt);
  return Earliest;
}

class SourceFinder {
public:
  SourceFinder(const SourceSearch &Where, SearchContext &Search,
               Diagnostics &Diags)
      : Where(Where), Search(Search), Diags(Diags) {}

  void findText(SourceFile &File, const MappedObject &Object) {
    for (const std::string &Place :
         placesOf(File.Path, Where, Search.Options.SymFs))
      if (tryPlace(File, Place)) {
        // A runtime's scripts are not built.
        if (File.Checksum.empty() && Object.Kind != ObjectKind::Jit)
          checkAge(Place, Object);
        return;
      }
    if (!Search.Options.Debuginfod)
      return;
    const auto Take = [&](const std::string &Fetched) {
      const auto Sent = llvm::expectedToOptional(MappedFile::open(Fetched));
      if (Sent && isWebPageInPlaceOf(File, Sent->bytes()))
        return makeError("it is a web page");
      tryPlace(File, Fetched);
      return llvm::Error(llvm::Error::success());
    };
    if (llvm::Error Failure = Search.Servers.fetch(Debuginfod::Kind::Source,
                                                   Object.Id, Take, File.Path))
      Diags.warn(llvm::toString(std::move(Failure)));
  }

  /// Once for each object, since a fresh checkout makes every file newer.
  void warnOfNewerFiles() const {
    for (const auto &[Object, Paths] : Newer)
      Diags.warn(Paths.front() +
                 (Paths.size() > 1
                      ? " (and " + std::to_string(Paths.size() - 1) + " more)"
                      : "") +
                 " is newer than " + Object +
                 "; if it was edited after the build, its lines are wrong: "
                 "give the right version with --source-map OLD=NEW");
  }

private:
  /// Keeps the first text found, until one matches the checksum. True if it
  /// does.
  bool tryPlace(SourceFile &File, const std::string &Place) {
    std::optional<MappedFile> Opened;
    if (llvm::Error Refused = openSourceFile(Place).moveInto(Opened))
      Diags.warn(llvm::toString(std::move(Refused)));
    if (!Opened)
      return false;
    Search.Options.OnRead(Place);
    const bool Matches = matchesChecksum(File, Opened->bytes());
    if (Matches || !File.Text)
      File.Text = Opened->bytes();
    return Matches;
  }

  void checkAge(const std::string &Place, const MappedObject &Object) {
    const int64_t Built = builtBy(Object);
    if (Built != 0 &&
        FileIdentity::of(Place).value_or(FileIdentity()).ModifiedAt > Built)
      Newer[Object.Name].push_back(Place);
  }

  const SourceSearch &Where;
  SearchContext &Search;
  Diagnostics &Diags;
  /// By the name of their object.
  std::map<std::string, std::vector<std::string>> Newer;
};

} // namespace

void loadSourceText(Profile &Named, std::span<const SymbolId> Functions,
                    const SourceSearch &Where, SearchContext &Search,
                    Diagnostics &Diags) {
  SourceFinder Finder(Where, Search, Diags);
  std::vector<bool> Seen(Named.Sources.size());
  for (SymbolId Which : Functions) {
    const Symbol &Function = Named.Symbols[Which];
    for (const CodeLine &Line : Named.Code[Function.Code].Lines) {
      if (!Line.File || Seen[Line.File.Index])
        continue;
      Seen[Line.File.Index] = true;
      SourceFile &File = Named.Sources[Line.File];
      if (!File.Text)
        Finder.findText(File, Named.Objects[Function.Object]);
      if (File.Text && !matchesChecksum(File, *File.Text))
        Diags.warn(File.Path +
                   ": the source differs from what was compiled (its checksum "
                   "is not the one in the debug information), so its lines may "
                   "be wrong; give the right version with --source-map "
                   "OLD=NEW");
    }
  }
  Finder.warnOfNewerFiles();
}

} // namespace llperf
