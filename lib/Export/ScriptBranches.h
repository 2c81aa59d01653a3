#pragma once

#include "Export/Script.h"

namespace llperf {

/// The fields brstack, brstacksym and brstackoff.
class BranchText {
public:
  /// SymbolNames are by symbol, and safe to print.
  BranchText(const Profile &Data, const ScriptOptions &Options,
             std::span<const std::string> SymbolNames);

  /// Sample is an element of the profile's listing.
  void append(std::string &Out, const ListedSample &Sample) const;

private:
  const Profile &Data;
  /// What opens each branch.
  std::string_view Opening;
  /// By location.
  std::vector<std::string> Ends;
};

} // namespace llperf
