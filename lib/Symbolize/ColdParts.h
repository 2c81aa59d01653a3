#pragma once

#include "Object/SymbolTable.h"

#include <map>

namespace llperf {

/// `f` for `f.cold` and `f.cold.2`; empty for any other name.
std::string_view hotName(std::string_view Name);

/// Which `.cold` symbols were split from which function.
class ColdParts {
public:
  explicit ColdParts(const SymbolTable &Table);

  /// Where each part of the function with a part at Start begins, entry first.
  std::vector<LinkAddress> partsWith(LinkAddress Start) const;

private:
  std::map<LinkAddress, LinkAddress> EntryOf;
  std::multimap<LinkAddress, LinkAddress> ByEntry;
};

} // namespace llperf
