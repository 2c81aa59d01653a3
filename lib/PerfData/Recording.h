#pragma once

#include "PerfData/Header.h"
#include "PerfData/RecordStream.h"
#include "Support/Error.h"

#include <deque>

namespace llperf {

/// A perf.data file, pipe or directory: its header, then its records.
class Recording {
public:
  /// Reads the header.
  static llvm::Expected<std::unique_ptr<Recording>>
  open(std::unique_ptr<InputFile> File);

  const std::string &name() const { return Name; }
  const Header &header() const { return Head; }
  int64_t modifiedAt() const { return File->modifiedAt(); }

  /// Returns false at the end. A directory's files follow each other.
  llvm::Expected<bool> next(Chunk &Into);

  /// UINT64_MAX if that is unknown.
  uint64_t bytesLeft() const;
  /// As stored, since the start or the last rewind.
  uint64_t bytesRead() const { return BytesRead; }
  bool canRewind() const { return File->isSeekable(); }
  /// Starts again, to give the same chunks.
  void rewind();

  /// What was wrong with the parts read so far, each as a clause.
  std::vector<std::string> problems() const;

private:
  Recording() = default;
  llvm::Error readHeader();
  llvm::Error readPipeHeader();
  llvm::Error readFileHeader();
  llvm::Error readAttributes(uint64_t Offset, uint64_t Size, uint64_t Stride);
  llvm::Error readFeatures(Bytes Bitmap);
  llvm::Error checkForJoinedInput();
  llvm::Error findDataFiles(const std::string &Folder);
  llvm::Expected<std::vector<uint8_t>> readSection(uint64_t Offset,
                                                   uint64_t Size);
  void noteSection(uint64_t Offset, uint64_t Size);
  llvm::Error checkEventCount(uint64_t Count) const;
  llvm::Error damaged(const llvm::Twine &What) const;

  std::string Name;
  Header Head;
  std::unique_ptr<InputFile> File;
  uint64_t DataBegin = 0, DataEnd = UINT64_MAX, BytesRead = 0;
  /// The end of the last part of the file that the header accounts for.
  uint64_t KnownEnd = 0;
  std::vector<std::string> HeaderProblems, DataProblems;
  bool Unfinished = false;

  std::vector<std::string> DataPaths;
  size_t NextDataPath = 0;
  std::unique_ptr<InputFile> DataFile;
  std::unique_ptr<RecordStream> Stream;
  /// The chunks of a pipe that were read to find its header.
  std::deque<Chunk> ReadAhead;
};

} // namespace llperf
