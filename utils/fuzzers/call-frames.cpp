// An ELF file's call-frame rules, and walks by them through a stack that is
// made of the file's own bytes.
#include "Fuzzer.h"

#include "Unwind/CallFrameTable.h"
#include "Unwind/StackWalker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llperf;

static void walk(const CallFrameTable &Table, const ElfSegment &Code,
                 uint64_t Start, std::string_view Stack) {
  constexpr uint64_t StackStart = 0x7000;
  constexpr unsigned MostFrames = 6;

  const Architecture &Machine = *Table.machine();
  RegisterFile Registers;
  for (uint8_t Number = 0; Number < RegisterCount; ++Number)
    Registers.set(Number, StackStart + 8 * Number);
  Registers.set(Machine.StackPointer, StackStart);
  Registers.set(Machine.ProgramCounter, Start);
  StackWalker Walker(
      Machine, Registers,
      {StackStart, llvm::arrayRefFromStringRef(Stack), Stack.size()});
  for (unsigned Frame = 0; Frame < MostFrames; ++Frame) {
    // Whatever the stack holds counts as an address in the code.
    std::optional<FrameRule> Rule = Table.ruleAt(
        Code.Offset + Walker.address().Value % Code.FileSize, Frame != 0);
    if (Rule)
      Rule->hasFrameRecord(Machine);
    if ((Rule ? Walker.step(*Rule) : Walker.stepByFramePointer()) !=
        StackWalker::Step::Moved)
      return;
  }
}

void llperf::fuzz(std::string_view Input) {
  constexpr uint64_t Walks = 32;

  std::optional<ImagePtr> Image = llvm::expectedToOptional(
      ElfImage::parse(MappedFile(std::string(Input)), "", {}));
  if (!Image)
    return;
  CallFrameTable Table(*Image, [&] { return *Image; });
  std::span<const ElfSegment> Segments = (*Image)->segments();
  auto Code = llvm::find_if(Segments, [](const ElfSegment &Segment) {
    return (Segment.Flags & llvm::ELF::PF_X) && Segment.FileSize != 0;
  });
  if (!Table.machine() || Code == Segments.end())
    return;
  for (uint64_t Walk = 0; Walk < Walks; ++Walk)
    walk(Table, *Code, Code->FileSize * Walk / Walks, Input);
}
