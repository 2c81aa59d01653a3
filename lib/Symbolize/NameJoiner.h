// The end of naming, on one thread: moves what was learnt of each object into
// the profile's shared tables.
#pragma once

#include "Profile/Query.h"
#include "Support/Interner.h"
#include "Symbolize/ObjectNames.h"
#include "Symbolize/ProfileStrings.h"

namespace llperf {

class NameJoiner {
public:
  NameJoiner(Profile &Named, Detail Depth);

  /// Objects with one identity get the same symbols. Of what a saved profile
  /// held, only that which is missing or made up is replaced. Returns whether
  /// anything was.
  bool add(ObjectNames &Work);

private:
  void addFrames(const ObjectNames &Work, size_t Index);
  SymbolId addSymbol(Symbol Function, ObjectId Owner);
  bool keepSaved(const ObjectNames &Work, size_t Index, ObjectId Owner);

  Profile &Named;
  Detail Depth;
  ProfileStrings Strings;
  /// By identity: the object that a binary's symbols name.
  std::map<std::string, ObjectId> Owners;
  absl::flat_hash_map<std::tuple<ObjectId, LinkAddress, std::string>, SymbolId>
      Symbols;
  std::set<CodeId> MovedCode;
};

} // namespace llperf
