#ifndef LLPERF_DWARF_LINETABLE_H
#define LLPERF_DWARF_LINETABLE_H

#include "Dwarf/DwarfFile.h"
#include "Dwarf/Frame.h"
#include "Dwarf/RangeMap.h"

#include <atomic>
#include <span>
#include <vector>

namespace llperf::dwarf {

/// One line program. Its rows are never stored: the first lookup runs it once
/// and keeps the machine's state every few rows, and each lookup resumes from
/// the nearest. file() is safe on any thread; the rest is for one at a time.
class LineTable {
public:
  /// Data is the table from its length field on. A damaged one has no files or
  /// rows. With no CompilationFolder, DWARF 5's own is used.
  LineTable(DwarfFile &File, Bytes Data, const char *CompilationFolder);

  uint16_t version() const { return Params.Version; }

  /// Null if there is no such file.
  const SourceFile *file(uint64_t Index);

  /// Does the work of the first lookup now.
  void index();

  /// Sets the file, line, column and discriminator, if a row covers Address.
  bool find(uint64_t Address, Frame &Result);

  /// Appends the addresses of the rows after Low and before High, in Low's
  /// sequence. False if it is in none.
  bool appendRows(uint64_t Low, uint64_t High, std::vector<uint64_t> &Result);

  /// The live code that the table covers.
  void forEachRange(llvm::function_ref<void(uint64_t, uint64_t)> Visit);

private:
  struct FileEntry {
    const char *Name = nullptr;
    uint64_t Folder = 0;
    const char *Checksum = nullptr;
    std::atomic<const SourceFile *> Joined = nullptr;
  };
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
  struct PathEntry {
    const char *Name;
    uint64_t Folder;
    const char *Checksum = nullptr;
  };

  bool readHeader(Cursor &Table);
  void readOldPaths(Cursor &From, std::vector<PathEntry> &Names);
  std::vector<PathEntry> readPaths(Cursor &From);
  template <typename RowFn, typename EndFn>
  bool run(Row State, RowFn OnRow, EndFn OnEnd) const;
  const Row *checkpointBefore(uint64_t Address);

  DwarfFile &File;
  const char *CompilationFolder;
  dw::FormParams Params{};
  uint8_t InstructionLength = 1, OpcodeBase = 1, LineRange = 1;
  int32_t LineBase = 0;
  Bytes OperandCounts, Program;
  std::vector<const char *> Folders;
  std::span<FileEntry> Files;

  bool Indexed = false;
  std::span<const Row> Checkpoints;
  std::vector<Sequence> Sequences;
  RangeMap SequenceByAddress;

  uint64_t LastAddress = 0;
  const RangeMap::Range *LastRange = nullptr;
  const Row *LastCheckpoint = nullptr;
};

} // namespace llperf::dwarf

#endif
