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
  std::vector<const SymbolEntry *> Found = Owner.byName().named(Name);
  auto Differs = [&](const SymbolEntry *Symbol) {
    return Name != Symbol->Name && Name != Symbol->unversionedName();
  };
  if (How == NameMatch::Exact || !llvm::all_of(Found, Differs))
    llvm::erase_if(Found, Differs);
  Found.erase(std::ranges::unique(Found, {}, &SymbolEntry::Start).begin(),
              Found.end());
  return Found;
}

void forEachMatch(Module &Owner, std::string_view Pattern, const Format &How,
                  Workers Threads,
                  llvm::function_ref<void(const SymbolMatch &)> Visit) {
  Request Asked = parseSymbol(Pattern);
  bool HasOffset = Asked.Symbol.size() < Pattern.size();
  std::vector<const SymbolEntry *> Symbols =
      Owner.byName().matching(Asked.Symbol);
  AddressBatch Starts;
  for (const SymbolEntry *Symbol : Symbols)
    Starts.add(Owner, Symbol->Start + Asked.Value);
  Starts.resolve(dwarf::Depth::Lines, Threads);

  NameCache Names(How.Rules, Symbols.size());
  FrameNamer Namer(How, Names);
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
    Place.Function = Name;
    Visit({*Symbol, Symbol->Start + Asked.Value, Place});
  }
}

static void appendMatch(std::string &Out, const SymbolMatch &Found,
                        OutputStyle Style) {
  const auto &[Symbol, Address, Place] = Found;
  const uint64_t Size = Symbol.HasOwnSize || Symbol.IsCode ? Symbol.Size : 0;
  if (Style == OutputStyle::Json) {
    JsonWriter Json(Out);
    Json.beginObject().key("Address").hex(Address.Value);
    Json.member("FileName", Place.File).member("Line", Place.Line);
    Json.member("Name", Place.Function).member("Size", Size).endObject();
  } else {
    appendHex(Out, Address.Value);
    Out += "\t" + std::to_string(Size) + "\t" + terminalSafe(Place.Function) +
           "\t";
    appendFileAndLine(Out, Place);
  }
  Out += '\n';
}

std::string lookUpSymbols(Module &Owner, std::string_view Pattern,
                          const Format &How, Workers Threads) {
  std::string Out;
  forEachMatch(Owner, Pattern, How, Threads, [&](const SymbolMatch &Found) {
    appendMatch(Out, Found, How.Style);
  });
  return Out;
}

} // namespace llperf::requests
