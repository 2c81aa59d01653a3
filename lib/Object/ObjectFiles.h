// The search for the files of one binary.
#ifndef LLPERF_OBJECT_OBJECTFILES_H
#define LLPERF_OBJECT_OBJECTFILES_H

#include "Object/Debuginfod.h"
#include "Object/ElfImage.h"
#include "Object/GivenFiles.h"
#include "Object/SearchOptions.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llperf {

/// What all the searches of one session share.
struct SearchContext {
  explicit SearchContext(SearchOptions Options)
      : Options(std::move(Options)), Given(this->Options.Binaries) {}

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
  /// `uname -r` where it ran, if known.
  std::string KernelRelease;
};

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

  ObjectFiles(std::shared_ptr<SearchContext> Context, WantedObject Wanted);
  ObjectFiles(const ObjectFiles &) = delete;
  ObjectFiles &operator=(const ObjectFiles &) = delete;
  ~ObjectFiles();

  const SearchOptions &options() const;
  const WantedObject &wanted() const;

  /// The first file found, which may be stripped or only a debug file.
  ImagePtr primary();
  ImagePtr code();
  /// Those with a .symtab that gives names, the debug file first.
  std::vector<ImagePtr> symbols(Reach HowFar = Reach::Servers);
  ImagePtr dwarf();
  ImagePtr debugFrame();

  /// What the files on this machine hold. More is greater, so that of several
  /// copies of a binary the best can be chosen.
  struct Holdings {
    bool Dwarf, Symbols, Code, Anything;

    bool isAll() const { return Dwarf && Symbols && Code; }
    auto operator<=>(const Holdings &) const = default;
  };
  Holdings holdings();

  /// The file that dwarf() shares with others, as by dwz. Path is as recorded
  /// there, and Id may be empty.
  ImagePtr supplement(const std::string &Path, const BuildId &Id);
  /// A .dwo or .dwp file.
  ImagePtr splitDwarf(const std::string &Path);

  /// In the order of the search.
  std::vector<Refusal> refusals() const;
  /// The warnings of the images in use, since the last call.
  std::vector<FileProblem> takeProblems();

private:
  class Search;
  std::unique_ptr<Search> Self;
};

} // namespace llperf

#endif
