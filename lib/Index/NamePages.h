// The declarations and source files of an index, which rows refer to by number.
// Each is stored once. They are numbered in the order of the code that first
// needs them, so those of one function mostly share a page.
#pragma once

#include "Dwarf/FrameSource.h"
#include "Object/IndexFile.h"

#include "absl/container/flat_hash_map.h"
#include "llvm/ADT/DenseMap.h"

#include <atomic>

namespace llperf::index {

class NamePageWriter {
public:
  NamePageWriter(dwarf::FrameSource &Source, IndexFileWriter &Out)
      : Source(Source), Out(Out) {}

  /// From one on. Null is zero.
  uint32_t number(const dwarf::SourceFile *File);
  uint32_t number(const dwarf::Declaration *Declared);
  /// Writes the pages that are not full.
  void finish();

private:
  struct Table {
    explicit Table(IndexTable Which) : Which(Which) {}

    IndexTable Which;
    absl::flat_hash_map<std::string, uint32_t> ByContent;
    llvm::DenseMap<const void *, uint32_t> BySource;
    std::string Page;
  };

  uint32_t intern(Table &Into, std::string &&Encoded);
  void endPage(Table &Of);

  dwarf::FrameSource &Source;
  IndexFileWriter &Out;
  Table Files{IndexTable::SourceFiles}, Declarations{IndexTable::Declarations};
};

struct IndexedDeclaration : dwarf::Declaration {
  /// As FrameSource::qualifiedName, where that is more than Name.
  std::string_view QualifiedName;
};

/// Reads only the pages that are asked about, and keeps them. Safe on any
/// thread that brings its own reader.
class IndexedNames {
public:
  explicit IndexedNames(const IndexFile &Index)
      : Index(Index), Files(Index.pageCount(IndexTable::SourceFiles)),
        Declarations(Index.pageCount(IndexTable::Declarations)) {}

  /// Null for zero, and for a number that the index lacks.
  const dwarf::SourceFile *file(uint32_t Number, IndexFile::PageReader &Reader);
  const IndexedDeclaration *declaration(uint32_t Number,
                                        IndexFile::PageReader &Reader);

private:
  template <typename T> struct Page {
    std::string Text;
    std::vector<T> Items;
  };
  /// Two threads may decode one page at once, and then the first keeps its own.
  template <typename T> struct Slot : std::atomic<const Page<T> *> {
    ~Slot() { delete this->load(); }
  };

  template <typename T, typename Decoder>
  const T *item(std::vector<Slot<T>> &Slots, IndexTable Which, uint32_t Number,
                IndexFile::PageReader &Reader, Decoder Decode);

  const IndexFile &Index;
  std::vector<Slot<dwarf::SourceFile>> Files;
  std::vector<Slot<IndexedDeclaration>> Declarations;
};

} // namespace llperf::index
