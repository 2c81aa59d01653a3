// Reads the members of a saved profile's lines, as SavedFormat.h lists them,
// from simdjson's trees. Only SavedReader.cpp includes it.
#pragma once

#include "Profile/SavedFormat.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <simdjson.h>

namespace llperf::saved {

using Json = simdjson::dom::element;

/// What the readers of one profile's lines share.
struct ReadState {
  Profile Data;
  /// The rest of a stack is skipped.
  size_t MostFrames = SIZE_MAX;
  /// The first member that could not be read.
  std::string_view BadMember;

  /// By row: whether a line that was read refers to it.
  template <typename T> std::vector<bool> &referred() {
    return std::get<Marks<T>>(AllMarks).Rows;
  }

private:
  template <typename T> struct Marks {
    std::vector<bool> Rows;
  };
  template <typename... T> using MarksOf = std::tuple<Marks<T>...>;
  MarksOf<Event, Thread, MappedObject, std::string, SourceFile, FunctionCode,
          Symbol, Location>
      AllMarks;
};

/// Reads the members of one object or tuple.
class MemberReader {
public:
  MemberReader(Json From, ReadState &State)
      : State(State), IsTupleText(From.is_array()) {
    if (simdjson::dom::array Tuple; !From.get(Tuple))
      for (const Json Value : Tuple)
        Members.emplace_back("", Value);
    else if (simdjson::dom::object Object; !From.get(Object))
      for (const auto [Name, Value] : Object)
        Members.emplace_back(Name, Value);
  }

  template <typename T> void required(std::string_view Name, T &&Into) {
    const Json *Member = find(Name);
    if ((!Member || !read(*Member, Into)) && State.BadMember.empty())
      State.BadMember = Name;
  }
  template <typename T>
  void field(std::string_view Name, T &Into, const T & /*Default*/ = T()) {
    const Json *Member = find(Name);
    if (Member && !Member->is_null() && !read(*Member, Into) &&
        State.BadMember.empty())
      State.BadMember = Name;
  }

private:
  const Json *find(std::string_view Name) {
    if (IsTupleText)
      return Position < Members.size() ? &Members[Position++].second : nullptr;
    for (const auto &[Known, Value] : Members)
      if (Known == Name)
        return &Value;
    return nullptr;
  }

  /// What no member can be, unless Text is a string.
  static llvm::StringRef textOf(Json Text) {
    std::string_view Found;
    return Text.get(Found) ? "?" : Found;
  }

  static bool read(Json Text, bool &Into) { return !Text.get(Into); }
  template <std::integral T> static bool read(Json Text, T &Into) {
    const auto Take = [&](auto Number) {
      Into = static_cast<T>(Number);
      return std::in_range<T>(Number);
    };
    if (int64_t Number = 0; !Text.get(Number))
      return Take(Number);
    if (uint64_t Large = 0; !Text.get(Large))
      return Take(Large);
    // jq writes large numbers with an exponent.
    double Real = 0;
    return !Text.get(Real) && Real == std::trunc(Real) &&
           std::abs(Real) < 0x1p63 && Take(static_cast<int64_t>(Real));
  }
  template <typename T>
    requires std::is_enum_v<T>
  static bool read(Json Text, T &Into) {
    const auto &Names = namesOf(Into);
    const auto Found = llvm::find(Names, textOf(Text));
    Into = Found == Names.end() ? T() : T(Found - Names.begin());
    return Found != Names.end();
  }
  static bool read(Json Text, HexNumber Into) {
    llvm::StringRef Digits = textOf(Text);
    return Digits.consume_front("0x") &&
           llvm::to_integer(Digits, Into.Value, 16);
  }
  template <typename Space> static bool read(Json Text, Address<Space> &Into) {
    return read(Text, HexNumber{Into.Value});
  }
  static bool read(Json Text, HexBytes Into) {
    return llvm::tryGetFromHex(textOf(Text), Into.Value);
  }
  static bool read(Json Text, BuildId &Into) {
    Into = BuildId::fromHex(textOf(Text)).value_or(BuildId());
    return !Into.empty();
  }
  static bool read(Json Text, std::string &Into) {
    if (Json Digits; Text.is_object())
      return !Text["hex"].get(Digits) && read(Digits, HexBytes{Into});
    Into = textOf(Text);
    return Text.is_string();
  }
  static bool read(Json Text, std::optional<std::string> &Into) {
    return read(Text, Into.emplace());
  }
  /// Its code checks it, once that is whole.
  static bool read(Json Text, CodeLineId &Into) {
    return read(Text, Into.Index) && Into;
  }
  template <typename T> bool read(Json Text, Id<T> &Into) {
    std::vector<bool> &Referred = State.referred<T>();
    return read(Text, Into.Index) && Into.Index < Referred.size() &&
           (Referred[Into.Index] = true);
  }
  template <typename T>
  bool read(Json Text, T &Into)
    requires(requires { Into.emplace_back(); })
  {
    simdjson::dom::array Elements;
    if (Text.get(Elements))
      return false;
    for (const Json Element : Elements) {
      if (std::same_as<T, std::vector<LocationId>> &&
          Into.size() == State.MostFrames)
        break;
      if (!read(Element, Into.emplace_back()))
        return false;
    }
    return true;
  }
  template <typename T>
    requires(IsTuple<T> || std::same_as<T, FileFault> ||
             std::same_as<T, CodePart>)
  bool read(Json Text, T &Into) {
    MemberReader Inner(Text, State);
    members(Inner, Into);
    return State.BadMember.empty() && (Text.is_array() || Text.is_object());
  }

  ReadState &State;
  bool IsTupleText;
  llvm::SmallVector<std::pair<std::string_view, Json>, 16> Members;
  size_t Position = 0;
};

} // namespace llperf::saved
