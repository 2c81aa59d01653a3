#ifndef LLPERF_PROFILE_DAMAGE_H
#define LLPERF_PROFILE_DAMAGE_H

namespace llperf {

/// In RecordingInfo::Header, says why part of an input could not be read. There
/// it is shown by --header, and stays with a saved profile.
constexpr const char *DamageLabel = "damage";

} // namespace llperf

#endif
