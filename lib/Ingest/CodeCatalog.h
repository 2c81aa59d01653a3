#pragma once

#include "Ingest/Ingest.h"
#include "Ingest/JitLoads.h"
#include "Ingest/ObjectRegistry.h"
#include "Object/ElfImage.h"
#include "Unwind/CallFrameTable.h"

namespace llperf {

/// What the counting threads need from objects' files, each opened on first
/// use and shared. Safe on any thread; it takes a lock, so keep the answers.
class CodeCatalog {
public:
  CodeCatalog(const ObjectRegistry &Objects, const CodeFinder &Finder)
      : Objects(Objects), Finder(Finder) {}

  bool needsFile(ObjectId Object) const {
    return Objects[Object].hasFileOffsets();
  }
  bool hasJitDump(ObjectId Object) const {
    return !Objects[Object].JitDumpPath.empty();
  }
  bool hasJava() const { return Objects.hasJava(); }
  bool isCompiledJava(ObjectId Object) const {
    return Objects[Object].Kind == ObjectKind::Jit &&
           Objects[Object].Runs == Language::Java;
  }
  /// Null if the object has no file, or it was not found.
  const CallFrameTable *callFrames(ObjectId Object);
  /// Likewise.
  const ElfImage *image(ObjectId Object);
  /// Of a Jit object with a jitdump.
  const JitLoads &jitLoads(ObjectId Object);
  /// Empty if it has no name.
  std::string_view kernelFunction(uint64_t Address);

private:
  struct Entry {
    std::once_flag Opened, Found;
    ImagePtr Image;
    std::shared_ptr<const CallFrameTable> CallFrames;
    JitLoads Loads;
  };

  Entry &entry(ObjectId Object);

  const ObjectRegistry &Objects;
  const CodeFinder &Finder;
  std::mutex Lock;
  std::map<ObjectId, Entry> Entries;
  std::optional<KernelNamer> KernelNames;
};

} // namespace llperf
