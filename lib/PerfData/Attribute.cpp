#include "PerfData/Attribute.h"

#include "Support/Numbers.h"

namespace llperf {
namespace {

constexpr uint32_t HardwareType = 0, SoftwareType = 1, TracepointType = 2;
constexpr uint32_t CacheType = 3, RawType = 4;
constexpr uint64_t TaskClockConfig = 1, ContextSwitchesConfig = 3;
constexpr uint64_t DummyConfig = 9, BpfOutputConfig = 10;
constexpr int32_t MonotonicClockId = 1;

constexpr std::array HardwareNames = {"cycles",
                                      "instructions",
                                      "cache-references",
                                      "cache-misses",
                                      "branches",
                                      "branch-misses",
                                      "bus-cycles",
                                      "stalled-cycles-frontend",
                                      "stalled-cycles-backend",
                                      "ref-cycles"};
constexpr std::array SoftwareNames = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
constexpr std::array CacheNames = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                   "iTLB",      "branch",    "node"};
constexpr std::array CacheAccesses = {"loads", "stores", "prefetches"};
constexpr std::array CacheMisses = {"load-misses", "store-misses",
                                    "prefetch-misses"};

std::string baseName(uint32_t Type, uint64_t Config) {
  // On hybrid machines the upper half says which kind of core.
  uint32_t Generic = static_cast<uint32_t>(Config);
  uint8_t Cache = Generic & 0xff, Operation = (Generic >> 8) & 0xff;
  if (Type == HardwareType && Generic < HardwareNames.size())
    return HardwareNames[Generic];
  if (Type == SoftwareType && Config < SoftwareNames.size())
    return SoftwareNames[Config];
  if (Type == CacheType && Cache < CacheNames.size() &&
      Operation < CacheAccesses.size())
    return std::string(CacheNames[Cache]) + "-" +
           (Generic >> 16 ? CacheMisses : CacheAccesses)[Operation];
  std::string Hex = hexText(Config);
  if (Type == RawType)
    return "raw " + Hex;
  return "type " + std::to_string(Type) + " config " + Hex;
}

} // namespace

Attribute Attribute::parse(Bytes Data, ByteOrder Order) {
  ByteCursor Fields(Data, Order);
  Attribute Attr;
  Attr.Type = Fields.u32();
  Fields.skip(4); // size
  Attr.Config = Fields.u64();
  Attr.PeriodOrFrequency = Fields.u64();
  Attr.SampleType = Fields.u64();
  Attr.ReadFormat = Fields.u64();
  uint64_t Flags = Order.bitFields(Fields.u64());
  Fields.skip(24); // wakeup, breakpoint type, config1, config2
  Attr.BranchSampleType = Fields.u64();
  Attr.UserRegisters = Fields.u64();
  Attr.StackCopySize = Fields.u32();
  int32_t Clock = Fields.i32();
  Attr.InterruptRegisters = Fields.u64();
  Fields.skip(4); // aux watermark
  Attr.MaxStack = Fields.u16();

  auto Flag = [&](unsigned Bit) { return ((Flags >> Bit) & 1) != 0; };
  Attr.Inherit = Flag(1);
  Attr.ExcludeUser = Flag(4);
  Attr.ExcludeKernel = Flag(5);
  Attr.ExcludeHypervisor = Flag(6);
  Attr.ByFrequency = Flag(10);
  Attr.Precision =
      Order.isBigEndian() ? Flag(15) * 2 + Flag(16) : Flag(16) * 2 + Flag(15);
  Attr.HasTrailer = Flag(18);
  Attr.MonotonicClock = Flag(25) && Clock == MonotonicClockId;
  Attr.HasSwitchRecords = Flag(26);
  return Attr;
}

bool Attribute::isTracepoint() const { return Type == TracepointType; }

bool Attribute::isDummy() const {
  return Type == SoftwareType && Config == DummyConfig;
}

bool Attribute::isOffCpu() const {
  return Type == SoftwareType && Config == BpfOutputConfig &&
         Name.starts_with("offcpu-time");
}

bool Attribute::isClock() const {
  return Type == SoftwareType && Config <= TaskClockConfig;
}

bool Attribute::isCycles() const {
  if (Type == HardwareType)
    return static_cast<uint32_t>(Config) == 0;
  // Other PMUs have numbers of their own, as in `armv8_pmuv3/cpu_cycles/`.
  const size_t Start = Name.find('/') + 1;
  const std::string Bare =
      Name.substr(Start, Name.find_first_of("/,:", Start) - Start);
  return Bare == "cycles" || Bare == "cpu-cycles" || Bare == "cpu_cycles";
}

bool Attribute::isContextSwitches() const {
  return Type == SoftwareType && Config == ContextSwitchesConfig;
}

uint64_t Attribute::sampleInterval() const {
  if (PeriodOrFrequency == 0 || !(isClock() || (isCycles() && ByFrequency)))
    return 0;
  return ByFrequency ? 1'000'000'000 / PeriodOrFrequency : PeriodOrFrequency;
}

bool Attribute::hasDataSource() const {
  return has(sample_bit::DataSource) && Type != SoftwareType && !isTracepoint();
}

std::string Attribute::genericName() const {
  std::string Modifiers;
  if (ExcludeKernel || ExcludeUser || ExcludeHypervisor) {
    Modifiers += ExcludeKernel ? "" : "k";
    Modifiers += ExcludeUser ? "" : "u";
    Modifiers += ExcludeHypervisor ? "" : "h";
  }
  Modifiers.append(Precision, 'p');
  return baseName(Type, Config) + (Modifiers.empty() ? "" : ":") + Modifiers;
}

} // namespace llperf
