#pragma once

#include "Dwarf/LlvmDebugInfo.h"
#include "Dwarf/RangeMap.h"
#include "Object/EhFrame.h"
#include "Object/ElfSymbols.h"
#include "Object/Kallsyms.h"
#include "Support/Parallel.h"
#include "Symbolize/NameIndex.h"

namespace llperf {

/// The addresses of the sections of one kind, of which there may be any number.
dwarf::RangeMap sectionRanges(const ElfImage &Image,
                              bool (*IsWanted)(const ElfSection &));

/// All that is known of one binary, each part read on first use and then kept.
/// Whatever it hands out lives as long as it does. One thread at a time may use
/// a module; different modules share nothing that changes.
class Module {
public:
  explicit Module(std::shared_ptr<ObjectFiles> Files)
      : Files(std::move(Files)) {}
  /// A kernel or JIT code, in the addresses of the list that gives its names.
  /// Files supplies the lines, if it finds a vmlinux.
  Module(std::shared_ptr<ObjectFiles> Files, const SymbolList &List)
      : Module(std::move(Files), std::make_shared<TabledSymbols>(List.Table),
               {List.Path, List.Damage}) {}
  /// The same for any list. Its problem's Message may be empty.
  Module(std::shared_ptr<ObjectFiles> Files, std::shared_ptr<SymbolSource> List,
         const FileProblem &OfList);
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;

  /// The images, and the files refused.
  ObjectFiles &files() { return *Files; }
  /// Whether the names come from a list, not from the binary.
  bool isListed() const { return IsListed; }
  std::optional<LinkAddress> linkAddress(FileOffset Offset);

  /// The function, variable or PLT stub (`puts@plt`) at an address, or null.
  const SymbolEntry *symbolAt(LinkAddress Where);
  /// The STT_FILE name of a local symbol, or nothing. Safe on any thread.
  std::string_view sourceFileOf(const SymbolEntry &Symbol);
  /// Where symbolAt finds nothing: the function's range, from .eh_frame.
  std::optional<LinkRange> unnamedFunctionAt(LinkAddress Where);
  /// Where symbolAt's answers come from.
  const SymbolProvenance &provenance();
  /// All that symbolAt knows, less the PLT. From an index that takes far longer
  /// than a few lookups.
  const SymbolTable &symbols() { return symbolSource().table(); }

  /// The symbols by name.
  NameIndex &byName();

  struct Answers {
    std::vector<const SymbolEntry *> Symbols;
    dwarf::FrameTable Frames;

    /// Innermost first; empty where there is no debug information.
    std::span<const dwarf::Frame> frames(size_t Index) const {
      return Index < Frames.size() ? Frames[Index]
                                   : std::span<const dwarf::Frame>();
    }
  };
  /// Addresses may come in any order, and repeat. Without DWARF, the table is
  /// empty.
  dwarf::FrameTable frames(std::span<const LinkAddress> Addresses,
                           dwarf::Depth Wanted, Workers Threads = {});
  /// symbolAt and frames for a batch, read side by side.
  Answers lookup(std::span<const LinkAddress> Addresses, dwarf::Depth Wanted,
                 Workers Threads = {});

  /// As FrameSource::changesIn; empty without DWARF.
  std::vector<LinkAddress> changesIn(LinkAddress Start, uint64_t Size);
  /// The bytes from there on, as far as a file has them.
  std::string_view codeAt(LinkAddress Where);

  /// Where a symbol's function or variable is declared, or null.
  const dwarf::Declaration *declarationOf(const SymbolEntry &Symbol);
  /// Those of the function at an address. LLVM reads them, and no index has
  /// them.
  std::vector<dwarf::Local> localsAt(LinkAddress Where);

  /// The outline in the index that gives its frames, or the file with its DWARF
  /// or, failing that, with Go's table. Null if there is none.
  ImagePtr debugFile();
  /// Null if there is no such file.
  dwarf::FrameSource *debugInfo();
  /// Whether the frames come from an index.
  bool isIndexed() { return debugFile() && FramesIndex; }

  /// What has so far been found missing or damaged in the files that are used.
  std::span<const FileProblem> problems();
  /// Whole messages about what has gone wrong since the last call: debug files
  /// refused, missing or damaged.
  std::vector<std::string> takeWarnings();

private:
  SymbolSource &symbolSource();
  /// Null unless there is an index that was made with the binary.
  std::unique_ptr<SymbolSource> indexedWithCode(IndexTable Which);
  const SymbolEntry *pltStubAt(LinkAddress Where);
  /// What to add to an address to have that of a file of the same binary.
  std::optional<uint64_t> slideTo(const ImagePtr &Image);

  /// Names and DWARF are loaded on different threads, and share only this.
  std::shared_ptr<ObjectFiles> Files;
  bool IsListed = false;

  std::optional<ImagePtr> Layout;
  std::shared_ptr<SymbolSource> Symbols;
  SymbolProvenance Provenance;
  dwarf::RangeMap PltRanges;
  std::unique_ptr<SymbolSource> Plt, IndexedFunctions;
  std::optional<EhFrame> CallFrames;
  std::optional<NameIndex> ByName;

  /// Null if there is none; absent until it is looked for.
  std::optional<ImagePtr> DwarfFile;
  std::shared_ptr<const IndexFile> FramesIndex;
  std::shared_ptr<const GoTable> Go;
  bool SoughtDwarf = false, SoughtLocals = false;
  std::unique_ptr<dwarf::FrameSource> Dwarf;
  std::unique_ptr<dwarf::LlvmDebugInfo> Locals;
  /// What to add to an address to have the DWARF's.
  uint64_t DwarfSlide = 0;
  std::vector<FileProblem> Problems;
  size_t RefusalsReported = 0, ProblemsReported = 0;
};

} // namespace llperf
