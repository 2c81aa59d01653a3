#include "Annotate/Listing.h"

#include "Support/Numbers.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"

namespace llperf {
namespace {

/// Compilers put unrelated code after a call to one of these, which would
/// otherwise seem to close a loop.
bool neverReturns(llvm::StringRef Mangled) {
  const llvm::StringRef Name = Mangled.split('@').first;
  return (Name.starts_with("_ZSt") && Name.contains("__throw_")) ||
         llvm::is_contained<llvm::StringRef>(
             {"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail",
              "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume"},
             Name);
}

struct OperandNamer {
  const Profile &Data;
  const FunctionCode &Code;
  const CodePart &Part;
  NameStyle Names;

  /// Short C++ names lose the ending that tells the parts apart.
  std::string shown(StringId Name) const {
    const llvm::StringRef Mangled = Data.Strings[Name];
    std::string Text = demangle(Mangled, Names);
    if (Mangled.contains(".cold") && !llvm::StringRef(Text).contains(".cold"))
      Text += ".cold";
    return Text;
  }

  Instruction describe(Decoded Raw, uint32_t Offset) const {
    Instruction Result{Part.Start + Offset, Raw.Size, Raw.Kind,
                       std::move(Raw.Text), Raw.Target};
    Result.IsIndirect = Raw.Kind == Flow::Jump && !Raw.Target;
    std::optional<CodeReference> Named = referenceIn(Offset, Raw.Size);
    if (Named)
      Result.Target.reset();
    else if (Raw.Target &&
             (Raw.Kind == Flow::Call || *Raw.Target - Part.Start >= Part.Size))
      Named = nameOf(*Raw.Target);
    else if (Raw.Data || Raw.Constant)
      Named = nameOf(Raw.Data ? *Raw.Data : *Raw.Constant);
    if (Raw.Kind == Flow::Call)
      Result.Target.reset();

    // A constant that merely lies inside a symbol is more likely a number.
    if (!Named || (Raw.Constant && Named->Addend != 0)) {
      if (Raw.Data)
        Result.Text += "  # " + hexText(Raw.Data->Value);
      return Result;
    }
    if (Raw.Kind != Flow::Next)
      Result.Callee = Named->Name;
    if (Raw.Kind == Flow::Call && neverReturns(Data.Strings[Named->Name]))
      Result.Kind = Flow::Stop;
    if (Raw.Target)
      Result.Text.replace(Result.Text.rfind(' ') + 1, std::string::npos,
                          withAddend(*Named));
    else
      Result.Text += "  # " + withAddend(*Named);
    return Result;
  }

private:
  std::string withAddend(const CodeReference &Named) const {
    const uint64_t Addend = Named.Addend;
    if (Addend == 0)
      return shown(Named.Name);
    return shown(Named.Name) +
           (Named.Addend < 0 ? "-" + hexText(-Addend) : "+" + hexText(Addend));
  }

  std::optional<CodeReference> referenceIn(uint32_t Offset,
                                           uint32_t Size) const {
    const auto Next = std::ranges::lower_bound(Part.References, Offset, {},
                                               &CodeReference::Offset);
    if (Next == Part.References.end() || Next->Offset - Offset >= Size)
      return std::nullopt;
    return *Next;
  }

  std::optional<CodeReference> nameOf(LinkAddress Where) const {
    const auto Within = [&](const auto &Range) -> std::optional<CodeReference> {
      if (Where - Range.Start >= Range.Size)
        return std::nullopt;
      return CodeReference{0, Range.Name,
                           static_cast<int64_t>(Where - Range.Start)};
    };
    for (const CodePart &Own : Code.Parts)
      if (std::optional<CodeReference> Found = Within(Own))
        return Found;
    const auto After =
        std::ranges::upper_bound(Code.Targets, Where, {}, &CodeTarget::Start);
    return After == Code.Targets.begin() ? std::nullopt : Within(After[-1]);
  }
};

} // namespace

std::optional<size_t> Listing::find(LinkAddress Where) const {
  const auto Found =
      std::ranges::lower_bound(Instructions, Where, {}, &Instruction::Address);
  if (Found == Instructions.end() || Found->Address != Where)
    return std::nullopt;
  return Found - Instructions.begin();
}

/// Pieces are decoded at once, each from a guess at an instruction's start. A
/// wrong guess falls into step within a few instructions, which are then
/// decoded again. Thumb's decoder has a state, so it gets one piece.
Listing disassemble(const Profile &Data, const FunctionCode &Code,
                    const CodePart &Part, std::span<Disassembler> Decoders,
                    NameStyle Names, Workers Threads) {
  const OperandNamer Namer{Data, Code, Part, Names};
  Listing Result{Namer.shown(Part.Name), Code.Parts.front().Start};
  Result.HasKnownFlow = llvm::is_contained(
      {InstructionSet::X86, InstructionSet::X86_64, InstructionSet::AArch64},
      Code.Machine);
  const std::string_view Bytes = Part.Bytes;
  const auto DecodeAt = [&](size_t Offset, Disassembler &Decoder) {
    return Namer.describe(
        Decoder.decode(Code.Machine, Bytes.substr(Offset), Part.Start + Offset),
        Offset);
  };

  constexpr size_t UsualInstruction = 4, UsualPiece = 4096;
  const size_t PieceSize =
      Code.Machine == InstructionSet::Thumb ? Bytes.size() + 1 : UsualPiece;
  std::vector<std::vector<Instruction>> Pieces(
      llvm::divideCeil(Bytes.size(), PieceSize));
  parallelFor(Threads, Pieces.size(), [&](size_t I, unsigned Worker) {
    const size_t End = std::min((I + 1) * PieceSize, Bytes.size());
    Pieces[I].reserve((End - I * PieceSize) / UsualInstruction);
    for (size_t At = I * PieceSize; At < End; At += Pieces[I].back().Size)
      Pieces[I].push_back(DecodeAt(At, Decoders[Worker]));
  });

  std::vector<Instruction> &All = Result.Instructions;
  All.reserve(Bytes.size() / UsualInstruction);
  size_t Offset = 0;
  const auto DecodeUpTo = [&](size_t End) {
    while (Offset < End)
      Offset += All.emplace_back(DecodeAt(Offset, Decoders.front())).Size;
  };
  for (std::vector<Instruction> &Piece : Pieces)
    for (Instruction &Guess : std::exchange(Piece, {})) {
      DecodeUpTo(Guess.Address - Part.Start);
      if (Guess.Address == Part.Start + Offset)
        Offset += All.emplace_back(std::move(Guess)).Size;
    }
  DecodeUpTo(Bytes.size());
  return Result;
}

CodeLineId lineAt(const FunctionCode &Code, LinkAddress Where) {
  for (const CodePart &Part : Code.Parts) {
    const uint64_t Offset = Where - Part.Start;
    const auto After = llvm::partition_point(
        Part.Rows, [&](const CodeRow &Row) { return Row.Offset <= Offset; });
    if (Offset < Part.Size && After != Part.Rows.begin())
      return After[-1].Line;
  }
  return {};
}

} // namespace llperf
