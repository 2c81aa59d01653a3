#pragma once

#include "Dwarf/DwarfFile.h"
#include "Dwarf/RangeMap.h"

namespace llperf::dwarf {

/// A line table's instructions, and how to read them.
struct LineProgram {
  Bytes Code;
  uint8_t InstructionLength = 1, OpcodeBase = 1, LineRange = 1;
  int32_t LineBase = 0;
  /// For each opcode from one up to OpcodeBase.
  Bytes OperandCounts;
};

/// One line program, with its source files. Its rows are never stored: the
/// first lookup runs it once and keeps the machine's state every few rows, and
/// each lookup resumes from the nearest. Safe on any thread.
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

  /// Data is the table from its length field on. A damaged one has no files or
  /// code. With no CompilationFolder, DWARF 5's own is used.
  LineTable(DwarfFile &File, Bytes Data, const char *CompilationFolder);

  uint16_t version() const { return Params.Version; }
  /// Null if there is no such file.
  const SourceFile *file(uint64_t Index);

  /// Does the work of the first lookup now.
  void index() {
    std::call_once(Indexed, [this] { takeCheckpoints(); });
  }

  /// Sets the file, line, column and discriminator, if a row covers Address.
  bool find(uint64_t Address, Hint &Last, Frame &Result);
  /// The same for Depth::NonzeroLines.
  bool findNonzero(uint64_t Address, Hint &Last, Frame &Result);

  /// Appends the addresses of the rows after Low and before High, in Low's
  /// sequence. False if it is in none.
  bool appendRows(uint64_t Low, uint64_t High, std::vector<uint64_t> &Result);
  /// Appends the address of each live row, and the end of each sequence. Since
  /// units may share a table, later calls append nothing.
  void appendAllRowsOnce(std::vector<uint64_t> &Result);

  /// The live code that the table covers.
  void forEachRange(llvm::function_ref<void(uint64_t, uint64_t)> Visit);

private:
  struct PathEntry {
    const char *Name = "";
    uint64_t Folder = 0;
    const char *Checksum = nullptr;
  };
  struct FileEntry : PathEntry {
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

  bool readHeader(ByteCursor &Table);
  std::vector<PathEntry> readOldPaths(ByteCursor &From);
  std::vector<PathEntry> readPaths(ByteCursor &From);

  template <typename RowFn, typename EndFn>
  bool run(Row State, RowFn OnRow, EndFn OnEnd) const;
  void takeCheckpoints();
  const Row *checkpointBefore(uint64_t Address, Hint &Last);
  void describe(const Row &Found, Frame &Result);

  DwarfFile &File;
  const char *CompilationFolder;
  dw::FormParams Params{};
  LineProgram Program;
  std::vector<const char *> Folders;
  std::span<FileEntry> Files;

  std::once_flag Indexed;
  std::atomic<bool> RowsWereListed = false;
  std::span<const Row> Checkpoints;
  std::vector<Sequence> Sequences;
  RangeMap SequenceByAddress;
};

} // namespace llperf::dwarf
