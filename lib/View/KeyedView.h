// The values that a list of sort keys gives to a view's samples. A row of a
// report or a diff has two parts: the keys that describe a sample's context,
// and those that describe a piece of code, which may be the sample's or a
// caller's.
#pragma once

#include "View/View.h"

namespace llperf {

/// For each key, the number of a value, or NoIndex if it is in the other part.
using ValueList = std::vector<uint32_t>;

struct KeyedView {
  KeyedView(const View &Shown, std::span<const KeyPtr> Keys,
            const KeyContext &Context);

  /// By key.
  std::vector<Interner<KeyValue>> Values;
  Interner<ValueList> ContextParts, CodeParts;
  /// The first is as from View::mapContexts.
  std::vector<uint32_t> PartOfContext, PartOfSite;
  bool IsByAddress = false;
};

} // namespace llperf
