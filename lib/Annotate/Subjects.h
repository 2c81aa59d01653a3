// Which functions to annotate: the hottest, or those that the user names.
#pragma once

#include "View/View.h"

namespace llperf {

/// A function with its `.cold` parts, or all inlined copies of one in an
/// object.
struct Subject {
  /// The symbols whose Code holds it, one for each Code.
  std::vector<SymbolId> Hosts;
  /// Nothing unless it is inlined.
  StringId InlinedName;
  /// Of the objects that are its binary, the first in which the filters keep
  /// it.
  ObjectId Object;
};

class SubjectFinder {
public:
  /// Gives these symbols their Code, in the profile of Samples.
  using CodeLoader = std::function<void(std::span<const SymbolId>)>;

  SubjectFinder(const View &Samples, std::span<const EventId> Events,
                CodeLoader LoadCode);

  /// By their largest share of any event, hottest first.
  std::vector<Subject> hottest(size_t Count) const;

  /// Name is mangled, demangled with or without parameters, or a glob. If no
  /// symbol with samples has it, it is looked for in the debug information. The
  /// error gives the nearest names.
  llvm::Expected<std::vector<Subject>> named(const std::string &Name) const;

private:
  using NameTest = llvm::function_ref<bool(std::string_view)>;

  std::vector<Subject> load(std::span<const SymbolId> Symbols) const;
  std::vector<Subject> inSymbols(NameTest IsWanted) const;
  std::vector<Subject> inDebugInfo(NameTest IsWanted) const;

  const Profile &Data;
  CodeLoader LoadCode;
  /// The locations that the filters keep: sampled, on a stack, or a branch.
  std::vector<LocationId> Reached;
  /// Their symbols, hottest first. The first few have samples of their own.
  std::vector<SymbolId> Ranked;
  size_t WithOwnSamples = 0;
  /// By symbol, for Subject::Object.
  std::vector<ObjectId> Owners;
};

} // namespace llperf
