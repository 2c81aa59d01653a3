// The sort keys of the memory that samples touched.
#include "Keys/DataSource.h"
#include "Keys/SortKey.h"

namespace llperf {
namespace {

constexpr KeyValue Absent{.Form = ValueForm::Absent};

uint64_t accessOf(const KeyContext &, const ShownContext &Sample) {
  return Sample.Access.Index;
}

/// An address means different memory in different processes.
uint64_t accessInProcess(const KeyContext &Context,
                         const ShownContext &Sample) {
  const auto Pid =
      static_cast<uint32_t>(Context.Data.Threads[Sample.Thread].Pid);
  return uint64_t(Pid) << 32 | Sample.Access.Index;
}

template <auto Member>
uint64_t numberIn(const KeyContext &Context, const ShownContext &Sample) {
  return Context.Data.access(Sample).*Member;
}

/// Null for a sample with no data address.
const DataAccess *located(const KeyContext &Context, uint64_t Selected) {
  const AccessId Which(Selected);
  const DataAccess *Touched = Which ? &Context.Data.Accesses[Which] : nullptr;
  return Touched && Touched->Mapping ? Touched : nullptr;
}

char levelOf(const DataAccess &Touched) { return Touched.InKernel ? 'k' : '.'; }

KeyValue describeMapping(const KeyContext &Context, uint64_t Selected) {
  const DataAccess *Touched = located(Context, Selected);
  return Touched ? describeObject(Context, Touched->Mapping) : Absent;
}

template <bool WithOffset>
KeyValue describeVariable(const KeyContext &Context, uint64_t Selected) {
  const Profile &Data = Context.Data;
  const DataAccess *Touched = located(Context, Selected);
  if (!Touched)
    return Absent;
  const bool HasName =
      Touched->Variable && isNamed(Data.Locations[Touched->Variable]);
  if (!HasName && WithOffset &&
      Data.Objects[Touched->Mapping].Kind == ObjectKind::Unknown)
    return {.Position = Touched->Address.Value,
            .Form = ValueForm::Address,
            .Level = levelOf(*Touched)};
  if (!HasName)
    return {.Name = describeObject(Context, Touched->Mapping).Name,
            .Level = levelOf(*Touched)};
  const SiteId Place = SiteTable::sampled(Touched->Variable);
  KeyValue Value = describeFunction(Context, Place.Index);
  if (WithOffset) {
    Value.Form = ValueForm::FunctionOffset;
    Value.Position =
        Data.Locations[Touched->Variable].Address.Value - Value.Start;
  }
  return Value;
}

template <uint64_t Mask>
KeyValue describeAddress(const KeyContext &Context, uint64_t Selected) {
  const DataAccess *Touched = located(Context, Selected);
  if (!Touched)
    return Absent;
  return {.Number = Touched->InKernel ? 0 : int64_t(Selected >> 32),
          .Position = Touched->Address.Value & Mask,
          .Form = ValueForm::Address,
          .Level = levelOf(*Touched)};
}

template <auto Part>
KeyValue describeSource(const KeyContext &Context, uint64_t Bits) {
  return {.Name = *Context.Texts.insert((DataSource{Bits}.*Part)()).first};
}

KeyValue describeLatency(const KeyContext &, uint64_t Latency) {
  return {.Number = static_cast<int64_t>(Latency), .Form = ValueForm::Integer};
}

} // namespace

std::vector<SortKey> dataKeys() {
  using enum Detail;
  using A = DataAccess;
  using D = llperf::DataSource;
  constexpr Recorded Address = Recorded::DataAddress,
                     Source = Recorded::DataSource, Latency = Recorded::Latency;
  constexpr uint64_t Line = AccessParts::CacheLine, Byte = AccessParts::Byte;
  // clang-format off
  return {
    {"symbol_daddr", "", "Data Symbol",    Symbols, Address, accessOf,               describeVariable<true>,      nullptr, {.Variable = true}},
    {"variable",     "", "Variable",       Symbols, Address, accessOf,               describeVariable<false>,     nullptr, {.Variable = true}},
    {"dso_daddr",    "", "Data Object",    Objects, Address, accessOf,               describeMapping,             nullptr, {.Mapping = true}},
    {"dcacheline",   "", "Data Cacheline", Objects, Address, accessInProcess,        describeAddress<Line>,       nullptr, {.AddressMask = Line}},
    {"daddr",        "", "Data Address",   Objects, Address, accessInProcess,        describeAddress<Byte>,       nullptr, {.AddressMask = Byte}},
    {"mem",          "", "Memory access",  Objects, Source,  numberIn<&A::Source>,   describeSource<&D::level>,   nullptr, {.Source = true}},
    {"tlb",          "", "TLB access",     Objects, Source,  numberIn<&A::Source>,   describeSource<&D::tlb>,     nullptr, {.Source = true}},
    {"snoop",        "", "Snoop",          Objects, Source,  numberIn<&A::Source>,   describeSource<&D::snoop>,   nullptr, {.Source = true}},
    {"locked",       "", "Locked",         Objects, Source,  numberIn<&A::Source>,   describeSource<&D::locked>,  nullptr, {.Source = true}},
    {"blocked",      "", "Blocked",        Objects, Source,  numberIn<&A::Source>,   describeSource<&D::blocked>, nullptr, {.Source = true}},
    {"local_weight", "", "Local Weight",   Objects, Latency, numberIn<&A::Latency>,  describeLatency,             nullptr, {.Latency = true}, {}, /*IsNumber=*/true},
    {LatencyName,    "", "Weight",         Objects, Latency, numberIn<&A::Latency>,  describeLatency,             nullptr, {.Latency = true}, {}, /*IsNumber=*/true, /*IsSummed=*/true},
  };
  // clang-format on
}

} // namespace llperf
