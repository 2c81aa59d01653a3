// The pages of an index that map addresses to frames.
//
// A *row* says that from its address on, code is at some position in some
// *scope*. A scope is a function, or a call inlined into another scope. So main
// at a.c:20 with f inlined at f.h:3 is two scopes, and a row for f.h:3 in the
// second. A page defines each of its scopes where a row first needs it, and
// refers to declarations and files by their numbers in the whole index.
#pragma once

#include "Support/ByteCursor.h"
#include "Support/ByteWriter.h"

#include "absl/container/flat_hash_map.h"

#include <optional>
#include <vector>

namespace llperf::index {

/// Files and declarations count from one, and zero is none.
struct Position {
  uint32_t File = 0, Line = 0, Column = 0, Discriminator = 0;

  bool operator==(const Position &) const = default;
};

/// A dwarf::Frame, in numbers.
struct NumberedFrame {
  uint32_t Function = 0;
  uint64_t Start = ~uint64_t(0);
  Position At;

  bool operator==(const NumberedFrame &) const = default;
};

struct Scope {
  /// The scope numbered zero stands for no code, and is the functions' parent.
  uint32_t Parent = 0;
  uint32_t Function = 0;
  uint64_t Start = 0;
  /// Of the call, in the parent.
  Position Call;

  bool operator==(const Scope &) const = default;
  template <typename H> friend H AbslHashValue(H State, const Scope &Of) {
    return H::combine(std::move(State), Of.Parent, Of.Function, Of.Start,
                      Of.Call.Line, Of.Call.Column);
  }
};

struct Row {
  uint64_t Address = 0;
  uint32_t Scope = 0;
  Position At;
  /// What stands in for At where its line is zero.
  Position Nonzero;
};

class RowPageWriter {
public:
  /// Frames are outermost first. A row that says what the last did is left out.
  void add(uint64_t Address, std::span<const NumberedFrame> Frames,
           const Position &Nonzero);

  size_t rows() const { return Rows; }
  uint64_t firstAddress() const { return FirstAddress; }
  std::string take() && { return std::move(Out.Bytes); }

private:
  void writePosition(const Position &At);

  ByteWriter Out;
  size_t Rows = 0;
  uint64_t FirstAddress = 0;
  Row Last;
  absl::flat_hash_map<Scope, uint32_t> Numbers;
  /// By scope: the position of its last row, which the next is written against.
  std::vector<Position> LastIn = {{}};
  /// The scopes of the last row, outermost first, with their numbers.
  std::vector<std::pair<Scope, uint32_t>> Chain;
};

class RowPageReader {
public:
  RowPageReader(std::string_view Page, uint64_t FirstAddress)
      : In(Page, /*LittleEndian=*/true), NextAddress(FirstAddress) {
    readHead();
  }

  /// Of the row that advance would read. Nothing at the page's end.
  std::optional<uint64_t> nextAddress() const {
    return HasNext ? std::optional(NextAddress) : std::nullopt;
  }
  void advance();
  /// Advances to the row that holds Address, which must not be behind.
  const Row &seek(uint64_t Address) {
    while (HasNext && NextAddress <= Address)
      advance();
    return Current;
  }

  /// For a number that this reader gave.
  const Scope &scope(uint32_t Number) const { return Scopes[Number].Defined; }
  bool isDamaged() const { return !In; }

private:
  struct KnownScope {
    Scope Defined;
    uint32_t Depth = 0;
    Position Last;
  };

  void readHead();
  void readScopes();
  Position readPosition();

  ByteCursor In;
  uint64_t NextAddress, NextFlags = 0;
  bool HasNext = false;
  Row Current;
  std::vector<KnownScope> Scopes = {{}};
};

} // namespace llperf::index
