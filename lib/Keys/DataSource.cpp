// The bits are those of include/uapi/linux/perf_event.h.
#include "Keys/DataSource.h"

#include <array>

namespace llperf {
namespace {

constexpr const char *NotAvailable = "N/A";

uint64_t bitsAt(uint64_t Word, unsigned Shift, unsigned Width) {
  return (Word >> Shift) & ((uint64_t(1) << Width) - 1);
}

/// The names of the bits that are set, from the lowest.
std::string anyOf(uint64_t Bits, std::initializer_list<const char *> Names) {
  std::string Text;
  for (const char *Name : Names) {
    if (Bits & 1)
      Text.append(Text.empty() ? "" : " or ").append(Name);
    Bits >>= 1;
  }
  return Text;
}

/// Of a part whose lowest bits mean not available, hit and miss.
std::string withOutcome(const std::string &Place, uint64_t Bits) {
  if (Place.empty())
    return NotAvailable;
  return Place + (Bits & 2 ? " hit" : Bits & 4 ? " miss" : "");
}

std::string orUnknown(const std::string &Text) {
  return Text.empty() ? NotAvailable : Text;
}

} // namespace

std::string DataSource::operation() const {
  return orUnknown(
      anyOf(bitsAt(Bits, 1, 4), {"LOAD", "STORE", "PFETCH", "EXEC"}));
}

std::string DataSource::level() const {
  constexpr std::array<const char *, 16> Levels = {"",
                                                   "L1",
                                                   "L2",
                                                   "L3",
                                                   "L4",
                                                   "L2 MHB",
                                                   "Memory-side Cache",
                                                   "L0",
                                                   "Uncached",
                                                   "CXL",
                                                   "I/O",
                                                   "Any cache",
                                                   "LFB/MAB",
                                                   "RAM",
                                                   "PMEM",
                                                   ""};
  constexpr std::array<std::string_view, 8> Hops = {
      "", "core, same node ", "node, same socket ", "socket, same board ",
      "board "};
  const uint64_t Older = bitsAt(Bits, 5, 14);
  if (const std::string Level = Levels[bitsAt(Bits, 33, 4)]; !Level.empty())
    return withOutcome((bitsAt(Bits, 37, 1) ? "Remote " : "") +
                           std::string(Hops[bitsAt(Bits, 43, 3)]) + Level,
                       Older);
  return withOutcome(
      anyOf(Older >> 3,
            {"L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
             "Remote RAM (2 hops)", "Remote Cache (1 hop)",
             "Remote Cache (2 hops)", "I/O", "Uncached"}),
      Older);
}

std::string DataSource::snoop() const {
  return orUnknown(anyOf(bitsAt(Bits, 20, 4) | bitsAt(Bits, 38, 2) << 4,
                         {"None", "Hit", "Miss", "HitM", "Fwd", "Peer"}));
}

std::string DataSource::tlb() const {
  const uint64_t Tlb = bitsAt(Bits, 26, 7);
  return withOutcome(anyOf(Tlb >> 3, {"L1", "L2", "Walker", "Fault"}), Tlb);
}

std::string DataSource::locked() const {
  const uint64_t Lock = bitsAt(Bits, 24, 2);
  return Bits == 0 || (Lock & 1) ? NotAvailable : Lock ? "Yes" : "No";
}

std::string DataSource::blocked() const {
  return orUnknown(anyOf(bitsAt(Bits, 41, 2), {"Data", "Addr"}));
}

} // namespace llperf
