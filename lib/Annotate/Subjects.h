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

struct CallSite {
  /// By its name.
  std::string Object;
  LinkAddress Return;
};

class SubjectFinder {
public:
  /// Gives these symbols their Code, in the profile of Samples.
  using CodeLoader = std::function<void(std::span<const SymbolId>)>;

  SubjectFinder(const View &Samples, std::span<const EventId> Events,
                CodeLoader LoadCode);

  /// By their largest share of any event, hottest first.
  std::vector<Subject> hottest(size_t Count) const;
  /// Likewise, of those whose code was found. Passed gets the objects of the
  /// hotter ones whose code was not.
  std::vector<Subject> hottestWithCode(size_t Count,
                                       std::set<ObjectId> &Passed) const;

  /// Name is mangled, demangled with or without parameters, or a glob. If no
  /// symbol with samples has it, it is looked for in the debug information. The
  /// error gives the nearest names.
  llvm::Expected<std::vector<Subject>> named(const std::string &Name) const;
  /// The code of a function in a report's rows or call graphs.
  std::vector<Subject> behind(const KeyValue &Function) const;
  /// The function of that name, if there is one. A call through a pointer or
  /// the PLT may go elsewhere, so else the one that stacks most often go to.
  llvm::Expected<std::vector<Subject>> calledAt(const CallSite &Call,
                                                const std::string &Name) const;

private:
  using NameTest = llvm::function_ref<bool(std::string_view)>;

  std::vector<Subject> load(std::span<const SymbolId> Symbols) const;
  std::vector<Subject> inSymbols(NameTest IsWanted) const;
  std::vector<Subject> inDebugInfo(NameTest IsWanted) const {
    return inDebugInfoOf(Ranked, Reached, IsWanted);
  }
  /// Places must lie in Hosts.
  std::vector<Subject> inDebugInfoOf(std::span<const SymbolId> Hosts,
                                     std::span<const LocationId> Places,
                                     NameTest IsWanted) const;

  const View &Samples;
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
