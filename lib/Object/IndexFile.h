// The container of an index. docs/indexes.md describes the whole format.
//
// An index is a few tables, each cut into pages that are compressed apart. A
// directory gives each page's key, which is the first address or number that
// the page holds. So a lookup searches the mapped directory, and inflates one
// page of a few kilobytes.
#pragma once

#include "Object/ElfImage.h"
#include "Support/Parallel.h"

#include <array>

struct ZSTD_DCtx_s; // NOLINT: zstd chose the name.

namespace llperf {

enum class IndexTable : uint8_t {
  /// One page each: the IndexSummary, the binary's headers, and the STT_FILE
  /// names.
  Summary,
  Outline,
  Origins,
  /// By address.
  Symbols,
  PltStubs,
  UnnamedFunctions,
  Rows,
  Variables,
  /// By number.
  Declarations,
  SourceFiles,
};
constexpr size_t IndexTableCount = size_t(IndexTable::SourceFiles) + 1;

/// How much a binary's files tell. An index keeps that of its sources, so that
/// richer files can be told from it without reading them.
struct Coverage {
  /// In the largest .symtab.
  uint64_t Symbols = 0;
  /// Of .debug_info and .debug_line, once inflated.
  uint64_t DwarfBytes = 0;
  /// Whether the binary itself was there, and not only its debug file.
  bool HasCode = false;
};

struct IndexSummary {
  Coverage Sources;
  /// As in SymbolProvenance.
  bool IsStripped = false, HasDamagedSymbols = false;
  /// What was missing or damaged in the DWARF.
  std::vector<std::string> Problems;
};

/// Safe on any thread.
class IndexFile {
public:
  static constexpr uint32_t Version = 1;

  /// Where the index of an id lies, however perf cut or padded that.
  static std::string pathFor(const std::string &Folder, const BuildId &Id);

  /// Checks every byte. Errors are as those of ElfImage::parse.
  static llvm::Expected<std::shared_ptr<const IndexFile>>
  parse(MappedFile File, const std::string &Path, const BuildId &Wanted);

  const IndexSummary &summary() const { return Summary; }
  /// The binary's id, segments and sections, under the index's path. It stands
  /// in for a debug file that has no symbols.
  const ImagePtr &outline() const { return Outline; }

  size_t pageCount(IndexTable Which) const {
    return Tables[size_t(Which)].Count;
  }
  uint64_t key(IndexTable Which, size_t Page) const;
  /// The last page whose key is at most Key.
  std::optional<size_t> pageWith(IndexTable Which, uint64_t Key) const;

  /// Inflates pages. Each thread needs its own.
  class PageReader {
  public:
    explicit PageReader(const IndexFile &Index) : Index(Index) {}

    /// Empty, with the damage reported, if it cannot be inflated.
    std::string read(IndexTable Which, size_t Page);

  private:
    struct Free {
      void operator()(ZSTD_DCtx_s *Context) const;
    };

    const IndexFile &Index;
    std::unique_ptr<ZSTD_DCtx_s, Free> Context;
  };

  /// For what passes the checksum, and still makes no sense.
  void reportDamage() const;

private:
  explicit IndexFile(MappedFile File) : File(std::move(File)) {}

  llvm::Error readDirectory();
  uint64_t directoryWord(size_t Entry, size_t Word) const;

  struct Extent {
    size_t First = 0, Count = 0;
  };

  MappedFile File;
  std::array<Extent, IndexTableCount> Tables;
  std::string_view Directory, Pages;
  IndexSummary Summary;
  ImagePtr Outline;
};

/// Gathers the pages of an index, and then lays them out.
class IndexFileWriter {
public:
  /// The pages of a table must come in the order of their keys.
  void addPage(IndexTable Which, uint64_t Key, std::string Bytes);
  /// Whether it has passed a limit, so that finish will fail.
  bool isTooLarge() const { return IsTooLarge; }

  llvm::Expected<std::string> finish(const IndexSummary &Summary,
                                     const ElfImage &Binary, Workers Threads);

private:
  struct Page {
    uint64_t Key;
    std::string Bytes;
  };

  std::array<std::vector<Page>, IndexTableCount> Tables;
  uint64_t Total = 0;
  bool IsTooLarge = false;
};

/// Puts the checksum of an index's bytes in its header.
void sealIndex(std::string &Bytes);

} // namespace llperf
