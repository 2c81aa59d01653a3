#pragma once

#include "Object/ElfImage.h"

namespace llperf {

class ByteCursor;

/// The table from which Go's runtime makes its tracebacks, which stripping
/// leaves. It is read for Go 1.16 and later. Safe on any thread.
class GoTable {
public:
  /// Null unless the image has Go code, and says where that starts.
  static std::shared_ptr<const GoTable> find(const ImagePtr &Image);
  /// Whether it is worth looking.
  static bool mayBeIn(const ElfImage &Image);

  const ImagePtr &image() const { return Image; }

  struct Function {
    LinkRange Range;
    /// Null if its entry is damaged.
    const char *Name = nullptr;
    /// Where its entry goes on after the name.
    uint64_t Fields = 0;
  };
  size_t size() const { return Count; }
  /// In order of address.
  Function operator[](size_t Index) const;
  /// Its range includes the padding after it.
  std::optional<Function> functionAt(LinkAddress Where) const;

  /// What the table says of each instruction.
  enum class Column : uint8_t { FrameSize, File, Line, InlinedCall };
  /// A value that holds up to End, counted from the function's start.
  struct Run {
    uint32_t End;
    int32_t Value;
  };
  void decode(const Function &In, Column Which, std::vector<Run> &Into) const;
  std::optional<int32_t> valueAt(const Function &In, Column Which,
                                 LinkAddress Where) const;

  /// For a value of Column::File. Null if there is none.
  const char *fileName(const Function &In, int32_t Number) const;
  /// Zero before Go 1.20.
  uint32_t startLine(const Function &Of) const;

  struct InlinedCall {
    const char *Name;
    /// The offset of an instruction that has the position of the call.
    uint32_t CallSite;
    uint32_t StartLine;
  };
  /// For a value of Column::InlinedCall.
  std::optional<InlinedCall> inlinedCall(const Function &In,
                                         int32_t Number) const;

  /// Whether it is the first function of a goroutine or a thread.
  bool isOutermost(const Function &Of) const;
  /// Whether it moves to another stack, so that its frame size leads nowhere.
  bool switchesStacks(const Function &Of) const;

private:
  /// Each is the first release with that layout.
  enum class Version : uint8_t { Go116, Go118, Go120 };
  struct TextSection {
    uint64_t Offset, End;
    LinkAddress Address;
  };

  GoTable(ImagePtr Image, LinkAddress Address, std::string_view Bytes)
      : Image(std::move(Image)), Address(Address), Bytes(Bytes) {}

  bool readHeader();
  bool readModuleData();
  ByteCursor at(uint64_t Offset) const;
  LinkAddress startOf(size_t Index) const;
  const char *nameAt(uint32_t Offset) const;
  uint32_t field(const Function &Of, unsigned Index) const;
  /// Where the bytes lie that end the fixed part of an entry.
  uint64_t flagsOf(const Function &Of) const;
  ByteCursor columnOf(const Function &In, Column Which) const;

  ImagePtr Image;
  LinkAddress Address;
  /// From the header on.
  std::string_view Bytes, Names, Files;
  Version Layout = Version::Go120;
  uint8_t SmallestInstruction = 1;
  uint64_t Count = 0, Units = 0, Columns = 0, Functions = 0;
  /// What the offsets of functions count from, and those of their other data.
  LinkAddress Text, FunctionData;
  /// Empty unless the code is in several sections.
  std::vector<TextSection> TextSections;
};

} // namespace llperf
