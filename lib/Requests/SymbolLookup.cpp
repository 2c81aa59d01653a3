#include "Requests/SymbolLookup.h"

#include "Requests/FrameNamer.h"
#include "Support/JsonWriter.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llperf::requests {

std::vector<const SymbolEntry *>
placesNamed(Module &Owner, std::string_view Name, NameMatch How) {
  // perf sends a comma after each address, which should not cost an index.
  if (llvm::none_of(Name, llvm::isAlnum))
    return {};
  std::vector<const SymbolEntry *> Found = Owner.index().named(Name);
  auto Differs = [&](const SymbolEntry *Symbol) {
    return Name != Symbol->Name && Name != Symbol->unversionedName();
  };
  if (How == NameMatch::Exact || !llvm::all_of(Found, Differs))
    llvm::erase_if(Found, Differs);
  Found.erase(std::ranges::unique(Found, {}, &SymbolEntry::Start).begin(),
              Found.end());
  return Found;
}

static void appendMatch(std::string &Out, uint64_t Address, uint64_t Size,
                        std::string_view Name, const ShownFrame &Place,
                        OutputStyle Style) {
  if (Style == OutputStyle::Json) {
    JsonWriter Json(Out);
    Json.beginObject().key("Address").hex(Address);
    Json.member("FileName", Place.File).member("Line", Place.Line);
    Json.member("Name", Name).member("Size", Size).endObject();
  } else {
    appendHex(Out, Address);
    Out += "\t" + std::to_string(Size) + "\t" + terminalSafe(Name) + "\t";
    appendFileAndLine(Out, Place);
  }
  Out += '\n';
}

std::string lookUpSymbols(Module &Owner, std::string_view Pattern,
                          const Format &How, Workers Threads) {
  Request Asked = parseSymbol(Pattern);
  bool HasOffset = Asked.Symbol.size() < Pattern.size();
  std::vector<const SymbolEntry *> Symbols =
      Owner.index().matching(Asked.Symbol);
  AddressBatch Starts;
  for (const SymbolEntry *Symbol : Symbols)
    Starts.add(Owner, Symbol->Start + Asked.Value);
  Starts.resolve(dwarf::Depth::Lines, Threads);

  NameCache Names(How.Rules, Symbols.size());
  FrameNamer Namer(How, Names);
  std::string Out;
  for (auto [Which, Symbol] : llvm::enumerate(Symbols)) {
    ShownFrame Place = Namer.declaration(
        *Symbol, HasOffset ? nullptr : Owner.declarationOf(*Symbol));
    std::string Name(Place.Function);
    if (HasOffset)
      Name += '+' + hexText(Asked.Value);
    // Assembly declares nothing, but has lines.
    if (Resolved Code = Starts[Which];
        Place.File.empty() && !Code.Frames.empty())
      Place = Namer.flatFrame(Code);
    appendMatch(Out, Symbol->Start.Value + Asked.Value,
                Symbol->HasOwnSize || Symbol->IsCode ? Symbol->Size : 0, Name,
                Place, How.Style);
  }
  return Out;
}

} // namespace llperf::requests
