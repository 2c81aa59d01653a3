// Lays out rows of code beside columns of costs.
#pragma once

#include "Annotate/Annotation.h"

namespace llperf {

/// What the shares of lines and instructions are of.
struct PercentType {
  /// The whole event, not the function; and samples, not periods.
  bool IsGlobal = false, OfSamples = false;
};

struct TableStyle {
  /// Rows are cut to this many columns, unless it is zero.
  unsigned Width = 0;
  bool Color = false;
  /// Columns beside the percentages.
  bool Samples = false, Periods = false;
  PercentType Percentages;
};

struct CostRow {
  enum class Style : uint8_t {
    Instruction,
    OwnSource,
    Source,
    Remark,
    Heading
  };

  Style Look = Style::Remark;
  /// Empty for a row with no figures.
  Costs Spent;
  /// An address or a line's number. All text is terminal-safe.
  std::string Label;
  std::string Text;
  /// Stands at the right edge.
  std::string Tag;
  /// The inlined function that a source line is of. It stands before the tag.
  std::string Function;
  std::string Margin;
  /// Null unless the row is one.
  const llperf::Instruction *Code = nullptr;
};

class CostTable {
public:
  CostTable(const Profile &Data, const Annotations &All,
            const Annotation &Function, const TableStyle &Style);

  /// The row's largest percentage of the function's periods.
  double heat(const Costs &Spent) const;
  /// The largest that the row would show.
  double share(const Costs &Spent) const;

  /// LabelTitle and Title head the labels and the text.
  void print(llvm::raw_ostream &Out, const std::string &LabelTitle,
             const std::string &Title, std::span<const CostRow> Rows) const;

private:
  struct Column {
    size_t Event = 0;
    std::string Title;
    Weight Cost::*Kind = &Cost::Self;
    uint64_t Weight::*Measure = &Weight::Period;
    /// For a percentage, what it is of.
    std::optional<uint64_t> Whole;
    size_t Width = 0;
    /// For a percentage, what the chosen type makes it of.
    Weight ShownWhole;
  };

  double shareIn(const Column &Of, Weight Part) const;

  std::string cell(const Column &Of, const Costs &Spent) const;
  std::string fitted(const CostRow &Row, size_t Room) const;

  const TableStyle &Style;
  std::vector<Column> Columns;
  /// The events' names over their columns, if there are several.
  std::string EventTitles;
};

/// Drops outer scopes while Name is wider than Width.
std::string withFewerScopes(llvm::StringRef Name, size_t Width);

} // namespace llperf
