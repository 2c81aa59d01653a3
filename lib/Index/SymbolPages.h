// Tables of symbols in an index: how they are written, and read.
#pragma once

#include "Object/IndexFile.h"
#include "Object/SymbolSource.h"

#include <mutex>

namespace llperf::index {

void writeSymbols(const SymbolTable &Table, IndexTable Which,
                  IndexFileWriter &Out);
void writeOrigins(const SymbolTable &Table, IndexFileWriter &Out);

/// Reads only the pages that are asked about, and keeps them.
class IndexedSymbols final : public SymbolSource {
public:
  IndexedSymbols(std::shared_ptr<const IndexFile> Opened, IndexTable Which)
      : Index(std::move(Opened)), Which(Which), Reader(*Index),
        Pages(Index->pageCount(Which)) {}

  const SymbolEntry *find(LinkAddress Where) override;
  std::string_view origin(const SymbolEntry &Entry) override;
  const SymbolTable &table() override;

private:
  void decode(size_t Page, bool WithBorrowed, SymbolTable::Contents &Into);
  const std::vector<const char *> &origins();

  std::shared_ptr<const IndexFile> Index;
  IndexTable Which;
  IndexFile::PageReader Reader;
  std::vector<std::unique_ptr<SymbolTable>> Pages;
  std::optional<SymbolTable> Whole;

  std::once_flag OriginsRead;
  std::string OriginText;
  std::vector<const char *> Origins;
};

} // namespace llperf::index
