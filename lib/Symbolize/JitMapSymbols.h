#pragma once

#include "Object/MappedFile.h"
#include "Object/SymbolSource.h"

#include "absl/container/btree_map.h"

#include <deque>

namespace llperf {

/// The code that a runtime's perf map lists, where later entries overwrite
/// earlier ones. A function whose start was overwritten starts at the first
/// byte that is left of it.
class JitMapSymbols final : public SymbolSource {
public:
  /// An error is a whole message.
  static llvm::Expected<std::shared_ptr<JitMapSymbols>>
  read(const std::string &Path);

  /// Reads only what the runtime has added since. False if the file has changed
  /// in another way, and must be read anew.
  bool readAppended();
  /// What could not be read, if anything, to follow "PATH: ".
  const std::string &damage() const { return Damage; }

  const SymbolEntry *find(LinkAddress Where) override;
  std::string_view origin(const SymbolEntry &) override { return ""; }
  const SymbolTable &table() override;

private:
  struct Function {
    SymbolEntry Left;
    /// As listed.
    uint64_t Start, End;
    /// The reading for which Left was worked out.
    uint64_t AsOf = 0;
  };
  /// What one function still holds of some addresses.
  struct Piece {
    uint64_t End;
    Function *Holder;
  };
  using PieceMap = absl::btree_map<uint64_t, Piece>;

  llvm::Expected<std::string> addLines(const MappedFile &File);
  void assign(Function &Added, bool IsUnfinished);
  void splitAt(uint64_t Address);
  const SymbolEntry &whatIsLeft(Function &Of);

  std::string Path, Damage;
  std::deque<Function> Functions;
  SymbolTable::Contents Names;
  PieceMap Pieces;
  std::optional<SymbolTable> Whole;
  uint64_t Readings = 0;

  /// The size of the whole lines so far, and their first and last bytes.
  size_t Finished = 0;
  std::string Sample;
  FileIdentity Identity;
  /// A runtime may be in the middle of the last line. That counts for now, and
  /// what it overwrote is put back before it is read again.
  Function *Unfinished = nullptr;
  std::vector<PieceMap::value_type> Displaced;
};

} // namespace llperf
