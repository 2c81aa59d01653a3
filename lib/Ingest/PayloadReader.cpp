#include "Ingest/PayloadReader.h"

namespace llperf {

static std::string_view textOf(Bytes Raw) {
  return {reinterpret_cast<const char *>(Raw.data()), Raw.size()};
}

void PayloadReader::Plan::planWords() {
  constexpr size_t WordSize = sizeof(uint64_t);
  size_t Words = 0, Size = WordSize;
  for (const FieldLayout &Field : Kept) {
    const size_t End = size_t(Field.Offset) + Field.Size;
    Size = std::max(Size, End);
    if (Field.Reach != FieldLayout::Extent::Fixed)
      return;
    for (size_t Start = Field.Offset; Start < End; Start += WordSize, ++Words) {
      if (Words == Masks.size())
        return;
      // A word ends where its bytes do, so that it stays inside the payload.
      const size_t Length = std::min(WordSize, End - Start);
      Offsets[Words] = std::max(Start + Length, WordSize) - WordSize;
      std::memset(reinterpret_cast<char *>(&Masks[Words]) + Start -
                      Offsets[Words],
                  0xff, Length);
    }
  }
  WordsEnd = Size;
}

PayloadReader::PayloadReader(std::span<const TraceFormat> Formats,
                             const Query &Wanted, KeyTables &Keys)
    : Keys(Keys) {
  for (const TraceFormat &Format : Formats) {
    Plan &Next = Plans.emplace_back();
    for (const FieldLayout &Field : Format.Fields) {
      if (Wanted.Payloads.hasField(Field.Name) ||
          (Wanted.Payloads.Text && isOwnField(Field.Name)))
        Next.Kept.push_back(Field);
      if (Field.Name == Wanted.WeighBy)
        Next.Weight = &Field;
    }
    // An event with no fields of its own still has a text.
    if (Wanted.Payloads.Text && Next.Kept.empty() && !Format.Fields.empty())
      Next.Kept.push_back(Format.Fields.front());
    Next.planWords();
  }
}

bool PayloadReader::read(uint32_t Event, Bytes Raw, PayloadId &Into) {
  const std::vector<FieldLayout> &Kept = Plans[Event].Kept;
  if (Kept.empty())
    return true;
  Scratch.assign(reinterpret_cast<const char *>(&Event), sizeof(Event));
  if (!appendOnly(Kept, textOf(Raw), Scratch))
    return false;
  Into = PayloadId(Keys.PayloadBytes(Scratch));
  return true;
}

std::optional<int64_t> PayloadReader::weightIn(uint32_t Event,
                                               Bytes Raw) const {
  return Plans[Event].Weight->numberIn(Raw);
}

PayloadReader::Stored PayloadReader::stored(std::string_view All) {
  Stored Parts{0, All.substr(sizeof(Stored::Event))};
  std::memcpy(&Parts.Event, All.data(), sizeof(Parts.Event));
  return Parts;
}

} // namespace llperf
