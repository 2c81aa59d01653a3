#include "Symbolize/JitMapSymbols.h"

#include "Object/JitCode.h"

namespace llperf {

/// Comparing all of a map would cost as much as reading it. One that was
/// written anew is most unlikely to have the same bytes at both ends.
static std::string sampleOf(llvm::StringRef Lines) {
  constexpr size_t AtEachEnd = 4096;
  return (Lines.take_front(AtEachEnd) + Lines.take_back(AtEachEnd)).str();
}

llvm::Expected<std::shared_ptr<JitMapSymbols>>
JitMapSymbols::read(const std::string &Path) {
  auto Map = std::make_shared<JitMapSymbols>();
  Map->Path = Path;
  llvm::Expected<MappedFile> File = MappedFile::open(Path);
  if (llvm::Error Failure =
          File ? Map->addLines(*File).moveInto(Map->Damage) : File.takeError())
    return makeError(Path + ": " + llvm::toString(std::move(Failure)));
  return Map;
}

bool JitMapSymbols::readAppended() {
  const auto File = llvm::expectedToOptional(MappedFile::open(Path));
  if (!File || File->identity().Inode != Identity.Inode ||
      File->identity().Size <= Identity.Size ||
      sampleOf(File->bytes().substr(0, Finished)) != Sample)
    return false;
  if (Function *Undone = std::exchange(Unfinished, nullptr)) {
    Pieces.erase(Undone->Start);
    Pieces.insert(Displaced.begin(), Displaced.end());
  }
  const std::string_view Added = File->bytes().substr(Finished);
  const std::string_view Lines = Added.substr(0, Added.rfind('\n') + 1);
  // Only a reading of the whole file can give a bad line's number.
  const auto Faults =
      llvm::expectedToOptional(readMapLines(Lines, [](const JitFunction &) {}));
  if (!Faults || !Faults->empty())
    return false;
  llvm::consumeError(addLines(*File).takeError());
  return true;
}

llvm::Expected<std::string> JitMapSymbols::addLines(const MappedFile &File) {
  const std::string_view Text = File.bytes();
  const std::string_view Added = Text.substr(Finished);
  Finished += Added.rfind('\n') + 1;
  Sample = sampleOf(Text.substr(0, Finished));
  Identity = File.identity();
  ++Readings;
  Whole.reset();
  return readMapLines(Added, [&](const JitFunction &Listed) {
    if (Listed.Start == Listed.end())
      return;
    Functions.push_back(
        {{.Name = Names.keep(Listed.Name), .MayHaveVersion = false},
         Listed.Start.Value,
         Listed.end().Value});
    assign(Functions.back(),
           size_t(Listed.Name.data() - Text.data()) >= Finished);
  });
}

void JitMapSymbols::splitAt(uint64_t Address) {
  auto Before = Pieces.lower_bound(Address);
  if (Before == Pieces.begin())
    return;
  --Before;
  if (const Piece Rest = Before->second; Rest.End > Address) {
    Before->second.End = Address;
    Pieces.emplace(Address, Rest);
  }
}

void JitMapSymbols::assign(Function &Added, bool IsUnfinished) {
  auto First = Pieces.end(), Last = First;
  // Most code is put above all the rest.
  if (!Pieces.empty() && Pieces.rbegin()->second.End > Added.Start) {
    splitAt(Added.Start);
    splitAt(Added.End);
    First = Pieces.lower_bound(Added.Start);
    Last = Pieces.lower_bound(Added.End);
  }
  if (IsUnfinished) {
    Unfinished = &Added;
    Displaced = std::vector<PieceMap::value_type>(First, Last);
  }
  Pieces.emplace_hint(Pieces.erase(First, Last), Added.Start,
                      Piece{Added.End, &Added});
}

/// From the first byte that it still holds to the last. It must hold some.
const SymbolEntry &JitMapSymbols::whatIsLeft(Function &Of) {
  if (std::exchange(Of.AsOf, Readings) != Readings) {
    const auto IsOwn = [&](const auto &Each) {
      return Each.second.Holder == &Of;
    };
    const auto Start = Pieces.lower_bound(Of.Start);
    const auto End = std::reverse_iterator(Pieces.lower_bound(Of.End));
    Of.Left.Start =
        LinkAddress(std::find_if(Start, Pieces.end(), IsOwn)->first);
    Of.Left.Size = std::find_if(End, Pieces.rend(), IsOwn)->second.End -
                   Of.Left.Start.Value;
  }
  return Of.Left;
}

const SymbolEntry *JitMapSymbols::find(LinkAddress Where) {
  const auto After = Pieces.upper_bound(Where.Value);
  if (After == Pieces.begin() || std::prev(After)->second.End <= Where.Value)
    return nullptr;
  return &whatIsLeft(*std::prev(After)->second.Holder);
}

/// What lies between a function's pieces is newer, and is found first for being
/// the inner symbol.
const SymbolTable &JitMapSymbols::table() {
  if (Whole)
    return *Whole;
  SymbolTable::Contents Live;
  for (const auto &[Start, Held] : Pieces)
    if (const SymbolEntry &Left = whatIsLeft(*Held.Holder);
        Left.Start.Value == Start)
      Live.Entries.push_back(Left);
  return Whole.emplace(std::move(Live));
}

} // namespace llperf
