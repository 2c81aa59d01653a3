#include "Dwarf/Forms.h"

namespace llperf::dwarf {

Value readValue(ByteCursor &From, dw::Form Form, dw::FormParams Params) {
  if (Form == dw::DW_FORM_indirect)
    Form = dw::Form(uint16_t(From.uleb()));
  auto Block = [&](uint64_t Size) {
    Bytes Data = From.take(Size);
    return Value{Form, Data.size(), Data.data()};
  };
  switch (Form) {
  case dw::DW_FORM_string:
    return {Form, 0, From.cString().data()};
  case dw::DW_FORM_block:
  case dw::DW_FORM_exprloc:
    return Block(From.uleb());
  case dw::DW_FORM_block1:
    return Block(From.u8());
  case dw::DW_FORM_block2:
    return Block(From.word(2));
  case dw::DW_FORM_block4:
    return Block(From.u32());
  case dw::DW_FORM_data16:
    return Block(16);
  case dw::DW_FORM_sdata:
    return {Form, From.sleb()};
  case dw::DW_FORM_udata:
  case dw::DW_FORM_ref_udata:
  case dw::DW_FORM_strx:
  case dw::DW_FORM_addrx:
  case dw::DW_FORM_loclistx:
  case dw::DW_FORM_rnglistx:
  case dw::DW_FORM_GNU_addr_index:
  case dw::DW_FORM_GNU_str_index:
    return {Form, From.uleb()};
  case dw::DW_FORM_LLVM_addrx_offset: {
    uint64_t Index = From.uleb();
    return {Form, Index << 32 | From.u32()};
  }
  default:
    if (std::optional<uint8_t> Size = dw::getFixedFormByteSize(Form, Params))
      return {Form, *Size ? From.word(*Size) : 0};
    From.fail();
    return {};
  }
}

} // namespace llperf::dwarf
