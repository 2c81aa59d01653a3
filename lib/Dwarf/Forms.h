// How DWARF stores lengths and the values of attributes.
#pragma once

#include "Support/ByteCursor.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace llperf::dwarf {

namespace dw = llvm::dwarf;

using Bytes = std::string_view;

/// The length that opens a unit or table, which also gives its format.
inline uint64_t readInitialLength(ByteCursor &From, dw::DwarfFormat &Format) {
  uint64_t Length = From.u32();
  Format = Length == dw::DW_LENGTH_DWARF64 ? dw::DWARF64 : dw::DWARF32;
  return Format == dw::DWARF64 ? From.u64() : Length;
}

/// An attribute's value as stored. For an inline string or a block, Data points
/// to it, and Number is a block's size. Form is zero if there is none.
struct Value {
  dw::Form Form = dw::Form(0);
  uint64_t Number = 0;
  const char *Data = nullptr;

  explicit operator bool() const { return Form != 0; }
};

/// Fails the cursor if the form is unknown.
Value readValue(ByteCursor &From, dw::Form Form, dw::FormParams Params);

} // namespace llperf::dwarf
