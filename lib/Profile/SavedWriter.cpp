#include "Profile/Saved.h"
#include "Profile/SavedFormat.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <algorithm>
#include <charconv>

namespace llperf {
namespace {

using namespace saved;

/// Writes the members of one object or tuple.
class MemberWriter {
public:
  MemberWriter(std::string &Out, bool AsTuple, bool IsFirst)
      : Out(Out), AsTuple(AsTuple), IsFirst(IsFirst) {}

  template <typename T> void required(std::string_view Name, T &&Value) {
    if (!std::exchange(IsFirst, false))
      Out += ',';
    if (!AsTuple)
      Out.append("\"").append(Name).append("\":");
    write(Value);
  }
  template <typename T>
  void field(std::string_view Name, T &Value, const T &Default = T()) {
    if constexpr (requires { Value.empty(); }) {
      if (AsTuple || !Value.empty())
        required(Name, Value);
    } else if (AsTuple || Value != Default) {
      required(Name, Value);
    }
  }

private:
  void quoted(std::string_view Plain) {
    Out.append("\"").append(Plain).append("\"");
  }
  void write(bool Value) { Out += Value ? "true" : "false"; }
  void write(std::integral auto Value) {
    std::array<char, 24> Digits;
    Out.append(Digits.data(),
               std::to_chars(Digits.begin(), Digits.end(), Value).ptr);
  }
  template <typename T>
    requires std::is_enum_v<T>
  void write(T Value) {
    quoted(namesOf(Value).at(size_t(Value)));
  }
  // JSON's numbers are doubles to many readers, and too short for addresses.
  void write(HexNumber Number) {
    quoted("0x" + llvm::utohexstr(Number.Value, /*LowerCase=*/true));
  }
  template <typename Space> void write(Address<Space> Where) {
    write(HexNumber{Where.Value});
  }
  void write(HexBytes Data) { quoted(llvm::toHex(Data.Value, true)); }
  void write(BuildId &Value) { quoted(Value.hex()); }
  template <typename T> void write(Id<T> Row) {
    if (Row)
      write(Row.Index);
    else
      Out += "null";
  }
  void write(std::string &Text) {
    const auto *Start = reinterpret_cast<const llvm::UTF8 *>(Text.data());
    if (llvm::isLegalUTF8String(&Start, Start + Text.size()))
      return appendJsonString(Out, Text);
    Out += R"({"hex":)";
    write(HexBytes{Text});
    Out += '}';
  }
  void write(std::optional<std::string> &Text) {
    if (Text)
      write(*Text);
  }
  template <typename T>
  void write(T &Rows)
    requires requires { Rows.emplace_back(); }
  {
    Out += '[';
    MemberWriter Elements(Out, /*AsTuple=*/true, /*IsFirst=*/true);
    for (auto &Row : Rows)
      Elements.required("", Row);
    Out += ']';
  }
  template <typename T>
    requires(IsTuple<T> || std::same_as<T, FileFault> ||
             std::same_as<T, CodePart>)
  void write(T &Row) {
    Out += IsTuple<T> ? '[' : '{';
    MemberWriter Inner(Out, IsTuple<T>, /*IsFirst=*/true);
    members(Inner, Row);
    Out += IsTuple<T> ? ']' : '}';
  }

  std::string &Out;
  bool AsTuple, IsFirst;
};

/// Row is a copy, since one list of members serves reading too.
template <typename T>
void writeLine(std::string &Out, std::string_view Type, T Row,
               std::optional<size_t> Number = std::nullopt) {
  Out.append(R"({"type":")").append(Type).append("\"");
  MemberWriter Line(Out, /*AsTuple=*/false, /*IsFirst=*/false);
  if (Number)
    Line.required("id", *Number);
  members(Line, Row);
  Out += "}\n";
}

/// Sorted as text, since the order of the table depends on threads.
void writeSamples(std::string &Out, const Profile &Data) {
  std::string Text;
  for (const SampleCount &Sample : Data.Samples) {
    StackedSample Row{Sample, {}, {}, {}, Data.access(Sample.Key)};
    if (Sample.Key.Payload) {
      Row.Trace = Data.Payloads[Sample.Key.Payload].Text;
      for (FieldValueId Field : Data.Payloads[Sample.Key.Payload].Fields)
        Row.Fields.push_back(Data.FieldValues[Field]);
    }
    for (StackId Node = Sample.Key.Stack; Node; Node = Data.Stacks[Node].Caller)
      Row.Stack.push_back(Data.Stacks[Node].Where);
    if (Row.Stack.empty())
      Row.Stack.push_back(Sample.Key.Where);
    writeLine(Text, Sample.Key.BranchFrom ? "branch" : "sample",
              std::move(Row));
  }
  std::vector<std::string_view> Lines = contentLines(Text);
  std::sort(Lines.begin(), Lines.end());
  Out.reserve(Out.size() + Text.size() + 64);
  for (std::string_view Line : Lines)
    Out.append(Line) += '\n';
}

} // namespace

std::string savedProfileText(const Profile &Data, bool WithSourceText) {
  std::string Out = R"({"type":")" + std::string(HeaderType) +
                    R"(","version":)" + std::to_string(Version) + "}\n";
  for (const RecordingInfo &Input : Data.Inputs)
    writeLine(Out, "input", Input);
  plainTables(Data, [&]<typename T>(const char *Type, const Table<T> &Rows) {
    for (size_t Number = 0; Number < Rows.size(); ++Number) {
      T Row = Rows[Number];
      if constexpr (std::same_as<T, SourceFile>)
        if (!WithSourceText)
          Row.Text.reset();
      writeLine(Out, Type, std::move(Row), Number);
    }
  });
  for (size_t Number = 0; Number < Data.Locations.size(); ++Number) {
    const Location &Where = Data.Locations[Number];
    std::span<const Frame> Frames = Data.frames(Where);
    writeLine(Out, "location",
              FramedLocation{Where, {Frames.begin(), Frames.end()}}, Number);
  }
  writeSamples(Out, Data);
  return Out += "{\"type\":\"end\"}\n";
}

} // namespace llperf
