// What to tell the user about names that are missing or doubtful.
#pragma once

#include "Profile/Query.h"
#include "Support/Runtime.h"
#include "Symbolize/ObjectNames.h"

namespace llperf {

/// What the user has done already, which a remedy must not repeat.
struct Circumstances {
  const Profile &Recorded;
  const SearchOptions &Search;
};

/// Fills in the object's Sources: the files used, their faults, the remedies.
void describeSources(ObjectNames &Work, Detail Depth,
                     const Circumstances &Given);
/// The part of that which looks for debug information. Names may be null.
void describeLines(MappedObject &Object, Module *Names,
                   const Circumstances &Given);

/// What follows the name of a file that looks changed, and the remedy.
std::string describeChange(const ObjectSources &Sources);
std::string changeRemedy(const MappedObject &Object, const Profile &Recorded);

/// Warns of what is wrong with the objects' files, and then of names that are
/// missing or doubtful: worst first, and only a few for each cause. It needs
/// only the profile, so a saved one warns as its recording did. With
/// NamesLater, it passes over stripped files that their build ids will name.
void warnOfNames(const Profile &Named, bool NamesLater, const Runtime &Run);

} // namespace llperf
