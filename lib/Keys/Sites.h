// A location with inlined calls stands for several frames. A site is one of
// them: a function, inlined or not, at a location. Numbering all the sites lets
// every later step work on integers and plain arrays.
//
// If `main` inlines `parse`, then the address 0x1139 in that copy has three:
// `main` and `parse` as frames of a stack, and the one that a sample there is
// charged to, which is `main` at the line of `parse`.
#pragma once

#include "Profile/Profile.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llperf {

struct Site {
  /// Nothing for the two sites that stand for missing frames.
  LocationId Where;
  bool Inlined = false;
  /// Null where there is no debug information.
  const Frame *Source = nullptr;
};
using SiteId = Id<Site>;

class SiteTable {
public:
  /// Without Inlines, a location is one frame of a stack.
  SiteTable(const Profile &Data, bool Inlines);

  size_t size() const { return Sites.size(); }
  const Site &operator[](SiteId Which) const { return Sites[Which]; }

  /// What a sample at Where is charged to: the real function, at the innermost
  /// line.
  static SiteId sampled(LocationId Where) { return SiteId(Where.Index); }
  SiteId truncatedRoot() const { return SiteId(Data.Locations.size()); }

  /// What a sample is charged to when all its frames are hidden.
  SiteId allHidden() const { return SiteId(Data.Locations.size() + 1); }

  /// The frames that Where puts on a stack, outermost first.
  std::span<const SiteId> frames(LocationId Where) const {
    return Shown[Where];
  }
  /// With those that are hidden.
  std::span<const SiteId> allFrames(LocationId Where) const {
    return (All.Sites.empty() ? Shown : All)[Where];
  }

  /// Takes the marked sites out of stacks. A sample at a location that keeps
  /// some of its frames is then charged to the innermost of those. Call it
  /// once.
  void hide(std::span<const uint8_t> IsHidden);

  /// Not demangled. Empty when it has no name.
  std::string_view functionName(SiteId Which) const;

  /// Tells a function from others of its name. The versions that a JIT has
  /// compiled of one are not told apart, and have the lowest of their starts.
  LinkAddress startOf(SymbolId Function) const {
    return Starts[Function.Index];
  }

  /// One site of each function. Its other sites have the same name, object and
  /// mode, and differ only in their addresses and lines. Code with no name is a
  /// function for each address.
  std::span<const SiteId> functions() const { return Functions; }
  /// Where its function is among those.
  uint32_t functionOf(SiteId Which) const { return FunctionOf[Which.Index]; }

  /// A number for each site. Unless ByAddress, Number is called only once for
  /// each function, and there are usually far fewer of those.
  std::vector<uint32_t> map(bool ByAddress,
                            llvm::function_ref<uint32_t(SiteId)> Number) const;

private:
  struct FrameLists {
    std::vector<SiteId> Sites;
    std::vector<uint32_t> Starts{0};

    std::span<const SiteId> operator[](LocationId Where) const {
      return {Sites.data() + Starts[Where.Index],
              Sites.data() + Starts[Where.Index + 1]};
    }
  };

  void numberFunctions();

  const Profile &Data;
  Table<Site> Sites;
  std::vector<LinkAddress> Starts;
  /// All is empty until something is hidden.
  FrameLists Shown, All;
  std::vector<SiteId> Functions;
  std::vector<uint32_t> FunctionOf;
};

} // namespace llperf
