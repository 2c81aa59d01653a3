// What is learnt about one object of a profile, before it joins the shared
// tables. Objects are named side by side, each writing only here and to its own
// locations.
#pragma once

#include "Object/JitCode.h"
#include "Profile/Profile.h"
#include "Symbolize/KernelLists.h"
#include "Symbolize/Module.h"

namespace llperf {

struct ObjectNames {
  ObjectId Id;
  MappedObject *Object = nullptr;
  /// Their Function counts in Symbols, until the tables are joined.
  std::span<Location> Locations;
  Table<Symbol> Symbols;

  /// What a saved profile had at those locations. Empty for a recording.
  std::vector<Location> Saved;

  /// The search at its own path. Null for an object that is not a file.
  std::shared_ptr<ObjectFiles> Files;
  /// Null if no source of names was found.
  std::shared_ptr<Module> Names;
  /// One for each location.
  dwarf::FrameTable Frames;
  std::vector<JitCode> JitFiles;
  std::vector<const JitLine *> JitLines;

  std::vector<Refusal> Refused;

  /// Gives Where the symbol with that range, making it on first use. Serial
  /// tells apart different code with one range.
  void setSymbol(Location &Where, LinkRange Range, uint64_t Serial,
                 llvm::function_ref<std::string()> MakeName);
  void leaveUnnamed(Unresolved Why) {
    for (Location &Where : Locations)
      Where.Reason = Why;
  }
  void doubt() {
    for (Location &Where : Locations)
      Where.IsDoubtful = true;
  }

private:
  std::map<std::tuple<LinkAddress, LinkAddress, uint64_t>, SymbolId> Known;
};

/// The byte that stands for a location: for a return address, inside the call.
inline uint64_t stepBack(const Location &Where) {
  return Where.IsReturnAddress ? 1 : 0;
}

/// Where the recording has no id for a file, takes that of the file found, and
/// notes whether that looks changed.
void identifyFile(ObjectNames &Work);
/// Work.Names is the module of its binary, if any file of that was found.
void nameFile(ObjectNames &Work);
void nameKernel(ObjectNames &Work, KernelLists &Lists);
void nameKernelModule(ObjectNames &Work, ObjectFiles::Reach HowFar,
                      KernelLists &Lists);
void nameJitCode(ObjectNames &Work, const SearchOptions &Options);
/// Special and Unknown objects.
void nameFromRecording(ObjectNames &Work);

/// Nothing if the Jit object's jitdump cannot be found or read.
std::optional<JitCode> readJitDump(const MappedObject &Object,
                                   const SearchOptions &Options);

/// The name of a function that has no symbol, such as `libfoo.so+0x1a20`.
std::string strippedName(std::string_view Object, LinkAddress Start);

/// Asks what code was at an address at a location's time.
JitCode::Question jitQuestion(const MappedObject &Object, const JitCode &Code,
                              uint64_t Address, uint64_t Time);

/// What to search for, for an object with files.
WantedObject wantedFor(const MappedObject &Object);

} // namespace llperf
