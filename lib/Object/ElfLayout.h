// The records of an ELF file as stored, for the sources of ElfImage alone.
#ifndef LLPERF_OBJECT_ELFLAYOUT_H
#define LLPERF_OBJECT_ELFLAYOUT_H

#include "Object/ElfImage.h"

#include "llvm/Object/ELFTypes.h"

#include <cstring>

namespace llperf {

/// Calls Visit with LLVM's type for the image's class and byte order.
template <typename Visitor>
auto withLayout(const ElfImage &Image, Visitor Visit) {
  using namespace llvm::object;
  if (Image.addressSize() == 8)
    return Image.isLittleEndian() ? Visit(ELF64LE()) : Visit(ELF64BE());
  return Image.isLittleEndian() ? Visit(ELF32LE()) : Visit(ELF32BE());
}

/// Copied out, since a damaged file's tables need not be aligned.
template <typename Entry> Entry entryAt(std::string_view Table, size_t Index) {
  Entry Result;
  std::memcpy(&Result, Table.data() + (Index * sizeof(Entry)), sizeof(Entry));
  return Result;
}

} // namespace llperf

#endif
