// Names by address, whatever their source.
#pragma once

#include "Support/Address.h"

#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace llperf {

/// In rising order of preference.
enum class Binding : uint8_t { Weak, Local, Global };

struct SymbolEntry {
  LinkAddress Start;
  /// The bytes that it names. With no size of its own, a symbol reaches to the
  /// next one or the end of its section, unless it is a label inside another.
  uint64_t Size = 0;
  /// Not demangled, and with any `@VERSION`.
  const char *Name = "";
  /// For SymbolTable::origin.
  uint32_t Origin = 0;
  Binding Scope = Binding::Global;
  bool HasOwnSize = true;
  bool IsCode = true;
  /// STT_GNU_IFUNC: the code there only picks the real function.
  bool IsIndirect : 1 = false;
  /// ARM code in the Thumb instruction set.
  bool IsThumb : 1 = false;
  /// Not so a JIT's name, which may hold a path such as `@babel/core.js`.
  bool MayHaveVersion : 1 = true;

  std::string_view unversionedName() const {
    std::string_view Full = Name;
    return !MayHaveVersion || Full.ends_with("@plt")
               ? Full
               : Full.substr(0, Full.find('@'));
  }
  bool contains(LinkAddress Where) const { return Where - Start < Size; }
};

/// Immutable, so safe on any thread.
class SymbolTable {
public:
  struct Contents {
    /// In the order of their source. Where HasOwnSize is false, Size is the
    /// most that the symbol could cover.
    std::vector<SymbolEntry> Entries;
    /// Indexed by SymbolEntry::Origin.
    std::vector<const char *> Origins = {""};
    /// Whatever holds the text of the names.
    std::vector<std::shared_ptr<const void>> Owners;

    /// A copy that lives as long as the table.
    const char *keep(std::string_view Name);

  private:
    std::span<char> Spare;
  };

  /// Which of several names for one address is given.
  enum class Aliases : uint8_t {
    /// As perf ranks ELF symbols: the one that has a size, is not weak, is
    /// global, has fewer leading underscores, is longer, comes first.
    Ranked,
    /// As perf treats kallsyms.
    Last,
  };

  SymbolTable() = default;
  explicit SymbolTable(Contents Source, Aliases Choice = Aliases::Ranked);

  /// The innermost symbol that covers the address, or null.
  const SymbolEntry *find(LinkAddress Where) const;
  /// The symbols that start there, the preferred one last.
  std::span<const SymbolEntry> startingAt(LinkAddress Where) const;
  /// The first symbol of exactly that name, or null. It reads them all.
  const SymbolEntry *scanFor(std::string_view Name) const;
  /// By address, aliases included.
  std::span<const SymbolEntry> entries() const { return Held.Entries; }
  /// The STT_FILE name of a local ELF symbol, the module of a kallsyms one, or
  /// nothing.
  std::string_view origin(const SymbolEntry &Entry) const {
    return Held.Origins[Entry.Origin];
  }
  std::span<const char *const> origins() const { return Held.Origins; }
  /// The nearest entry before this one that reaches further, or null.
  const SymbolEntry *outer(const SymbolEntry &Entry) const {
    const uint32_t Steps = StepsToOuter[&Entry - Held.Entries.data()];
    return Steps == 0 ? nullptr : &Entry - Steps;
  }

private:
  void fillBuckets();
  const SymbolEntry *firstAfter(LinkAddress Where) const;

  Contents Held;
  /// For each entry, how far back the one is that reaches further, or zero.
  std::vector<uint32_t> StepsToOuter;
  /// The first entry of each equal slice of the addresses. It spares a search
  /// most of its cache misses.
  std::vector<uint32_t> Buckets;
  unsigned BucketBits = 0;
};

} // namespace llperf
