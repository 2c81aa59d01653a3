// Mappings that do not simply replace what was in their range.
#pragma once

#include "Ingest/AddressSpaces.h"
#include "Ingest/ObjectRegistry.h"

namespace llperf {

/// perf knows no true size for a module's code, or for a BPF trampoline that
/// was there before it. Such a mapping ends where the next one starts.
Mapping endAtNextKernelCode(Mapping Added, const AddressSpaces &Spaces,
                            AddressSpaces::State Space,
                            const ObjectRegistry &Objects);

/// Programs move their code onto anonymous memory at the same address, to have
/// it in huge pages. If Added, which is Map's, shows that, this gives the
/// mapping that the code should keep. Before holds the process's last states,
/// newest first.
std::optional<Mapping> findMovedCode(
    const MmapRecord &Map, const Mapping &Added, const AddressSpaces &Spaces,
    std::span<const AddressSpaces::State> Before, ObjectRegistry &Objects);

} // namespace llperf
