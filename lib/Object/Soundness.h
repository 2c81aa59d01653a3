// Quick tests of whether a file's symbols and DWARF are worth reading, so that
// the search can go past a damaged copy.
#ifndef LLPERF_OBJECT_SOUNDNESS_H
#define LLPERF_OBJECT_SOUNDNESS_H

#include "Object/ElfImage.h"

namespace llperf {

enum class Soundness : uint8_t { Absent, Damaged, Usable };

/// Reads .symtab as far as the first name of an address. One that is intact but
/// has no such name counts as absent.
Soundness judgeSymbols(const ElfImage &Image);
/// Reads only the start of the first unit's header in .debug_info.
Soundness judgeDwarf(const ElfImage &Image);

} // namespace llperf

#endif
