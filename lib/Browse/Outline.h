// A list of rows or frames, with call graphs that fold. It is kept flat, as it
// is shown. A request to open many folds only marks them, and each is opened
// when it comes into sight, so no key takes longer than one screen's worth.
#pragma once

#include "Browse/Cursor.h"
#include "Browse/ShownReport.h"

#include <map>

namespace llperf {

class Outline {
public:
  /// What is to be opened on sight.
  enum class Request : uint8_t { Nothing, OneLevel, AllHeavy };

  struct Entry {
    /// NoIndex in an outline of frames alone.
    uint32_t Row = NoIndex;
    /// Null for a row itself.
    CallNode *Frame = nullptr;
    uint32_t Level = 0, Indent = 0;
    /// Whether all of its parent's cost passes through it. It then has no fold
    /// or share of its own to show.
    bool Continues = false;
    bool IsOpen = false;
    Request Pending = Request::Nothing;
    /// Of a row: whether it is known to have no graph.
    bool IsLeaf = false;
  };

  Outline() = default;
  /// Branches under LeastHeavy stay closed when all are opened.
  Outline(std::span<const uint32_t> Rows,
          llvm::function_ref<bool(uint32_t Row)> IsLeaf,
          std::function<CallNode(uint32_t Row)> GraphOf, uint64_t LeastHeavy);
  /// Of Root's children.
  Outline(CallNode Root, uint64_t LeastHeavy);

  void layOut(size_t NewHeight);
  /// False for a key that neither moves nor folds.
  bool press(const Key &Pressed);

  /// Null when it is empty.
  const Entry *current() const {
    return Entries.empty() ? nullptr : &Entries[Place.At];
  }
  std::span<const Entry> inSight() const {
    return std::span(Entries).subspan(
        Place.Top, Place.end(Entries.size(), Height) - Place.Top);
  }
  Cursor &cursor() { return Place; }
  static bool canOpen(const Entry &Of) {
    return Of.Frame ? Of.Frame->hasChildren() : !Of.IsLeaf;
  }
  /// `+`, `-` or a space.
  static const char *foldMark(const Entry &Of);
  /// A frame with its fold and its share of Total.
  ScreenLine frameLine(const Entry &Of, const ShownReport &Shown,
                       uint64_t Total, size_t Width) const;

private:
  void open(size_t Index, Request How);
  void close(size_t Index);
  /// The nearest at or above Index that has a fold of its own.
  size_t headOf(size_t Index) const;
  void closeOrGoUp();
  void closeAll();

  std::vector<Entry> Entries;
  std::function<CallNode(uint32_t)> GraphOf;
  /// By row. Entries point into them.
  std::map<uint32_t, CallNode> Graphs;
  uint64_t LeastHeavy = 0;
  Cursor Place;
  size_t Height = 1;
};

/// Such as ` 45.10%`, in the colour of its heat.
ScreenLine shareCell(uint64_t Part, uint64_t Total, size_t Width);

} // namespace llperf
