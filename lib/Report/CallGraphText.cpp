#include "Report/CallGraphText.h"

#include "Support/Color.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

namespace llperf {

static constexpr size_t RootIndent = 12, BranchIndent = 11;

CallGraphWriter::CallGraphWriter(llvm::raw_ostream &Out, const Report &Result,
                                 const TextStyle &Style)
    : Out(Out), Result(Result), Options(Result.Plan.Options.Graph),
      Style(Style), LabelTexts(Result.Labels.size()) {}

std::string_view CallGraphWriter::separator() const {
  return Style.Separator.empty() ? ";" : std::string_view(Style.Separator);
}

std::string frameText(const FrameLabel &Label, const FunctionNames &Names) {
  std::string Text = formatValue(Label.Function, Names, Decoration::Bare);
  if (Label.Line.Form == ValueForm::SourceLine)
    Text += " " + formatValue(Label.Line, Names, Decoration::Bare);
  else if (Label.Line.Form == ValueForm::FunctionForLine)
    Text += " +" + std::to_string(Label.Line.Position);
  if (Label.Function.Form == ValueForm::InlinedFunction)
    Text += " (inlined)";
  return terminalSafe(Text);
}

const std::string &CallGraphWriter::labelText(uint32_t Label) {
  std::string &Text = LabelTexts[Label];
  if (!Text.empty())
    return Text;
  Text = frameText(Result.Labels[Label],
                   Result.FrameNames ? *Result.FrameNames : Result.Names);
  if (Options.Type == GraphType::Folded)
    Text = withoutSeparator(Text, separator());
  return Text;
}

std::string CallGraphWriter::valueText(const Weight &Cost,
                                       uint64_t Whole) const {
  if (Options.Value == GraphValue::Percent)
    return percentText(Cost.Period, Whole);
  return std::to_string(Options.Value == GraphValue::Period ? Cost.Period
                                                            : Cost.Samples);
}

size_t CallGraphWriter::limited(size_t Count) const {
  return Options.PrintLimit == 0 ? Count
                                 : std::min<size_t>(Count, Options.PrintLimit);
}

bool CallGraphWriter::repeatsRow(uint32_t Label, const Row &Line) const {
  const auto &Keys = Result.Plan.Keys;
  return Options.Key == GraphKey::Function && !Keys.empty() &&
         Keys.front()->Name == "sym" &&
         Result.Labels[Label].Function ==
             Result.Values.front()[Line.Values.front()];
}

void CallGraphWriter::writeFrame(std::string_view Text, size_t Column) {
  // Deep in a tree, a line that wraps is better than a name cut to nothing.
  constexpr size_t Narrowest = 24;
  const size_t Width = std::max<size_t>(Style.LineWidth, Column + Narrowest);
  if (Style.LineWidth == 0)
    Out << Text << '\n';
  else
    Out << elide(Text, Width - Column) << '\n';
}

void CallGraphWriter::writeFrames(std::span<const uint32_t> Frames) {
  for (const uint32_t Label : Frames) {
    Out << Margin;
    writeFrame(labelText(Label), Margin.size());
  }
}

void CallGraphWriter::writeBranchHead(const Weight &Cost, uint64_t Whole,
                                      std::string_view Text, bool IsLast) {
  const std::string Value = valueText(Cost, Whole);
  Out << Margin << "|\n"
      << Margin << (IsLast ? " --" : "|--")
      << painted(Value, heatColor(percent(Cost.Period, Whole)), Style.Color)
      << "--";
  writeFrame(Text, Margin.size() + Value.size() + 5);
}

/// A fractal graph shows shares of Whole, and what its branches leave of it.
void CallGraphWriter::writeFork(const CallBranch &Parent, const Weight &Whole) {
  const auto Shown =
      std::span(Parent.Branches).first(limited(Parent.Branches.size()));
  const bool IsFractal = Options.Type == GraphType::Fractal;
  Weight Rest = Whole;
  for (const CallBranch &Branch : Shown)
    Rest = Rest - Branch.Cost;
  const bool ShowsRest = IsFractal && !Shown.empty() && Rest.Period != 0;

  for (const CallBranch &Branch : Shown) {
    const bool IsLast = &Branch == &Shown.back() && !ShowsRest;
    writeBranchHead(Branch.Cost, IsFractal ? Whole.Period : Total,
                    labelText(Branch.Frames.front()), IsLast);
    Margin.append(IsLast ? " " : "|").append(BranchIndent - 1, ' ');
    writeFrames(std::span(Branch.Frames).subspan(1));
    writeFork(Branch, Branch.Cost - Branch.Ending);
    Margin.resize(Margin.size() - BranchIndent);
  }
  if (ShowsRest)
    writeBranchHead(Rest, Whole.Period, "[...]", true);
}

void CallGraphWriter::writeTree(const Row &Line) {
  const CallBranch *Fork = Line.Calls.get();
  Margin.assign(RootIndent, ' ');
  // A trunk that carries the whole row needs no percentage.
  if (Fork->Branches.size() == 1 &&
      Fork->Branches.front().Cost.Period == Fork->Cost.Period) {
    Fork = &Fork->Branches.front();
    std::span<const uint32_t> Frames = Fork->Frames;
    if (repeatsRow(Frames.front(), Line))
      Frames = Frames.subspan(1);
    if (!Frames.empty()) {
      Out << Margin << "|\n" << Margin << "---";
      Margin.append(3, ' ');
      writeFrame(labelText(Frames.front()), Margin.size());
      writeFrames(Frames.subspan(1));
    }
  }
  writeFork(*Fork, Fork->Cost);
  Out << '\n';
}

void CallGraphWriter::collectChains(const CallBranch &Branch,
                                    std::vector<uint32_t> Frames,
                                    std::vector<WholeChain> &Chains) const {
  Frames.insert(Frames.end(), Branch.Frames.begin(), Branch.Frames.end());
  if (Branch.Ending.Samples != 0 &&
      percent(Branch.Ending.Period, Total) >= Result.Plan.GraphThreshold)
    Chains.push_back({Frames, Branch.Ending});
  for (const CallBranch &Next : Branch.Branches)
    collectChains(Next, Frames, Chains);
}

void CallGraphWriter::writeChains(const CallBranch &Root) {
  std::vector<WholeChain> Chains;
  collectChains(Root, {}, Chains);
  std::ranges::stable_sort(Chains, std::greater(), [](const WholeChain &Each) {
    return Each.Cost.Period;
  });
  Chains.resize(limited(Chains.size()));

  Margin.assign(RootIndent + 4, ' ');
  for (const auto &[Frames, Cost] : Chains) {
    const std::string Value = valueText(Cost, Total);
    if (Options.Type == GraphType::Flat) {
      Out.indent(BranchIndent)
          << painted(Value, heatColor(percent(Cost.Period, Total)), Style.Color)
          << '\n';
      writeFrames(Frames);
    } else {
      Out << Value;
      for (const uint32_t &Label : Frames)
        Out << (&Label == Frames.data() ? " " : separator())
            << labelText(Label);
    }
    Out << '\n';
  }
}

void CallGraphWriter::write(const Row &Line, uint64_t EventPeriod) {
  Total = EventPeriod;
  if (Options.Type == GraphType::Flat || Options.Type == GraphType::Folded)
    writeChains(*Line.Calls);
  else
    writeTree(Line);
}

} // namespace llperf
