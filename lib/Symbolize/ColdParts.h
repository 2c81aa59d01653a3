#ifndef LLPERF_SYMBOLIZE_COLDPARTS_H
#define LLPERF_SYMBOLIZE_COLDPARTS_H

#include "Object/SymbolTable.h"

#include <map>
#include <vector>

namespace llperf {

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

#endif
