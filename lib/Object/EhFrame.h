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
  /// Where to report damage, or null.
  const ElfImage *Source = nullptr;
};

/// The entries of an .eh_frame or a .debug_frame, wherever it is kept.
struct FrameEntries {
  std::string_view Bytes;
  LinkAddress Address;
  bool IsLittleEndian = true, IsDebugFrame = false;
  uint8_t AddressSize = 8;
  /// Where to report damage, or null.
  const ElfImage *Source = nullptr;

  /// In order. Damaged ones are passed over.
  void forEachFde(
      llvm::function_ref<void(uint64_t Offset, const FrameDescription &)> Visit)
      const;
  std::optional<FrameDescription> decodeFde(uint64_t Offset) const;
  /// In reads the bytes that start at Base, which lie at BaseAddress.
  uint64_t readPointer(ByteCursor &In, uint8_t Encoding, const char *Base,
                       LinkAddress BaseAddress) const;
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
  /// The code of each live entry.
  std::vector<LinkRange> ranges() const;

private:
  struct IndexRow {
    LinkAddress Start;
    uint64_t Offset;
  };

  void readSearchTable();
  std::optional<uint64_t> searchTable(LinkAddress Where) const;
  std::optional<uint64_t> searchIndex(LinkAddress Where) const;

  ImagePtr Image;
  std::string Inflated;
  FrameEntries Entries;

  /// Pairs of 32-bit offsets from TableBase: a function, and its FDE.
  std::string_view SearchTable;
  LinkAddress TableBase;

  mutable std::once_flag Indexed;
  mutable std::vector<IndexRow> Index;
};

} // namespace llperf
