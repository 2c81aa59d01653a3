#pragma once

#include "Object/SearchOptions.h"
#include "Profile/Profile.h"
#include "Profile/Query.h"
#include "Support/Error.h"
#include "Support/Runtime.h"

#include <functional>

namespace llperf {

class Module;

/// Inputs taken through the passes to one named profile. Sessions share
/// nothing, so any number can live in a process.
class Session {
public:
  /// Reads only the inputs' headers. A path of `-` is standard input. With a
  /// measure, the profile has one event, which stands for that.
  static llvm::Expected<std::unique_ptr<Session>>
  open(const std::vector<std::string> &Paths, const SearchOptions &Search,
       const Runtime &Run, TimeMeasure Measure = TimeMeasure::None);
  virtual ~Session() = default;

  /// Before load: Listener hears of each input that has been read to its end.
  virtual void
  onInputRead(std::function<void(const std::string &Path)> Listener) = 0;

  /// Counts, merges and names the samples. Call it once.
  virtual llvm::Error load(const Query &Wanted) = 0;

  /// After a load that ExpectsCode: adds the code and lines of these functions
  /// to the profile, where it lacks them, and their source text if that is
  /// asked for.
  virtual void loadCode(std::span<const SymbolId> Functions,
                        const SourceSearch &Sources) = 0;

  /// After load: the binary of one of the profile's objects. Null if no file of
  /// that very build was found.
  virtual std::shared_ptr<Module> binaryOf(ObjectId Object) = 0;

  /// Before load, only Inputs (without record counts) and Events are there,
  /// which is enough to choose a query.
  virtual const Profile &profile() const = 0;
};

} // namespace llperf
