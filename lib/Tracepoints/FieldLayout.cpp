// A tracepoint's payload is a C struct, which its `format` file in tracefs
// describes. A value of varying size follows the struct, and a 32-bit
// `__data_loc` field says where: 0x00050018 means 5 bytes at offset 0x18. For
// `__rel_loc`, the offset counts from the end of that field.
#include "Tracepoints/FieldLayout.h"

#include "Support/Numbers.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {

using Extent = FieldLayout::Extent;

std::optional<std::string_view>
FieldLayout::varyingBytesIn(std::string_view Payload) const {
  if (Reach == Extent::Rest)
    return Payload.substr(Offset);
  const auto Where = Order.load<uint32_t>(Payload.data() + Offset);
  const size_t Start =
      (Where & UINT16_MAX) + (Reach == Extent::Relative ? Offset + Size : 0);
  const size_t Length = Where >> 16;
  if (Start + Length > Payload.size())
    return std::nullopt;
  return Payload.substr(Start, Length);
}

int64_t FieldLayout::number(std::string_view Value) const {
  if (!isNumber())
    return 0;
  const char *At = Value.data();
  const uint64_t Bits = Size == 8   ? Order.load<uint64_t>(At)
                        : Size == 4 ? Order.load<uint32_t>(At)
                        : Size == 2 ? Order.load<uint16_t>(At)
                                    : Order.load<uint8_t>(At);
  return Type == Kind::Signed ? llvm::SignExtend64(Bits, 8 * Size)
                              : static_cast<int64_t>(Bits);
}

std::string FieldLayout::rawText(std::string_view Value) const {
  switch (Type) {
  case Kind::Unsigned:
    return std::to_string(static_cast<uint64_t>(number(Value)));
  case Kind::Signed:
    return std::to_string(number(Value));
  case Kind::Address:
    return hexText(number(Value));
  case Kind::Text:
    // A fixed array has leftovers after its string; one that was sized to fit
    // may be a buffer with zeros in it.
    return std::string(Reach == Extent::Fixed || Reach == Extent::Rest
                           ? Value.substr(0, Value.find('\0'))
                           : Value.substr(0, Value.find_last_not_of('\0') + 1));
  case Kind::Array:
    break;
  }
  std::string Text = "ARRAY[";
  llvm::ListSeparator Comma;
  for (const char Byte : Value)
    Text.append(llvm::StringRef(Comma))
        .append(llvm::toHex(llvm::StringRef(&Byte, 1), /*LowerCase=*/true));
  return Text + "]";
}

bool appendOnly(std::span<const FieldLayout> Fields, std::string_view Payload,
                std::string &Out) {
  const size_t Base = Out.size();
  size_t FixedSize = 0;
  bool CanMove = true;
  for (const FieldLayout &Field : Fields) {
    if (!Field.bytesIn(Payload))
      return false;
    FixedSize = std::max<size_t>(FixedSize, Field.Offset + Field.Size);
    CanMove &= Field.Reach == Extent::Fixed || Field.Reach == Extent::Dynamic;
  }
  if (!CanMove) {
    Out += Payload;
    return true;
  }
  Out.resize(Base + FixedSize);
  for (const FieldLayout &Field : Fields) {
    const std::string_view Value = Field.bytesIn(Payload).value_or("");
    if (Field.Reach == Extent::Fixed) {
      Value.copy(&Out[Base + Field.Offset], Value.size());
      continue;
    }
    Field.Order.store(
        &Out[Base + Field.Offset],
        static_cast<uint32_t>(Value.size() << 16 | (Out.size() - Base)));
    Out += Value;
  }
  return true;
}

} // namespace llperf
