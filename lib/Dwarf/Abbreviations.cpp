#include "Dwarf/Abbreviations.h"

#include "llvm/ADT/SmallVector.h"

#include <algorithm>

namespace llperf::dwarf {

static constexpr Attr attrOf(uint64_t Attribute) {
  switch (Attribute) {
    // clang-format off
  case dw::DW_AT_sibling:           return Attr::Sibling;
  case dw::DW_AT_name:              return Attr::Name;
  case dw::DW_AT_linkage_name:
  case dw::DW_AT_MIPS_linkage_name: return Attr::LinkageName;
  case dw::DW_AT_abstract_origin:   return Attr::AbstractOrigin;
  case dw::DW_AT_specification:     return Attr::Specification;
  case dw::DW_AT_low_pc:            return Attr::LowPc;
  case dw::DW_AT_high_pc:           return Attr::HighPc;
  case dw::DW_AT_ranges:            return Attr::Ranges;
  case dw::DW_AT_call_file:         return Attr::CallFile;
  case dw::DW_AT_call_line:         return Attr::CallLine;
  case dw::DW_AT_call_column:       return Attr::CallColumn;
  case dw::DW_AT_GNU_discriminator: return Attr::Discriminator;
  case dw::DW_AT_decl_file:         return Attr::DeclFile;
  case dw::DW_AT_decl_line:         return Attr::DeclLine;
  case dw::DW_AT_decl_column:       return Attr::DeclColumn;
  case dw::DW_AT_location:          return Attr::Location;
  case dw::DW_AT_language:          return Attr::Language;
  case dw::DW_AT_stmt_list:         return Attr::LineTable;
  case dw::DW_AT_comp_dir:          return Attr::CompilationFolder;
  case dw::DW_AT_str_offsets_base:  return Attr::StringOffsetsBase;
  case dw::DW_AT_addr_base:
  case dw::DW_AT_GNU_addr_base:     return Attr::AddressBase;
  case dw::DW_AT_rnglists_base:     return Attr::RangesBase;
  case dw::DW_AT_GNU_ranges_base:   return Attr::SplitRangesBase;
  case dw::DW_AT_dwo_name:
  case dw::DW_AT_GNU_dwo_name:      return Attr::SplitName;
  case dw::DW_AT_GNU_dwo_id:        return Attr::SplitId;
  default:                          return Attr::Ignored;
    // clang-format on
  }
}

namespace {

// Large programs have millions of attribute specifications, and a switch on
// each is mispredicted, so the common ones are looked up in tables.
constexpr auto CommonAttrs = [] {
  std::array<Attr, 128> Table{};
  for (size_t Attribute = 0; Attribute < Table.size(); ++Attribute)
    Table[Attribute] = attrOf(Attribute);
  return Table;
}();

using Outcome = AbbreviationTable::Outcome;

class TableBuilder {
public:
  explicit TableBuilder(dw::FormParams Params) : Params(Params) {
    for (size_t Form = 0; Form < CommonSizes.size(); ++Form)
      CommonSizes[Form] = sizeOf(Form);
  }

  Outcome add(uint64_t Code, ByteCursor &Stream);

  llvm::SmallVector<Abbreviation, 512> Abbreviations;
  llvm::SmallVector<Run, 512> Runs;
  llvm::SmallVector<Placement, 2048> Placements;

private:
  uint8_t sizeOf(uint16_t Form) const {
    uint8_t Size = dw::getFixedFormByteSize(dw::Form(Form), Params)
                       .value_or(Placement::Varies);
    return Size <= 8 ? Size : Placement::Varies;
  }

  dw::FormParams Params;
  std::array<uint8_t, dw::DW_FORM_addrx4 + 1> CommonSizes{};
};

Outcome TableBuilder::add(uint64_t Code, ByteCursor &Stream) {
  // A copy, so that it can stay in registers.
  ByteCursor From = Stream;
  Abbreviation &New = Abbreviations.emplace_back();
  New.Code = Code;
  New.Tag = dw::Tag(uint16_t(From.uleb()));
  New.HasChildren = From.u8() != dw::DW_CHILDREN_no;
  New.FirstRun = Runs.size();
  New.FirstPlacement = Placements.size();
  uint8_t Placed = 0, RunCount = 0;
  uint16_t Offset = 0;
  for (unsigned Count = 0; Count <= AbbreviationTable::MostAttributes;
       ++Count) {
    uint64_t Attribute = From.uleb();
    uint16_t Form = From.uleb();
    if (Attribute == 0 && Form == 0) {
      if (!From)
        break;
      New.RunCount = RunCount;
      New.TailSize = Offset;
      Stream = From;
      return Outcome::Intact;
    }
    uint8_t Size = Form < CommonSizes.size() ? CommonSizes[Form] : sizeOf(Form);
    uint32_t OffsetOrValue = Offset;
    if (Form == dw::DW_FORM_implicit_const) {
      OffsetOrValue = From.sleb();
      Size = 0;
    }
    Attr Which = Attribute < CommonAttrs.size() ? CommonAttrs[Attribute]
                                                : attrOf(Attribute);
    if (Which != Attr::Ignored) {
      Placements.push_back({dw::Form(Form), Size, RunCount, OffsetOrValue});
      New.Places[size_t(Which)] = ++Placed;
    }
    if (Size == Placement::Varies) {
      Runs.push_back({std::exchange(Offset, 0), dw::Form(Form)});
      ++RunCount;
    } else {
      Offset += Size;
    }
  }
  Abbreviations.pop_back();
  Stream = From;
  return From ? Outcome::TooManyAttributes : Outcome::Damaged;
}

} // namespace

Outcome AbbreviationTable::parse(ByteCursor &From, dw::FormParams Params,
                                 Arena &Memory) {
  TableBuilder Builder(Params);
  Outcome Result = From ? Outcome::Intact : Outcome::Damaged;
  while (uint64_t Code = Result == Outcome::Intact ? From.uleb() : 0)
    Result = Builder.add(Code, From);

  ByCode = Memory.copy<Abbreviation>(Builder.Abbreviations);
  Runs = Memory.copy<Run>(Builder.Runs).data();
  Placements = Memory.copy<Placement>(Builder.Placements).data();
  for (const Placement &Each : Builder.Placements)
    RefersToOtherUnits |= Each.Form == dw::DW_FORM_ref_addr;
  if (!std::ranges::is_sorted(ByCode, {}, &Abbreviation::Code))
    std::ranges::sort(ByCode, {}, &Abbreviation::Code);
  return Result;
}

const Abbreviation *AbbreviationTable::search(uint64_t Code) const {
  auto Found = std::ranges::lower_bound(ByCode, Code, {}, &Abbreviation::Code);
  return Found != ByCode.end() && Found->Code == Code ? &*Found : nullptr;
}

} // namespace llperf::dwarf
