// What to tell the user about names that are missing or doubtful.
#pragma once

#include "Profile/Query.h"
#include "Support/Runtime.h"
#include "Symbolize/ObjectNames.h"

namespace llperf {

/// Fills in the object's Sources: the files used, their faults, the remedies.
void describeSources(ObjectNames &Work, Detail Depth);
/// The part of that which looks for debug information. Names may be null.
void describeLines(MappedObject &Object, Module *Names);

/// What follows the name of a file that looks changed, and the remedy.
std::string describeChange(const ObjectSources &Sources);
constexpr const char *ChangeRemedy =
    "record with `perf record --buildid-mmap` to have it checked";

/// Warns of what is wrong with the objects' files, and then of names that are
/// missing or doubtful: worst first, and only a few for each cause. It needs
/// only the profile, so a saved one warns as its recording did.
void warnOfNames(const Profile &Named, const Runtime &Run);

} // namespace llperf
