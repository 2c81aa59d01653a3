#include "Ingest/PayloadReader.h"

namespace llperf {

static std::string_view textOf(Bytes Raw) {
  return {reinterpret_cast<const char *>(Raw.data()), Raw.size()};
}

PayloadReader::PayloadReader(std::span<const TraceFormat> Formats,
                             const Query &Wanted, CountTables &Counts)
    : Counts(Counts) {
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
  }
}

bool PayloadReader::read(uint32_t Event, Bytes Raw, PayloadId &Into) {
  const std::vector<FieldLayout> &Kept = Plans[Event].Kept;
  if (Kept.empty())
    return true;
  Scratch.assign(reinterpret_cast<const char *>(&Event), sizeof(Event));
  if (!appendOnly(Kept, textOf(Raw), Scratch))
    return false;
  Into = Counts.payload(Scratch);
  return true;
}

std::optional<int64_t> PayloadReader::weightIn(uint32_t Event,
                                               Bytes Raw) const {
  const FieldLayout *Field = Plans[Event].Weight;
  if (!Field)
    return std::nullopt;
  const std::optional<std::string_view> Value = Field->bytesIn(textOf(Raw));
  return Value ? Field->number(*Value) : 0;
}

PayloadReader::Stored PayloadReader::stored(const CountTables &Counts,
                                            PayloadId Which) {
  const std::string_view All = Counts[Which];
  Stored Parts{0, All.substr(sizeof(Stored::Event))};
  std::memcpy(&Parts.Event, All.data(), sizeof(Parts.Event));
  return Parts;
}

} // namespace llperf
