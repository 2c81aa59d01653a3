#ifndef LLPERF_VIEW_PREFIXTREE_H
#define LLPERF_VIEW_PREFIXTREE_H

#include "absl/container/flat_hash_map.h"

#include <cstdint>
#include <utility>
#include <vector>

namespace llperf {

/// Numbers sequences of labels, such as stacks. A parent's number is lower than
/// its children's.
class PrefixTree {
public:
  /// The node of the empty sequence, which is nobody's child.
  static constexpr uint32_t Root = 0;

  /// Adds the child if it is new.
  uint32_t child(uint32_t Parent, uint32_t Label) {
    const auto Next = static_cast<uint32_t>(Nodes.size());
    uint32_t &First = Nodes[Parent].FirstChild;
    uint32_t Found = First;
    if (First == Root)
      Found = First = Next;
    else if (Nodes[First].Label != Label)
      Found = OtherChildren.try_emplace({Parent, Label}, Next).first->second;
    if (Found == Next)
      Nodes.push_back({Parent, Label});
    return Found;
  }

  uint32_t parent(uint32_t Node) const { return Nodes[Node].Parent; }
  uint32_t label(uint32_t Node) const { return Nodes[Node].Label; }

  /// With the root.
  size_t size() const { return Nodes.size(); }
  void reserve(size_t Count) { Nodes.reserve(Count); }

private:
  struct Entry {
    uint32_t Parent = Root, Label = 0;
    /// Most nodes have one child, which is then found without hashing.
    uint32_t FirstChild = Root;
  };

  std::vector<Entry> Nodes{Entry()};
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> OtherChildren;
};

} // namespace llperf

#endif
