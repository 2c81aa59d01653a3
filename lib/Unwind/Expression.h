#pragma once

#include "Unwind/MachineState.h"

namespace llperf {

class ElfImage;

/// Evaluates a DWARF expression of a call-frame rule, with Pushed already on
/// its stack. Gives nothing if it is damaged or needs what was not captured.
/// Source, unless null, is told of a limit that was passed.
std::optional<uint64_t>
evaluateExpression(std::string_view Expression, std::optional<uint64_t> Pushed,
                   uint8_t WordSize, const RegisterFile &Registers,
                   StackCopy &Memory, const ElfImage *Source);

} // namespace llperf
