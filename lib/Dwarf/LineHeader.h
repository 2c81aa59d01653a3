#ifndef LLPERF_DWARF_LINEHEADER_H
#define LLPERF_DWARF_LINEHEADER_H

#include "Dwarf/DwarfFile.h"
#include "Dwarf/Frame.h"

#include <atomic>
#include <span>
#include <vector>

namespace llperf::dwarf {

/// A line table's instructions, and how to read them.
struct LineProgram {
  Bytes Code;
  uint8_t InstructionLength = 1, OpcodeBase = 1, LineRange = 1;
  int32_t LineBase = 0;
  /// For each opcode from one up to OpcodeBase.
  Bytes OperandCounts;
};

/// The header of a line table, with its source files. Safe on any thread.
class LineHeader {
public:
  /// Data is the table from its length field on. A damaged one has no files or
  /// code. With no CompilationFolder, DWARF 5's own is used.
  LineHeader(DwarfFile &File, Bytes Data, const char *CompilationFolder);

  uint16_t version() const { return Params.Version; }
  const LineProgram &program() const { return Program; }
  /// Null if there is no such file.
  const SourceFile *file(uint64_t Index);

private:
  struct PathEntry {
    const char *Name = "";
    uint64_t Folder = 0;
    const char *Checksum = nullptr;
  };
  struct FileEntry : PathEntry {
    std::atomic<const SourceFile *> Joined = nullptr;
  };

  bool read(ByteCursor &Table);
  void readOldPaths(ByteCursor &From, std::vector<PathEntry> &Names);
  std::vector<PathEntry> readPaths(ByteCursor &From);

  DwarfFile &File;
  const char *CompilationFolder;
  dw::FormParams Params{};
  LineProgram Program;
  std::vector<const char *> Folders;
  std::span<FileEntry> Files;
};

} // namespace llperf::dwarf

#endif
