#include "Tracepoints/Formats.h"

#include "Tracepoints/Isolation.h"
#include "Tracepoints/Library.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <numeric>
#include <sstream>

namespace llperf {
namespace {

using Kind = FieldLayout::Kind;
using Extent = FieldLayout::Extent;

/// Real ones have up to some 50 fields, and 20 KiB.
constexpr size_t MostFields = 256, LongestFormat = 256 << 10;

Kind numberKindOf(const tep_format_field &Field) {
  if (Field.flags & TEP_FIELD_IS_POINTER)
    return Kind::Address;
  if (Field.flags & TEP_FIELD_IS_SIGNED)
    return Kind::Signed;
  return Field.flags & TEP_FIELD_IS_LONG ? Kind::Address : Kind::Unsigned;
}

Kind kindOf(const tep_format_field &Field) {
  // The library takes arrays of `u8` for strings too, and a `__data_loc
  // cpumask_t`, which has no brackets, for no array.
  const llvm::StringRef Type = Field.type;
  if (Field.flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC))
    return Type.contains("char") && !Type.contains("unsigned") ? Kind::Text
                                                               : Kind::Array;
  if (!llvm::is_contained({1, 2, 4, 8}, Field.size))
    return Type == "char" ? Kind::Text : Kind::Array;
  return numberKindOf(Field);
}

Extent extentOf(const tep_format_field &Field) {
  if (!(Field.flags & TEP_FIELD_IS_DYNAMIC) || Field.size != 4)
    return Field.size == 0 ? Extent::Rest : Extent::Fixed;
  return Field.flags & TEP_FIELD_IS_RELATIVE ? Extent::Relative
                                             : Extent::Dynamic;
}

/// Each number of a short array is a field too, such as `args[0]`.
void summarizeField(const tep_format_field &Field, std::ostream &Words) {
  constexpr unsigned MostElements = 16;
  const auto Add = [&](const std::string &Name, unsigned Offset, unsigned Size,
                       Kind Type) {
    Words << ' ' << Name << ' ' << Offset << ' ' << Size << ' ' << int(Type)
          << ' ' << int(extentOf(Field));
  };
  Add(Field.name, Field.offset, Field.size, kindOf(Field));
  if (kindOf(Field) != Kind::Array || extentOf(Field) != Extent::Fixed ||
      Field.arraylen > MostElements ||
      !llvm::is_contained({2U, 4U, 8U}, Field.elementsize))
    return;
  for (unsigned Index = 0; Index < Field.arraylen; ++Index)
    Add(Field.name + ("[" + std::to_string(Index) + "]"),
        Field.offset + Index * Field.elementsize, Field.elementsize,
        numberKindOf(Field));
}

/// In the child: the event's id, then five words for each field.
std::string summarize(const SharedLibrary &Library, const TracingData &Tracing,
                      const std::string &Format) {
  // The expression that prints the event is slower to read, and less safe.
  const tep_event *Event = parseFormat(
      Library, Tracing,
      Format.substr(0, Format.find("\nprint fmt:")) + "\nprint fmt: \"\"\n");
  if (!Event)
    return "";
  std::ostringstream Words;
  Words << Event->id;
  for (const tep_format_field *Field :
       {Event->format.fields, Event->format.common_fields})
    for (; Field; Field = Field->next)
      summarizeField(*Field, Words);
  return Words.str();
}

std::vector<FieldLayout> readFields(std::istream &Words, ByteOrder Order) {
  std::vector<FieldLayout> Fields;
  FieldLayout Next;
  Next.Order = Order;
  for (int Type = 0, Reach = 0;
       Words >> Next.Name >> Next.Offset >> Next.Size >> Type >> Reach;) {
    Next.Type = Kind(Type);
    Next.Reach = Extent(Reach);
    Fields.push_back(Next);
  }
  return Fields;
}

std::map<uint64_t, TraceFormat> formatsById(const SharedLibrary &Library,
                                            const TracingData &Tracing) {
  std::vector<uint32_t> OwnGroups(Tracing.Formats.size());
  std::iota(OwnGroups.begin(), OwnGroups.end(), 0);
  const auto Summaries = runIsolated(OwnGroups, Workers(), [&](size_t Job) {
    return summarize(Library, Tracing, Tracing.Formats[Job]);
  });
  std::map<uint64_t, TraceFormat> ById;
  for (const auto &[Summary, Text] : llvm::zip(Summaries, Tracing.Formats)) {
    std::istringstream Words(Summary.value_or(""));
    uint64_t Id = 0;
    if (!(Words >> Id))
      continue;
    TraceFormat &Format = ById[Id] = {readFields(Words, Tracing.Order), Text};
    if (Format.Fields.size() > MostFields || Text.size() > LongestFormat)
      Format = {.Problem = "its format passes the limit of " +
                           std::to_string(MostFields) + " fields or " +
                           std::to_string(LongestFormat >> 10) + " KiB"};
  }
  return ById;
}

} // namespace

std::vector<TraceFormat> readTraceFormats(const Header &Head) {
  std::map<uint64_t, TraceFormat> ById;
  std::string Problem = "the recording does not hold its format, which perf "
                        "writes last; let `perf record` finish";
  if (!Head.Tracing.Formats.empty()) {
    llvm::Expected<SharedLibrary> Library = loadTraceEventLibrary();
    if (Library)
      ById = formatsById(*Library, Head.Tracing);
    Problem = Library ? "its format is damaged; copy or record it again"
                      : llvm::toString(Library.takeError());
  }
  std::vector<TraceFormat> Formats(Head.Events.size());
  for (auto [Format, Event] : llvm::zip(Formats, Head.Events)) {
    if (!Event.isTracepoint())
      continue;
    if (!Event.has(sample_bit::Raw))
      Format.Problem = "its samples hold no payloads; record with `perf record "
                       "-R`";
    else if (const auto Found = ById.find(Event.Config); Found != ById.end())
      Format = Found->second;
    else
      Format.Problem = Problem;
  }
  return Formats;
}

} // namespace llperf
