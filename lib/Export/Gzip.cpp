#include "Export/Gzip.h"

#include <isa-l/igzip_lib.h>

namespace llperf {

GzipStream::GzipStream(llvm::raw_ostream &Out)
    : Out(Out), State(std::make_unique<isal_zstream>()),
      Workspace(ISAL_DEF_LVL1_DEFAULT), Block(size_t{256} << 10) {
  isal_deflate_init(State.get());
  State->gzip_flag = IGZIP_GZIP;
  State->level = 1;
  State->level_buf = Workspace.data();
  State->level_buf_size = Workspace.size();
}

GzipStream::~GzipStream() {
  flush();
  State->end_of_stream = 1;
  while (State->internal_state.state != ZSTATE_END)
    deflate();
}

void GzipStream::deflate() {
  State->next_out = Block.data();
  State->avail_out = Block.size();
  // It fails only on the settings above, never on data.
  isal_deflate(State.get());
  Out.write(reinterpret_cast<const char *>(Block.data()),
            Block.size() - State->avail_out);
}

void GzipStream::write_impl(const char *Bytes, size_t Size) {
  Taken += Size;
  State->next_in = reinterpret_cast<uint8_t *>(const_cast<char *>(Bytes));
  while (Size != 0) {
    // Its sizes have 32 bits.
    State->avail_in = std::min(Size, size_t{1} << 30);
    Size -= State->avail_in;
    while (State->avail_in != 0)
      deflate();
  }
}

bool isWholeGzip(std::string_view Bytes) {
  const auto State = std::make_unique<inflate_state>();
  isal_inflate_init(State.get());
  State->crc_flag = ISAL_GZIP;
  State->next_in =
      reinterpret_cast<uint8_t *>(const_cast<char *>(Bytes.data()));
  State->avail_in = Bytes.size();
  std::vector<uint8_t> Block(size_t{64} << 10);
  do {
    State->next_out = Block.data();
    State->avail_out = Block.size();
    if (isal_inflate(State.get()) != ISAL_DECOMP_OK)
      return false;
  } while (State->avail_out == 0 && State->block_state != ISAL_BLOCK_FINISH);
  return State->block_state == ISAL_BLOCK_FINISH;
}

} // namespace llperf
