#ifndef LLPERF_DWARF_LINETABLE_H
#define LLPERF_DWARF_LINETABLE_H

#include "Dwarf/LineHeader.h"
#include "Dwarf/RangeMap.h"

#include <mutex>
#include <span>
#include <vector>

namespace llperf::dwarf {

/// One line program. Its rows are never stored: the first lookup runs it once
/// and keeps the machine's state every few rows, and each lookup resumes from
/// the nearest. Safe on any thread.
class LineTable {
  struct Row;

public:
  /// Where a caller's last lookup in this table ended. In a sorted batch the
  /// next is nearly always close after it.
  struct Hint {
    uint64_t Address = 0;
    const RangeMap::Range *Sequence = nullptr;
    const Row *Checkpoint = nullptr;
  };

  /// As for LineHeader.
  LineTable(DwarfFile &File, Bytes Data, const char *CompilationFolder)
      : File(File), Header(File, Data, CompilationFolder) {}

  uint16_t version() const { return Header.version(); }
  /// Null if there is no such file.
  const SourceFile *file(uint64_t Index) { return Header.file(Index); }

  /// Does the work of the first lookup now.
  void index();

  /// Sets the file, line, column and discriminator, if a row covers Address.
  bool find(uint64_t Address, Hint &Last, Frame &Result);

  /// Appends the addresses of the rows after Low and before High, in Low's
  /// sequence. False if it is in none.
  bool appendRows(uint64_t Low, uint64_t High, std::vector<uint64_t> &Result);

  /// The live code that the table covers.
  void forEachRange(llvm::function_ref<void(uint64_t, uint64_t)> Visit);

private:
  /// A row, and where in the program the next begins.
  struct Row {
    uint64_t Address = 0;
    uint32_t Resume = 0;
    uint32_t File = 1, Line = 1, Column = 0, Discriminator = 0;
  };
  struct Sequence {
    uint64_t End;
    uint32_t FirstCheckpoint, CheckpointCount;
  };

  template <typename RowFn, typename EndFn>
  bool run(Row State, RowFn OnRow, EndFn OnEnd) const;
  void takeCheckpoints();
  const Row *checkpointBefore(uint64_t Address, Hint &Last);

  DwarfFile &File;
  LineHeader Header;

  std::once_flag Indexed;
  std::span<const Row> Checkpoints;
  std::vector<Sequence> Sequences;
  RangeMap SequenceByAddress;
};

} // namespace llperf::dwarf

#endif
