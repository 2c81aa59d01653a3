#pragma once

#include "PerfData/InputFile.h"
#include "PerfData/Records.h"
#include "Support/Error.h"

namespace llperf {

/// Whether a recording starts here, or a saved profile, plain or in zstd. Of
/// inputs that were joined with `cat`, only the first can be read.
bool startsAnotherInput(Bytes Data);
std::string joinedClause(uint64_t Offset);

/// A run of whole, uncompressed records: the unit of parallel work.
struct Chunk {
  static constexpr size_t Capacity = 256 << 10;

  std::unique_ptr<uint8_t[]> Data;
  /// Where each record starts in Data.
  std::vector<uint32_t> Starts;

  /// Empties it, and gives it memory if it has none.
  void reset();
};

/// Cuts a range of a file into chunks. It inflates compressed records (their
/// headers stay, with no body), takes payloads out, and steps over damage. The
/// same bytes always give the same chunks.
class RecordStream {
public:
  /// An End of UINT64_MAX is the end of the file.
  RecordStream(InputFile &File, uint64_t Begin, uint64_t End, ByteOrder Order);
  ~RecordStream();

  /// Returns false at the end. A chunk may be empty before that.
  llvm::Expected<bool> next(Chunk &Into);

  uint64_t position() const { return Position; }
  /// The payload of the last TRACING_DATA record so far.
  std::vector<uint8_t> takeTracingData() { return std::exchange(Tracing, {}); }

  /// What could not be read so far, as a clause; empty if nothing.
  std::string damage() const;
  static constexpr const char *CutShortClause = "it is cut short";
  /// Where the stream ended because another input starts there.
  std::optional<uint64_t> joinedAt() const { return JoinedAt; }

private:
  struct Inflater;

  llvm::Expected<bool> nextStored(Chunk &Into);
  llvm::Error keepTracingData(Bytes InChunk, uint64_t Beyond);
  void inflateInto(Chunk &Into);
  void noteDamage(uint64_t Offset, uint64_t Size);

  InputFile &File;
  /// Of the first byte not yet read.
  uint64_t Position;
  uint64_t End;
  /// Of the last payload that was stepped over unread, which the input may
  /// lack.
  uint64_t PayloadEnd = 0;
  ByteOrder Order;
  /// The start of a record that the last chunk had no room for.
  std::vector<uint8_t> Unfinished;
  bool AtEnd = false, SawCompressed = false, SeekingRecord = false;
  std::unique_ptr<Inflater> Zstd;
  std::vector<uint8_t> Tracing;

  uint64_t FirstDamage = 0, DamagedBytes = 0;
  bool CutShort = false;
  std::optional<uint64_t> JoinedAt;
};

} // namespace llperf
