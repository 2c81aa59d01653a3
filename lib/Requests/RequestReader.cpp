#include "Requests/RequestReader.h"

#include "Requests/SymbolLookup.h"

namespace llperf::requests {

void RequestReader::suggestHex() {
  if (!std::exchange(HasSuggestedHex, true))
    Complain("some addresses have leading zeros or the digits a to f, "
             "but no 0x; pass --hex if they are hexadecimal");
}

void RequestReader::complain(const Job &Bad, std::string_view Cause) {
  constexpr size_t LongestQuote = 200;
  const Request &Asked = Bad.Asked;
  llvm::StringRef Quoted = Asked.Symbol.empty() ? Asked.Line : Asked.Symbol;
  if (Asked.Fault == Flaw::Unreadable)
    Complain("cannot read a request: " + std::string(Cause));
  else if (Asked.LooksHexadecimal)
    suggestHex();
  else if (How.Rules != Dialect::Addr2line)
    Complain("'" + Quoted.trim().take_front(LongestQuote).str() +
             "': " + std::string(Cause));
}

/// A bad request is answered too, since its sender may be counting answers.
void RequestReader::addFlawed(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  if (Asked.Fault == Flaw::Blank)
    return;
  if (Name.empty())
    Added.In = &Modules.given();
  if (How.Rules == Dialect::LlvmSymbolizer)
    Asked.Asks = Question::Code;
  bool LacksModule = Asked.Fault == Flaw::NoAddress &&
                     How.Rules == Dialect::Native && !Grammar.ModuleIsGiven;
  if (LacksModule)
    complain(Added, "expected MODULE ADDRESS; or name the module with --obj");
  else if (Asked.Fault != Flaw::NoAddress || !Grammar.ModuleIsGiven)
    complain(Added, describeFlaw(Asked));
}

void RequestReader::addAddress(Job &Added, LinkAddress Where) {
  Module &Holder = *Added.In->Opened;
  if (Added.Asked.Asks == Question::Code) {
    AddressBatch::Index Which = Batch.Addresses.add(Holder, Where);
    if (Added.Count++ == 0)
      Added.First = Which;
  } else if (Added.Asked.Asks == Question::Locals) {
    if (How.Style == OutputStyle::Tsv)
      return complain(Added, "a row has no room for local variables; use "
                             "--output-style=JSON");
    Added.First = static_cast<uint32_t>(Batch.Locals.size());
    Added.Count = 1;
    Batch.Locals.push_back(Holder.localsAt(Where));
  } else if (const SymbolEntry *Symbol = Holder.symbolAt(Where)) {
    Added.First = static_cast<uint32_t>(Batch.Variables.size());
    Added.Count = 1;
    Batch.Variables.push_back(
        {Symbol, Symbol->IsCode ? nullptr : Holder.declarationOf(*Symbol)});
  }
}

void RequestReader::addByNumber(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  if (Asked.LooksHexadecimal)
    suggestHex();
  if (How.AddressSize == 4)
    Asked.Value &= UINT32_MAX;
  const Targets::Place At =
      Modules.locate(Name, Asked.Value, Asked.IsFileOffset);
  Added.In = At.In;
  Added.HasAddress = true;
  if (At.Address)
    addAddress(Added, *At.Address);
}

/// If static functions named `init` lie at 0x1130 and 0x11a0, llvm-symbolizer
/// answers `init+4` for both 0x1134 and 0x11a4, and addr2line for one of them.
/// Our own dialect complains that the name is ambiguous.
void RequestReader::addByName(Job &Added, const ModuleName &Name) {
  Request &Asked = Added.Asked;
  Added.In = &Modules.named(Name);
  bool IsLlvm = How.Rules == Dialect::LlvmSymbolizer;
  std::vector<const SymbolEntry *> Places;
  if (Added.In->Opened)
    Places = placesNamed(*Added.In->Opened, Asked.Symbol,
                         IsLlvm ? NameMatch::Exact : NameMatch::AsWritten);
  if (IsLlvm) {
    // It lists every namesake, and ignores an offset past the end.
    Places.resize(std::min<size_t>(Places.size(), UINT16_MAX));
    for (const SymbolEntry *Symbol : Places)
      addAddress(Added, Symbol->Start +
                            (Asked.Value < Symbol->Size ? Asked.Value : 0));
    return;
  }
  bool IsAddr2line = How.Rules == Dialect::Addr2line;
  Added.HasAddress = IsAddr2line;
  if (Places.empty() || (Places.size() > 1 && !IsAddr2line)) {
    Asked.Value = 0;
    if (Added.In->Error.empty())
      complain(Added, Places.empty() ? "neither an address nor a symbol"
                                     : "several symbols have this name; "
                                       "--lookup gives their addresses");
    return;
  }
  Added.HasAddress = true;
  bool StepsBack = Modules.options().ReturnAddresses && Asked.Value > 0;
  Asked.Value += Places[0]->Start.Value;
  addAddress(Added, LinkAddress(Asked.Value - (StepsBack ? 1 : 0)));
}

void RequestReader::enqueue(const Job &Added, AddressBatch::Index First) {
  const Request &Asked = Added.Asked;
  bool IsPlain = Added.HasAddress && Added.Count == 1 &&
                 Asked.Asks == Question::Code && Asked.Symbol.empty() &&
                 !Asked.IsRow && How.Style != OutputStyle::Tsv &&
                 Added.Where == Position::Alone;
  if (IsPlain && !Batch.PlainTarget)
    Batch.PlainTarget = Added.In;
  if (IsPlain && Added.In == Batch.PlainTarget) {
    Batch.Queue.push_back({Asked.Value, First, RequestBatch::Queued::Plain});
    return;
  }
  Batch.Queue.push_back(
      {Asked.Value, First, static_cast<uint32_t>(Batch.Jobs.size())});
  Batch.Jobs.push_back(Added);
}

void RequestReader::add(std::string_view Line, Position Where) {
  ModuleName Name;
  Job Added{.Asked = parseRequest(Line, Grammar, Name), .Where = Where};
  if (Added.Asked.Fault == Flaw::Blank && Where == Position::Alone &&
      How.Rules == Dialect::Native)
    return;
  auto First = static_cast<AddressBatch::Index>(Batch.Addresses.size());
  if (Added.Asked.Fault != Flaw::None)
    addFlawed(Added, Name);
  else if (Added.Asked.Symbol.empty())
    addByNumber(Added, Name);
  else
    addByName(Added, Name);
  if (Added.In && !Added.In->Error.empty() && Unusable.insert(Added.In).second)
    Complain(Added.In->Error);
  enqueue(Added, First);
}

} // namespace llperf::requests
