#include "Symbolize/MakeIndex.h"

#include "Index/IndexedFrames.h"
#include "Index/Preference.h"
#include "Index/SymbolPages.h"
#include "Object/Plt.h"
#include "Support/Diagnostics.h"
#include "Support/Timings.h"
#include "Support/WholeFile.h"
#include "Symbolize/ModuleCache.h"

namespace llperf {

/// The functions of .eh_frame that no symbol with a size of its own covers.
static SymbolTable unnamedFunctions(const ImagePtr &Code,
                                    const SymbolTable &Symbols) {
  SymbolTable::Contents Unnamed;
  for (const auto [Start, End] : EhFrame(Code).ranges())
    if (const SymbolEntry *Named = Symbols.find(Start);
        !Named || !Named->HasOwnSize || !Named->contains(End - 1) ||
        *Named->Name == '\0')
      Unnamed.Entries.push_back({Start, End - Start});
  return SymbolTable(std::move(Unnamed));
}

static void writeAllSymbols(Module &Source, IndexFileWriter &Out) {
  const SymbolTable &Symbols = Source.symbols();
  index::writeSymbols(Symbols, IndexTable::Symbols, Out);
  index::writeOrigins(Symbols, Out);
  if (const ImagePtr Code = Source.files().code()) {
    if (!Code->isRelocatable())
      index::writeSymbols(readPltStubs(*Code, Symbols), IndexTable::PltStubs,
                          Out);
    index::writeSymbols(unnamedFunctions(Code, Symbols),
                        IndexTable::UnnamedFunctions, Out);
  }
}

/// Whether a sound index is there already, and was made from more.
static bool holdsRicherIndex(const std::string &Path, const BuildId &Id,
                             const IndexSummary &New) {
  auto File = llvm::expectedToOptional(MappedFile::open(Path));
  const auto Old =
      File ? llvm::expectedToOptional(IndexFile::parse(*File, Path, Id))
           : std::nullopt;
  return Old && index::isPoorer(New, (*Old)->summary());
}

std::vector<std::vector<std::string>>
groupByBuildId(std::span<const std::string> Paths) {
  std::vector<std::vector<std::string>> Groups;
  std::map<BuildId, size_t> GroupOf;
  for (const std::string &Path : Paths) {
    const auto Image = llvm::expectedToOptional(ElfImage::open(Path, {}));
    size_t Number = Groups.size();
    if (Image && !(*Image)->buildId().empty())
      Number = GroupOf.try_emplace((*Image)->buildId(), Number).first->second;
    Groups.resize(std::max(Groups.size(), Number + 1));
    Groups[Number].push_back(Path);
  }
  return Groups;
}

llvm::Expected<std::string> makeIndex(const std::string &Path,
                                      const BuildId &Id, SearchOptions Search,
                                      const Runtime &Run) {
  const std::string Folder = std::exchange(Search.IndexDir, "");
  Search.Reader = DwarfReader::Fast;
  ModuleCache Modules(std::move(Search));
  std::shared_ptr<Module> Source;
  if (llvm::Error Failure = Modules.open(Path, Id).moveInto(Source))
    return Failure;
  ObjectFiles &Files = Source->files();
  const std::string Name = Path.empty() ? Id.hex() : Path;
  if (Source->isListed() || !Files.primary())
    return makeError(Name + ": only an ELF file can be indexed, and these "
                            "names come from a list");
  const ImagePtr Binary = Files.code() ? Files.code() : Files.primary();
  if (Binary->buildId().empty())
    return makeError(Name + ": it has no build id to name an index by; link it "
                            "with -Wl,--build-id");

  IndexFileWriter Out;
  std::optional<Timings::Scope> Pass(std::in_place, Run.Timers, "symbols");
  writeAllSymbols(*Source, Out);
  IndexSummary Summary{Files.coverage(ObjectFiles::Reach::Servers),
                       Source->provenance().IsStripped,
                       Source->provenance().IsDamaged};
  Pass.emplace(Run.Timers, "debug information");
  // The options above make it our own reader.
  if (auto *Dwarf = static_cast<dwarf::DebugInfo *>(Source->debugInfo())) {
    index::writeFrames(*Dwarf, Run.Threads, Out);
    Summary.Problems = Dwarf->takeProblems();
  }
  for (const std::string &Problem : Summary.Problems)
    Run.Diags.warn((Source->debugFile()->path() + ": ").append(Problem));
  for (const std::string &Message : Source->takeWarnings())
    Run.Diags.warn(Message);

  Pass.emplace(Run.Timers, "compress");
  llvm::Expected<std::string> Bytes = Out.finish(Summary, *Binary, Run.Threads);
  if (!Bytes)
    return makeError(Name + ": " + llvm::toString(Bytes.takeError()));
  const std::string Target = IndexFile::pathFor(Folder, Binary->buildId());
  if (holdsRicherIndex(Target, Binary->buildId(), Summary)) {
    Run.Diags.warn(Name + ": the index that is there was made from more "
                          "complete files, so it is kept");
    return Target;
  }
  if (llvm::Error Failure = writeWholeFile(Target, *Bytes))
    return Failure;
  if (!Source->debugInfo())
    Run.Diags.warn(Name + ": no debug information was found, so its index has "
                          "names but no lines");
  return Target;
}

} // namespace llperf
