// What all the files and units of one DebugInfo share. Safe on any thread.
#pragma once

#include "Dwarf/DebugInfo.h"
#include "Dwarf/Memory.h"
#include "Support/PendingWarnings.h"

#include "llvm/ADT/DenseMap.h"

#include <tuple>

namespace llperf::dwarf {

class Context {
public:
  Context(const ElfImage &Main, Companions Others)
      : Main(Main), Others(std::move(Others)) {}

  Arena &arena() { return Memory; }
  const Companions &companions() const { return Others; }
  ImagePtr openSupplement(const std::string &Path, const BuildId &Id);
  ImagePtr openSplit(const std::string &Path);

  bool isLive(uint64_t Low, uint64_t High) const {
    return Main.isLive({LinkAddress(Low), LinkAddress(High)});
  }

  /// Joins the parts, each relative to the one before. They are told apart by
  /// address, so must live as long as this object. So must Checksum, which is
  /// 16 bytes or null.
  const SourceFile *sourceFile(const char *CompilationFolder,
                               const char *Folder, const char *Name,
                               const char *Checksum);

  void report(std::string Message) { Problems.add(std::move(Message)); }
  /// Part is a section's name, and Fault follows it: "is damaged".
  void reportLoss(const ElfImage &Image, std::string_view Part,
                  const llvm::Twine &Fault);
  void reportMissingSplitFile(const std::string &Path) {
    MissingSplitFiles.add(Path);
  }
  std::vector<std::string> takeProblems();

private:
  const ElfImage &Main;
  Companions Others;
  std::mutex CompanionLock;
  Arena Memory;
  std::mutex FileLock;
  llvm::DenseMap<std::tuple<const char *, const char *, const char *>,
                 const SourceFile *>
      FileByParts;

  PendingWarnings Problems, MissingSplitFiles;
};

} // namespace llperf::dwarf
