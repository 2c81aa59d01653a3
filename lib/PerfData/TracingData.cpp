// For tracepoints, perf copies files from tracefs into the recording, each
// after its size. The layout is like the start of version 6 of trace.dat.
#include "PerfData/TracingData.h"

namespace llperf {

bool TracingData::parse(Bytes Data) {
  constexpr std::string_view Magic = "\x17\x08\x44tracing";
  ByteCursor Start(Data, {});
  if (Start.take(Magic.size()) != Magic)
    return false;
  Start.cString(); // version
  Order.Swapped = (Start.u8() != 0) != ByteOrder().isBigEndian();
  LongSize = Start.u8();
  Start.skip(4); // page size

  ByteCursor Fields(Start.bytes(Start.remaining()), Order);
  for (std::string_view Section : {"header_page", "header_event"}) {
    if (Fields.cString() != Section)
      return false;
    Fields.skip(Fields.u64());
  }
  auto ReadFormats = [&] {
    for (uint32_t Left = Fields.u32(); Left && Fields.ok(); --Left)
      if (std::string_view Text = Fields.take(Fields.u64()); !Text.empty())
        Formats.emplace_back(Text);
  };
  ReadFormats(); // ftrace's own
  for (uint32_t Systems = Fields.u32(); Systems && Fields.ok(); --Systems) {
    Fields.cString();
    ReadFormats();
  }
  Fields.skip(Fields.u32()); // kallsyms, which no build id vouches for
  Constants = Fields.take(Fields.u32());
  return Fields.ok();
}

} // namespace llperf
