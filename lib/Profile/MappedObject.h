// One binary, or other source of code, as a recording knew it. A binary that
// ran under several paths has an object for each, since reports show paths.
// Those have one identity, and share their symbols and code.
#pragma once

#include "Support/Address.h"
#include "Support/BuildId.h"
#include "Support/Id.h"

namespace llperf {

enum class ObjectKind : uint8_t {
  File,
  Vdso,
  Kernel,
  KernelModule,
  /// The anonymous executable memory of one process.
  Jit,
  /// A mapping that no file stands behind, such as `[vsyscall]` or BPF code.
  Special,
  /// Addresses outside every mapping.
  Unknown,
};

/// Advice about names and stacks depends on it.
enum class Language : uint8_t { Unknown, Go, Java, JavaScript, Python, DotNet };

/// A name that the recording itself holds (a KSYMBOL record).
struct RecordedSymbol {
  std::string Name;
  uint64_t Size = 0;
};

struct FileFault {
  std::string Path;
  /// Such as "its build id is 12ab…".
  std::string Why;

  bool operator==(const FileFault &) const = default;
};

/// How the search for an object's files went. Symbolize fills it in.
struct ObjectSources {
  /// The files used; empty where none was found or needed.
  std::string Code, Symbols, Dwarf;
  /// Why each other file was refused, and what is wrong with those three.
  std::vector<FileFault> Faults;
  /// What would mend missing names, and missing lines: a command if possible.
  std::string NameRemedy, LineRemedy;

  // What the warnings about it are made from, so that they outlive saving.
  /// How a file was found to be another build, or to look changed: clauses.
  std::string Replacement, Change;
  bool HasDamagedSymbols = false;
  /// Whole messages about its files.
  std::vector<std::string> Warnings;

  /// Takes from Other whatever is empty here.
  void fillFrom(const ObjectSources &Other);
};

struct MappedObject {
  ObjectKind Kind = ObjectKind::Unknown;
  /// As recorded, less any " (deleted)".
  std::string Path;
  /// As reports show it: `libc.so.6`, `[kernel.kallsyms]`, `[JIT] tid 12`.
  std::string Name;
  BuildId Id;
  /// Whether the recording had no id, and Id is that of the file that was used.
  bool IdIsFromFile = false;
  /// Whether the recording's id was dropped, for being that of another file.
  bool HadIdOfAnotherFile = false;
  bool Deleted = false;
  /// Of a Go binary, or of the runtime that owns a Jit object.
  Language Runs = Language::Unknown;

  /// With no id, all there is to tell whether the file changed. Zero: unknown.
  uint32_t DeviceMajor = 0, DeviceMinor = 0;
  uint64_t Inode = 0, InodeGeneration = 0;
  /// When the recording was last written, in nanoseconds since 1970. Zero if
  /// that is unknown, or once the file has been compared with it.
  int64_t RecordedAt = 0;
  /// The recording machine's `uname -r`, if known.
  std::string KernelRelease;

  /// The first process that mapped it; for Jit, its owner.
  int32_t Pid = -1;
  /// File: the first few distinct mappings of its code. They are kept only for
  /// as long as no file has told its layout.
  std::vector<MappedRange> CodeMappings;
  /// Jit: the jitdump file that the process mapped, if any.
  std::string JitDumpPath;
  /// Jit: whether the recording's clock is CLOCK_MONOTONIC, as jitdump's is.
  bool MonotonicClock = false;
  /// Jit: whether its owner is known to have another number for itself.
  bool InPidNamespace = false;
  /// Jit: whether its owner ran on this machine, and exited in the recording.
  bool HasExited = false;

  /// Kernel: a symbol (usually `_text`) and where it was. KernelModule: no
  /// name, and where its text began.
  std::string ReferenceSymbol;
  RuntimeAddress ReferenceAddress;
  /// KernelModule: those three of the kernel that it ran in.
  BuildId KernelId;
  std::string KernelSymbol;
  RuntimeAddress KernelAddress;

  /// Kernel and KernelModule: the copy of kallsyms in the recording's folder.
  std::string RecordedKallsyms;

  /// Special: the one function that fills the mapping, if it has a name.
  RecordedSymbol Symbol;

  ObjectSources Sources;

  /// Equal for objects that are the same binary: by build id where there is
  /// one, whatever their paths, inodes and load addresses.
  std::string identity() const;
  /// All that a filter may call it.
  std::vector<std::string_view> names() const;
  /// The id that the recording vouches for.
  BuildId recordedId() const { return IdIsFromFile ? BuildId() : Id; }

  /// Whether it is a frame that stands for no code: see Markers.h.
  bool isMarker() const {
    return Kind == ObjectKind::Special && Path == MarkerPath;
  }
  static constexpr const char *MarkerPath = "[marker]";

  bool isInKernel() const {
    return Kind == ObjectKind::Kernel || Kind == ObjectKind::KernelModule;
  }
  /// Whether the positions of its code are offsets in its file.
  bool hasFileOffsets() const {
    return Kind == ObjectKind::File || Kind == ObjectKind::Vdso;
  }
  /// Whether its positions can be moved to another ReferenceAddress.
  bool isRelocated() const {
    return isInKernel() && !Id.empty() && ReferenceAddress.Value != 0;
  }
};

using ObjectId = Id<MappedObject>;

} // namespace llperf
