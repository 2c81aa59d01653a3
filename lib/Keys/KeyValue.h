// What a sort key yields: enough to tell rows apart and to order them. Text is
// made from it only for the rows that are printed.
#pragma once

#include "Profile/Profile.h"
#include "Support/Demangle.h"
#include "Support/Parallel.h"

namespace llperf {

enum class ValueForm : uint8_t {
  /// `Name`
  Text,
  /// `Name`, demangled
  Function,
  /// `Name (inlined)`
  InlinedFunction,
  /// `Name+0xPosition`
  FunctionOffset,
  /// `0xPosition`
  Address,
  /// `Name:Position`
  SourceLine,
  /// `Name+Position`, in place of an unknown line
  FunctionForLine,
  /// `Object[Position]`, in place of an unknown line and function
  AddressForLine,
  /// `Number:Name`
  Task,
  Cpu,
  Time,
  /// `Number`
  Integer,
  /// A field that the sample's event does not have
  Absent,
};

/// Its strings belong to the profile, or to its View.
struct KeyValue {
  int64_t Number = 0;
  std::string_view Name;
  /// With Start, keeps apart the functions that share a name.
  std::string_view Object;
  uint64_t Start = 0;
  uint64_t Position = 0;
  ValueForm Form = ValueForm::Text;
  /// The letter in `[k] name`, or zero for none.
  char Level = 0;
  /// Whether a negative Number stands for 2^63 or more.
  bool IsUnsigned = false;

  bool namesFunction() const;

  auto operator<=>(const KeyValue &) const = default;
  template <typename H> friend H AbslHashValue(H State, const KeyValue &V) {
    return H::combine(std::move(State), V.Number, V.Name, V.Object, V.Start,
                      V.Position);
  }
};

/// The names of the functions that one output shows. Overloads that would look
/// alike get their parameters.
class FunctionNames {
public:
  FunctionNames() = default;
  FunctionNames(std::vector<std::string_view> Names, NameStyle Style,
                Workers Threads);

  /// Leaves Rust's hashes only on the names that look like another in one of
  /// the groups.
  void omitRustHashes(std::span<const std::vector<std::string_view>> Groups);

  /// Name must be one of those given.
  const std::string &operator[](std::string_view Name) const;

private:
  std::vector<std::string_view> Mangled;
  std::vector<std::string> Shown;
};

enum class Decoration : uint8_t {
  /// `name`
  Bare,
  /// `name (inlined)`
  Frame,
  /// `[.] name (inlined)`
  Cell,
  /// `0x1160 [.] name`
  VerboseCell,
};

/// Not yet escaped for any kind of output.
std::string formatValue(const KeyValue &Value, const FunctionNames &Names,
                        Decoration Style);

} // namespace llperf
