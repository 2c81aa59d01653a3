// Finds the call-frame entry (FDE) of an address, without parsing the others.
#pragma once

#include "Object/ElfImage.h"

namespace llperf {

class ByteCursor;

/// An FDE joined with its CIE. The views live as long as the EhFrame.
struct FrameDescription {
  LinkRange Range;
  /// The CIE's instructions, which run first, and the FDE's.
  std::string_view InitialInstructions, Instructions;
  uint64_t CodeAlignment = 1;
  int64_t DataAlignment = 1;
  uint64_t ReturnAddressRegister = 0;
  bool IsSignalFrame = false;
  /// Where to report damage.
  const ElfImage *Source = nullptr;
};

/// One image's .eh_frame or .debug_frame. Safe on any thread. Damaged entries
/// are simply not found.
class EhFrame {
public:
  enum class Section : uint8_t { EhFrame, DebugFrame };

  /// Image is not null, but need not have the section.
  explicit EhFrame(ImagePtr Image, Section Which = Section::EhFrame);

  /// Uses .eh_frame_hdr, or else an index made on first use.
  std::optional<FrameDescription> find(LinkAddress Where) const;

private:
  struct Entry {
    std::string_view Body;
    /// Absent in a CIE.
    std::optional<uint64_t> CieOffset;
    uint64_t NextOffset = 0;
  };
  struct IndexRow {
    LinkAddress Start;
    uint64_t Offset;
  };

  void readSearchTable();
  uint64_t readPointer(ByteCursor &In, uint8_t Encoding, const char *Base,
                       LinkAddress BaseAddress) const;
  std::optional<Entry> entryAt(uint64_t Offset) const;
  std::optional<FrameDescription> decodeFde(uint64_t Offset) const;
  std::optional<uint64_t> searchTable(LinkAddress Where) const;
  std::optional<uint64_t> searchIndex(LinkAddress Where) const;

  ImagePtr Image;
  bool IsDebugFrame;
  std::string Inflated;
  std::string_view Bytes;
  LinkAddress Address;

  /// Pairs of 32-bit offsets from TableBase: a function, and its FDE.
  std::string_view SearchTable;
  LinkAddress TableBase;

  mutable std::once_flag Indexed;
  mutable std::vector<IndexRow> Index;
};

} // namespace llperf
