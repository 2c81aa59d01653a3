#include "Index/Preference.h"

#include "Object/GoTable.h"

namespace llperf::index {

using Reach = ObjectFiles::Reach;

/// The binary adds what it exports, MiniDebugInfo and Go's functions.
static auto symbolsIn(const Coverage &Of) {
  return std::pair(Of.Symbols, Of.HasCode);
}

std::shared_ptr<const IndexFile> forSymbols(ObjectFiles &Files) {
  std::shared_ptr<const IndexFile> Index = Files.index();
  if (!Index)
    return nullptr;
  const Coverage &Indexed = Index->summary().Sources;
  // Servers are asked only for what no local file has.
  if (Indexed.Symbols == 0 && !Files.symbols(Reach::Servers).empty())
    return nullptr;
  return symbolsIn(Files.coverage()) > symbolsIn(Indexed) ? nullptr : Index;
}

std::shared_ptr<const IndexFile> forFrames(ObjectFiles &Files) {
  std::shared_ptr<const IndexFile> Index = Files.index();
  if (!Index || (Index->pageCount(IndexTable::Rows) == 0 &&
                 Index->pageCount(IndexTable::Variables) == 0))
    return nullptr;
  const IndexSummary &Made = Index->summary();
  // The .dwo file that was missing then, for one, may be here now.
  if ((Made.Sources.DwarfBytes == 0 || !Made.Problems.empty()) && Files.dwarf())
    return nullptr;
  const Coverage Local = Files.coverage();
  const bool AddsGoTable = Local.HasCode && !Made.Sources.HasCode &&
                           GoTable::mayBeIn(*Files.code(Reach::Local));
  return std::pair(Local.DwarfBytes, AddsGoTable) >
                 std::pair(Made.Sources.DwarfBytes, false)
             ? nullptr
             : Index;
}

bool isPoorer(const IndexSummary &New, const IndexSummary &Old) {
  const auto Rank = [](const IndexSummary &Of) {
    return std::tuple(Of.Sources.DwarfBytes != 0, Of.Problems.empty(),
                      Of.Sources.DwarfBytes, symbolsIn(Of.Sources));
  };
  return Rank(New) < Rank(Old);
}

} // namespace llperf::index
