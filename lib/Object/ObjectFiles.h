// The search for the files of one binary.
#pragma once

#include "Object/Debuginfod.h"
#include "Object/ElfImage.h"
#include "Object/GivenFiles.h"
#include "Object/IndexFile.h"
#include "Object/SearchOptions.h"

#include <map>

namespace llperf {

/// What all the searches of one session share.
struct SearchContext {
  explicit SearchContext(SearchOptions Options)
      : Options(std::move(Options)), Given(this->Options.Binaries),
        Servers(this->Options.OnServerLog) {}

  const SearchOptions Options;
  GivenFiles Given;
  Debuginfod Servers;
};

struct WantedObject {
  enum class Type : uint8_t { File, Vdso, Kernel, KernelModule };

  Type Kind = Type::File;
  /// May be empty. For a kernel module, a path or `[name]`.
  std::string Path;
  BuildId Id;
  /// Whether the user gave the path, so that it is one of this machine.
  bool PathIsLocal = false;
  /// A process that mapped it and may be alive in another root, and the inode
  /// that it mapped.
  int32_t Pid = -1;
  uint64_t Inode = 0;
  bool IsDeleted = false;
  /// `uname -r` where it ran, if known.
  std::string KernelRelease;
  /// The copy of kallsyms that came with the recording, if one did.
  std::string RecordedKallsyms;
};

struct Candidate {
  enum class Role : uint8_t {
    Binary,
    /// Given by an option, so its refusal is news.
    NamedByUser,
    /// Probably something else, so its refusal is not.
    Guess,
    DebugFile,
    /// Not a path: the vDSO of this process.
    OwnVdso,
  };

  std::string Path;
  Role As = Role::Binary;
  /// From a debug link: the only check there is for a binary without an id.
  std::optional<uint32_t> Checksum;
};

using Candidates = std::vector<Candidate>;

/// A file that is there, but was not used.
struct Refusal {
  std::string Path, Why;
  /// Set if it broke the build-id rule; empty if it has no id.
  std::optional<BuildId> FoundId;
  /// Whether it was tried as the debug file, not as the binary.
  bool IsDebugFile = false;
  /// Worth a warning even if another file serves: the user named this one, or a
  /// server failed.
  bool IsNotable = false;
  BuildId WantedId;

  static Refusal wrongId(std::string Path, BuildId Wanted, BuildId Found);
  /// A whole sentence, for a warning or an error.
  std::string message() const;
};

/// What is wrong with a file that is used all the same.
struct FileProblem {
  std::string Path, Message;
};

/// Searches only as far as the needs met so far required, and goes on from
/// there for the next. With no id wanted, the first file found supplies the id
/// that the others must have. Safe on any thread. Images are null if not found.
class ObjectFiles {
public:
  enum class Reach : uint8_t { Local, Servers };

  ObjectFiles(std::shared_ptr<SearchContext> Context, WantedObject Wanted)
      : Context(std::move(Context)), Wanted(std::move(Wanted)),
        Id(this->Wanted.Id) {}

  const SearchOptions &options() const { return Context->Options; }
  const WantedObject &wanted() const { return Wanted; }

  /// The first file found, which may be stripped, or only a debug file or the
  /// outline in an index.
  ImagePtr primary();
  ImagePtr code(Reach HowFar = Reach::Servers);
  /// One that has the true offsets of the segments: code(), or the outline in
  /// an index that was made with that.
  ImagePtr layout();
  /// Those with a .symtab that gives names, the debug file first.
  std::vector<ImagePtr> symbols(Reach HowFar = Reach::Servers);
  /// Whether there is such a file, or an index that was made from one.
  bool hasSymbols(Reach HowFar = Reach::Servers);
  ImagePtr dwarf();
  ImagePtr debugFrame();

  /// The index of the binary's id. Null if there is none, or it is unusable.
  std::shared_ptr<const IndexFile> index();
  /// Of the files other than the index.
  Coverage coverage(Reach HowFar = Reach::Local);

  /// What the files on this machine hold. More is greater, so that of several
  /// copies of a binary the best can be chosen.
  struct Holdings {
    bool Dwarf, Symbols, Code, Anything;

    bool isAll() const { return Dwarf && Symbols && Code; }
    auto operator<=>(const Holdings &) const = default;
  };
  Holdings holdings();

  /// The file that dwarf() shares with others, as by dwz. Path is as recorded
  /// there, and ItsId may be empty.
  ImagePtr supplement(const std::string &Path, const BuildId &ItsId);
  /// A .dwo or .dwp file.
  ImagePtr splitDwarf(const std::string &Path);

  /// Whether a new search might end otherwise: a file that was tried is another
  /// now or, while there is no DWARF, one has appeared. The images must then
  /// not be read, since a file that is overwritten changes under its mapping.
  bool hasChanged() const;

  /// In the order of the search.
  std::vector<Refusal> refusals() const;
  /// The warnings of the images in use, since the last call.
  std::vector<FileProblem> takeProblems();

private:
  using Need = bool (*)(const ElfImage &);
  enum class Stage : uint8_t { Binary, ById, ByName, Done };

  ImagePtr find(Need Meets, Reach HowFar);
  ImagePtr findCompanion(const Candidates &Paths, const BuildId &ItsId);
  Candidates nextStage();
  bool acceptAnother();
  ImagePtr consider(const Candidate &Next);
  ImagePtr open(const Candidate &Next, const BuildId &ItsId);
  void refuse(const Candidate &Next, llvm::Error Cause,
              const BuildId &ItsId = {});
  void openIndex();
  ImagePtr download(const BuildId &ItsId, bool Executable);

  const std::shared_ptr<SearchContext> Context;
  const WantedObject Wanted;

  std::once_flag DwarfSought, IndexSought;
  ImagePtr Dwarf;

  mutable std::mutex Lock;
  /// That of the first file accepted, which may be longer than the one wanted.
  BuildId Id;
  Stage Reached = Stage::Binary;
  /// The next to try is last.
  Candidates Pending;
  /// Each path that was looked at, with what was there.
  std::map<std::string, std::optional<FileIdentity>> Seen;
  std::vector<FileIdentity> Tried;
  std::vector<ImagePtr> Accepted;
  /// Null once the servers have been asked in vain.
  std::optional<ImagePtr> ServedDebug, ServedBinary;
  std::shared_ptr<const IndexFile> Index;
  std::vector<Refusal> Refused;
};

} // namespace llperf
