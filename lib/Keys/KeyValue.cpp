#include "Keys/KeyValue.h"

#include "Support/Numbers.h"

#include "llvm/ADT/STLExtras.h"

#include <cinttypes>
#include <map>
#include <numeric>

namespace llperf {

bool KeyValue::namesFunction() const {
  return Form == ValueForm::Function || Form == ValueForm::InlinedFunction ||
         Form == ValueForm::FunctionOffset ||
         Form == ValueForm::FunctionForLine;
}

FunctionNames::FunctionNames(std::vector<std::string_view> Names,
                             NameStyle Style, Workers Threads)
    : Mangled(std::move(Names)) {
  std::sort(Mangled.begin(), Mangled.end());
  Mangled.erase(std::unique(Mangled.begin(), Mangled.end()), Mangled.end());

  constexpr size_t Batch = 1024;
  Shown.resize(Mangled.size());
  parallelFor(Threads, (Shown.size() + Batch - 1) / Batch,
              [&](size_t Task, unsigned) {
                const size_t End = std::min(Shown.size(), (Task + 1) * Batch);
                for (size_t I = Task * Batch; I < End; ++I)
                  Shown[I] = demangle(Mangled[I], Style);
              });
  if (Style != NameStyle::Short)
    return;

  std::vector<uint32_t> ByText(Shown.size());
  std::iota(ByText.begin(), ByText.end(), 0);
  std::sort(ByText.begin(), ByText.end(),
            [&](uint32_t A, uint32_t B) { return Shown[A] < Shown[B]; });
  for (auto First = ByText.begin(); First != ByText.end();) {
    const auto Last = std::find_if(First, ByText.end(), [&](uint32_t I) {
      return Shown[I] != Shown[*First];
    });
    // A constructor's variants differ only in their mangling, so parameters
    // would not tell them apart.
    std::vector<std::string> Full;
    if (Last - First > 1)
      for (auto I = First; I != Last; ++I)
        Full.push_back(demangle(Mangled[*I], NameStyle::Full));
    if (!llvm::all_equal(Full))
      for (std::string &Text : Full)
        Shown[*First++] = std::move(Text);
    First = Last;
  }
}

void FunctionNames::omitRustHashes(
    std::span<const std::vector<std::string_view>> Groups) {
  const auto IndexOf = [&](std::string_view Name) {
    return std::ranges::lower_bound(Mangled, Name) - Mangled.begin();
  };
  std::vector<std::string> Plain = Shown;
  for (const auto &[Name, Text] : llvm::zip(Mangled, Plain))
    if (hasRustHash(Name))
      Text = demangle(Name, NameStyle::Short);
  std::vector<uint8_t> IsNeeded(Mangled.size());
  for (const std::vector<std::string_view> &Group : Groups) {
    std::map<std::string_view, size_t> FirstWithText;
    for (const std::string_view Name : Group) {
      const size_t Own = IndexOf(Name);
      if (const size_t First =
              FirstWithText.emplace(Plain[Own], Own).first->second;
          Shown[First] != Shown[Own])
        IsNeeded[First] = IsNeeded[Own] = true;
    }
  }
  for (size_t I = 0; I < Shown.size(); ++I)
    if (!IsNeeded[I])
      Shown[I] = std::move(Plain[I]);
}

const std::string &FunctionNames::operator[](std::string_view Name) const {
  return Shown[std::ranges::lower_bound(Mangled, Name) - Mangled.begin()];
}

static std::string formatTime(uint64_t Nanoseconds) {
  constexpr uint64_t Second = 1'000'000'000;
  const uint64_t Fraction = Nanoseconds % Second;
  return std::to_string(Nanoseconds / Second) +
         (Fraction % 1000 == 0 ? printed(".%06" PRIu64, Fraction / 1000)
                               : printed(".%09" PRIu64, Fraction));
}

static std::string formatBody(const KeyValue &Value, const FunctionNames &Names,
                              Decoration Style) {
  const bool InCell = Style >= Decoration::Cell;
  switch (Value.Form) {
  case ValueForm::Text:
    break;
  case ValueForm::Function:
    return Names[Value.Name];
  case ValueForm::InlinedFunction:
    return Names[Value.Name] + (Style == Decoration::Bare ? "" : " (inlined)");
  case ValueForm::FunctionOffset:
    return Names[Value.Name] + printed("+0x%" PRIx64, Value.Position);
  case ValueForm::Address:
    return printed(InCell ? "0x%016" PRIx64 : "0x%" PRIx64, Value.Position);
  case ValueForm::SourceLine:
    return std::string(Value.Name) + ":" + std::to_string(Value.Position);
  case ValueForm::FunctionForLine:
    return Names[Value.Name] + "+" + std::to_string(Value.Position);
  case ValueForm::AddressForLine:
    return std::string(Value.Object) + printed("[%" PRIx64 "]", Value.Position);
  case ValueForm::Task:
    return printed(InCell ? "%7" PRId64 ":" : "%" PRId64 ":", Value.Number) +
           std::string(Value.Name);
  case ValueForm::Cpu:
    return printed(InCell ? "%03" PRId64 : "%" PRId64, Value.Number);
  case ValueForm::Time:
    return formatTime(Value.Position);
  case ValueForm::Integer:
    return std::to_string(Value.Number);
  case ValueForm::Absent:
    return InCell ? "N/A" : "";
  }
  return std::string(Value.Name);
}

std::string formatValue(const KeyValue &Value, const FunctionNames &Names,
                        Decoration Style) {
  std::string Body = formatBody(Value, Names, Style);
  if (Style < Decoration::Cell || Value.Level == 0)
    return Body;
  const std::string Address =
      Style == Decoration::VerboseCell
          ? printed("%#-18" PRIx64 " ", Value.Start + Value.Position)
          : "";
  return Address + '[' + Value.Level + "] " + Body;
}

} // namespace llperf
