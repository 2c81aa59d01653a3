// The tables through which a thread of a Firefox profile names its code. A
// stack is a frame and the stack that called it, a frame is a line of a
// function, and a function has a resource, which is a library. Each table is an
// object of columns, and each thread has its own.
#pragma once

#include "Export/Common.h"
#include "Support/JsonWriter.h"
#include "View/StackTree.h"

namespace llperf {

/// The code of all the threads. A frame's category is the number of its kind.
class FirefoxCode {
public:
  FirefoxCode(const View &Samples, std::span<const EventId> Events);

  /// The value of `libs`.
  void writeLibraries(JsonWriter &Json) const;
  /// NoIndex for a row of samples that is not shown.
  uint32_t nodeOf(size_t Row) const { return Tree->NodeOf[Row]; }

private:
  friend class FirefoxTables;

  struct Function {
    std::string Name;
    uint32_t Library;
    /// It has room for only one file: the one that most of its frames are in.
    StringId File;
  };
  /// Its function, its line, its depth of inlining, its symbol and its kind.
  using FrameKey = std::tuple<uint32_t, uint32_t, uint32_t, SymbolId, CodeKind>;

  std::vector<uint32_t> numberFunctions();

  const View &Samples;
  const Profile &Data;
  /// By object, and the first object of each.
  std::vector<uint32_t> LibraryOf;
  std::vector<ObjectId> Libraries;
  std::vector<Function> Functions;
  std::vector<FrameKey> Frames;
  std::optional<StackTree> Tree;
};

/// The part of that which one thread uses. It can be used for one after
/// another.
class FirefoxTables {
public:
  explicit FirefoxTables(const FirefoxCode &Code);

  /// Nothing for a stack with no frames.
  std::optional<uint32_t> stackOf(size_t Row);
  uint32_t string(std::string_view Text) { return Strings(Text); }
  /// Writes the tables as members of the thread, and forgets them.
  void write(JsonWriter &Json);

private:
  /// Numbers the rows of a larger table in the order in which they are used.
  class Subset {
  public:
    explicit Subset(size_t Size) : Numbers(Size, NoIndex) {}

    bool has(uint32_t Row) const { return Numbers[Row] != NoIndex; }
    std::optional<uint32_t> operator()(uint32_t Row);
    std::span<const uint32_t> rows() const { return Rows; }
    void clear();

  private:
    std::vector<uint32_t> Numbers, Rows;
  };

  void writeFrames(JsonWriter &Json);
  void writeFunctions(JsonWriter &Json);
  void writeSymbols(JsonWriter &Json);

  const FirefoxCode &Code;
  Subset Nodes, Frames, Functions, Symbols, Libraries;
  Interner<std::string_view> Strings;
  std::vector<uint32_t> Missing;
};

/// Writes one table, a column at a time.
template <typename Rows> class Columns {
public:
  Columns(JsonWriter &Json, std::string_view Table, const Rows &All)
      : Json(Json), All(All) {
    Json.key(Table).beginObject().member("length", All.size());
  }
  ~Columns() { Json.endObject(); }

  /// Value gives a row's.
  Columns &add(std::string_view Name, auto Value) {
    Json.key(Name).beginArray();
    for (const auto &Row : All)
      Json.value(std::invoke(Value, Row));
    Json.endArray();
    return *this;
  }
  /// With the same JSON in every row.
  Columns &fill(std::string_view Name, std::string_view Text) {
    Json.key(Name).beginArray();
    for (size_t Row = 0; Row < All.size(); ++Row)
      Json.raw(Text);
    Json.endArray();
    return *this;
  }

private:
  JsonWriter &Json;
  const Rows &All;
};

} // namespace llperf
