// A jitdump, asked about both ends of each function, then and at last.
#include "Fuzzer.h"

#include "Object/JitCode.h"
#include "Unwind/JitFrames.h"

#include "llvm/ADT/STLExtras.h"

void llperf::fuzz(std::string_view Input) {
  std::optional<JitCode> Dump = llvm::expectedToOptional(
      JitCode::fromDump(MappedFile(std::string(Input))));
  if (!Dump)
    return;
  std::vector<JitCode::Question> Questions;
  for (const JitFunction &Function : Dump->functions()) {
    touch(Function.Name);
    touch(Function.Code);
    for (const JitLine &Row : Dump->linesOf(Function))
      touch(Row.File);
    if (const Architecture *Machine =
            Architecture::ofElfMachine(Dump->machine()))
      jitFrameRule(Function, Function.Start + Function.Size / 2, *Machine);
    Questions.push_back({Function.Start, Function.LoadedAt});
    Questions.push_back({Function.Start + Function.Size - 1});
  }
  for (const auto &[Asked, Answer] :
       llvm::zip(Questions, Dump->find(Questions))) {
    if (!Answer.Function)
      continue;
    const JitFunction &Found = *Answer.Function;
    require(Asked.Where - Found.Start < Found.Size &&
            Found.LoadedAt <= Asked.When);
    if (const JitLine *Row = Dump->lineAt(Found, Asked.Where))
      require(Row->Offset <= Asked.Where - Found.Start);
  }
}
