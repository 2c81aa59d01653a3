#ifndef LLPERF_OBJECT_BYTECURSOR_H
#define LLPERF_OBJECT_BYTECURSOR_H

#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"

#include <cstdint>
#include <string_view>

namespace llperf {

/// Reads untrusted bytes in order. Once a read runs past the end, it and all
/// later ones give zeros, so one check after several reads is enough.
class ByteCursor {
public:
  ByteCursor(std::string_view Bytes, bool LittleEndian, uint64_t Start = 0)
      : Rest(Bytes),
        Order(LittleEndian ? llvm::endianness::little : llvm::endianness::big) {
    take(Start);
  }

  explicit operator bool() const { return !Failed; }
  std::string_view rest() const { return Rest; }
  void fail() {
    Failed = true;
    Rest.remove_prefix(Rest.size());
  }

  std::string_view take(uint64_t Size) {
    if (Size > Rest.size()) {
      fail();
      return Rest;
    }
    std::string_view Taken = Rest.substr(0, Size);
    Rest.remove_prefix(Size);
    return Taken;
  }

  template <typename T> T read() {
    std::string_view Bytes = take(sizeof(T));
    return Failed ? 0 : llvm::support::endian::read<T>(Bytes.data(), Order);
  }
  uint8_t u8() { return read<uint8_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }
  /// Size is 4 or 8.
  uint64_t word(unsigned Size) { return Size == 8 ? u64() : u32(); }
  uint64_t uleb() { return leb(llvm::decodeULEB128); }
  int64_t sleb() { return leb(llvm::decodeSLEB128); }

  /// Steps over the terminator too.
  std::string_view cString() {
    std::string_view Text = take(Rest.find('\0'));
    take(1);
    return Text;
  }

private:
  template <typename T>
  T leb(T (*Decode)(const uint8_t *, unsigned *, const uint8_t *,
                    const char **)) {
    const auto *Start = reinterpret_cast<const uint8_t *>(Rest.data());
    unsigned Size = 0;
    const char *Problem = nullptr;
    T Value = 0;
    if (!Rest.empty())
      Value = Decode(Start, &Size, Start + Rest.size(), &Problem);
    if (Problem || Size == 0)
      fail();
    take(Size);
    return Value;
  }

  std::string_view Rest;
  llvm::endianness Order;
  bool Failed = false;
};

} // namespace llperf

#endif
