// A line table is stored as a program for a small machine whose registers are
// an address, a file, a line and a column. Most opcodes are one byte that adds
// to both the address and the line, and emits a row. A row holds until the
// next: with rows for line 7 at 0x1130 and line 9 at 0x1138, 0x1137 is in line
// 7. A "sequence" is the rows of one contiguous piece of code. See section 6.2
// of DWARF 5.
#include "Dwarf/LineTable.h"

namespace llperf::dwarf {

/// Runs the program from just after a row, until a callback returns false.
/// Returns whether all that it read was well formed.
template <typename RowFn, typename EndFn>
bool LineTable::run(Row State, RowFn OnRow, EndFn OnEnd) const {
  ByteCursor From(Program.Code, File.isLittleEndian(), State.Resume);
  const uint32_t Base = Program.OpcodeBase, Range = Program.LineRange,
                 FirstLine = Program.LineBase;
  const uint64_t Stride = Program.InstructionLength;
  // Exact for bytes, and much faster than dividing.
  const uint32_t Reciprocal = 0x10000 / Range + 1;
  auto Instructions = [&](uint32_t Opcode) {
    return (Opcode - Base) * Reciprocal >> 16;
  };

  State.Discriminator = 0;
  while (!From.atEnd()) {
    uint32_t Opcode = From.u8();
    if (Opcode >= Base) {
      uint32_t Count = Instructions(Opcode);
      State.Address += Count * Stride;
      State.Line += FirstLine + (Opcode - Base - Count * Range);
    } else if (Opcode != dw::DW_LNS_copy) {
      switch (Opcode) {
      case dw::DW_LNS_set_column:
        State.Column = From.uleb();
        break;
      case dw::DW_LNS_negate_stmt:
        break;
      case dw::DW_LNS_advance_line:
        State.Line += From.sleb();
        break;
      case dw::DW_LNS_set_file:
        State.File = From.uleb();
        break;
      case dw::DW_LNS_advance_pc:
        State.Address += From.uleb() * Stride;
        break;
      case dw::DW_LNS_const_add_pc:
        State.Address += Instructions(255) * Stride;
        break;
      case dw::DW_LNS_fixed_advance_pc:
        State.Address += From.word(2);
        break;
      case dw::DW_LNS_extended_op: {
        ByteCursor Operands(From.take(From.uleb()), File.isLittleEndian());
        uint8_t Extended = Operands.u8();
        if (Extended == dw::DW_LNE_set_discriminator) {
          State.Discriminator = Operands.uleb();
        } else if (Extended == dw::DW_LNE_set_address) {
          if (Operands.atEnd() || Operands.remaining() > 8)
            return false;
          State.Address = Operands.word(Operands.remaining());
        } else if (Extended == dw::DW_LNE_end_sequence) {
          if (!OnEnd(State.Address))
            return true;
          State = Row();
        }
        break;
      }
      default:
        for (unsigned I = 0; I < uint8_t(Program.OperandCounts[Opcode - 1]);
             ++I)
          From.uleb();
      }
      continue;
    }
    State.Resume = From.position() - Program.Code.data();
    if (!OnRow(State))
      return true;
    State.Discriminator = 0;
  }
  return bool(From);
}

void LineTable::takeCheckpoints() {
  constexpr unsigned RowsPerCheckpoint = 8;

  size_t Size = Program.Code.size();
  if (Size == 0 || !File.mayRead(SectionKind::Line))
    return;
  File.bytesRead(SectionKind::Line) += Size;
  std::vector<Row> Kept;
  Kept.reserve(Size / (3 * RowsPerCheckpoint));
  std::vector<RangeMap::Range> Ranges;
  uint32_t First = 0, Rows = 0;
  bool Intact = run(
      Row(),
      [&](Row Current) {
        if (Rows++ % RowsPerCheckpoint == 0)
          Kept.push_back(Current);
        return true;
      },
      [&](uint64_t End) {
        if (Rows && File.context().isLive(Kept[First].Address, End)) {
          // Of functions folded into one, linkers keep the first.
          Ranges.push_back({Kept[First].Address, End, Sequences.size()});
          Sequences.push_back({End, First, uint32_t(Kept.size() - First)});
          First = Kept.size();
        }
        Kept.resize(First);
        Rows = 0;
        return true;
      });
  if (!Intact || Rows)
    File.reportDamage(SectionKind::Line);
  Checkpoints = File.context().arena().copy<Row>(Kept);
  SequenceByAddress = RangeMap(std::move(Ranges));
}

void LineTable::forEachRange(
    llvm::function_ref<void(uint64_t, uint64_t)> Visit) {
  index();
  if (!File.mayRead(SectionKind::Line))
    return;
  File.bytesRead(SectionKind::Line) += Sequences.size();
  for (const Sequence &Each : Sequences)
    Visit(Checkpoints[Each.FirstCheckpoint].Address, Each.End);
}

const LineTable::Row *LineTable::checkpointBefore(uint64_t Address,
                                                  Hint &Last) {
  constexpr ptrdiff_t Near = 4;

  if (!Last.Sequence || Address < Last.Address ||
      Address >= Last.Sequence->High) {
    index();
    Last.Sequence = SequenceByAddress.find(Address);
    if (!Last.Sequence)
      return nullptr;
    Last.Checkpoint =
        &Checkpoints[Sequences[Last.Sequence->Value].FirstCheckpoint];
  }
  Last.Address = Address;
  const Sequence &Holder = Sequences[Last.Sequence->Value];
  const Row *Next = Last.Checkpoint + 1;
  const Row *End =
      &Checkpoints[Holder.FirstCheckpoint] + Holder.CheckpointCount;
  auto IsBefore = [&](const Row &R) { return R.Address <= Address; };
  if (End - Next > Near && !IsBefore(Next[Near]))
    Next += std::count_if(Next, Next + Near, IsBefore);
  else
    Next = std::partition_point(Next, End, IsBefore);
  return Last.Checkpoint = Next - 1;
}

bool LineTable::appendRows(uint64_t Low, uint64_t High,
                           std::vector<uint64_t> &Result) {
  Hint None;
  const Row *Start = checkpointBefore(Low, None);
  if (!Start)
    return false;
  auto Add = [&](uint64_t Address) {
    if (Address > Low && Address < High)
      Result.push_back(Address);
    return Address < High;
  };
  run(
      *Start, [&](Row Next) { return Add(Next.Address); },
      [&](uint64_t End) {
        Add(End);
        return false;
      });
  return true;
}

void LineTable::appendAllRowsOnce(std::vector<uint64_t> &Result) {
  if (RowsWereListed.exchange(true))
    return;
  index();
  const auto Add = [&](uint64_t Address) {
    if (Result.empty() || Result.back() != Address)
      Result.push_back(Address);
    return true;
  };
  for (const Sequence &Each : Sequences) {
    const Row &First = Checkpoints[Each.FirstCheckpoint];
    Add(First.Address);
    run(
        First, [&](Row Next) { return Add(Next.Address); },
        [&](uint64_t End) { return !Add(End); });
  }
}

void LineTable::describe(const Row &Found, Frame &Result) {
  Result.File = file(Found.File);
  Result.Line = Found.Line;
  Result.Column = Found.Column;
  Result.Discriminator = Found.Discriminator;
}

bool LineTable::find(uint64_t Address, Hint &Last, Frame &Result) {
  const Row *Checkpoint = checkpointBefore(Address, Last);
  if (!Checkpoint)
    return false;
  Row Best = *Checkpoint;
  run(
      Best,
      [&](Row Next) {
        if (Next.Address > Address)
          return false;
        Best = Next;
        return true;
      },
      [](uint64_t) { return false; });
  describe(Best, Result);
  return true;
}

bool LineTable::findNonzero(uint64_t Address, Hint &Last, Frame &Result) {
  // Compilers write a few rows for line zero at most, not a thousand.
  constexpr ptrdiff_t FarthestBack = 128;

  if (!find(Address, Last, Result))
    return false;
  const Row *First =
      &Checkpoints[Sequences[Last.Sequence->Value].FirstCheckpoint];
  const ptrdiff_t Reach = std::min(Last.Checkpoint - First, FarthestBack);
  uint32_t End = UINT32_MAX;
  for (ptrdiff_t Back = 0; Result.Line == 0 && Back <= Reach; ++Back) {
    const Row &Checkpoint = Last.Checkpoint[-Back];
    const auto Consider = [&](Row Next) {
      if (Next.Address > Address || Next.Resume >= End)
        return false;
      if (Next.Line != 0)
        describe(Next, Result);
      return true;
    };
    Consider(Checkpoint);
    run(Checkpoint, Consider, [](uint64_t) { return false; });
    End = Checkpoint.Resume;
  }
  return true;
}

} // namespace llperf::dwarf
