#include "Feedback/TailCalls.h"

#include "llvm/ADT/SetVector.h"

namespace llperf::feedback {

static std::string_view functionName(const SymbolEntry &Symbol) {
  return llvm::StringRef(Symbol.Name).split('@').first;
}

TailCalls::TailCalls(const Execution &Ran, Workers Threads) {
  constexpr uint64_t LongestUnseen = 128;
  Module &Binary = Ran.binary();
  std::vector<Part> Short;
  for (const SymbolEntry &Symbol : Binary.symbols().entries())
    if (Symbol.IsCode && Symbol.Size <= LongestUnseen &&
        !Ran.parts().contains(Symbol.Start))
      Short.push_back({&Symbol});
  disassemble(Binary, llvm::to_vector(llvm::make_pointer_range(Short)),
              Threads);

  const auto AddJumps = [&](const Part &From) {
    for (const Instruction &Next : From.Instructions)
      if (Next.Target && Next.Kind != Flow::Call &&
          !From.Symbol->contains(*Next.Target))
        if (const SymbolEntry *To = Binary.symbolAt(*Next.Target);
            To && To->Start == *Next.Target)
          JumpersTo.emplace(functionName(*To), From.Symbol);
  };
  llvm::for_each(llvm::make_second_range(Ran.parts()), AddJumps);
  llvm::for_each(Short, AddJumps);
}

// Walks back along the jumps, to a function that nothing jumps to and that was
// seen under this call. The pointer must have held that one.
const SymbolEntry *
TailCalls::entered(const SymbolEntry &Reached,
                   const std::set<LinkAddress> &AllReached) const {
  llvm::SetVector<const SymbolEntry *> Leading;
  Leading.insert(&Reached);
  for (size_t Next = 0; Next < Leading.size(); ++Next) {
    const SymbolEntry *Function = Leading[Next];
    const auto [First, End] = JumpersTo.equal_range(functionName(*Function));
    if (First == End && AllReached.contains(Function->Start))
      return Function;
    for (auto Jumper = First; Jumper != End; ++Jumper)
      Leading.insert(Jumper->second);
  }
  return nullptr;
}

} // namespace llperf::feedback
