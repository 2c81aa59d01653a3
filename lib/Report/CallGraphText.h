#pragma once

#include "Report/TextReport.h"

namespace llperf {

/// A frame as call graphs show it. It is terminal-safe.
std::string frameText(const FrameLabel &Label, const FunctionNames &Names);

/// Draws the call graphs under a report's rows, in the plan's GraphType.
class CallGraphWriter {
public:
  CallGraphWriter(llvm::raw_ostream &Out, const Report &Result,
                  const TextStyle &Style);

  /// Line must have calls. EventPeriod is what percentages are of.
  void write(const Row &Line, uint64_t EventPeriod);

private:
  struct WholeChain {
    std::vector<uint32_t> Frames;
    Weight Cost;
  };

  /// What stands between the frames of a folded chain.
  std::string_view separator() const;
  const std::string &labelText(uint32_t Label);
  std::string valueText(const Weight &Cost, uint64_t Whole) const;
  size_t limited(size_t Count) const;
  bool repeatsRow(uint32_t Label, const Row &Line) const;

  void writeFrame(std::string_view Text, size_t Column);
  void writeFrames(std::span<const uint32_t> Frames);
  void writeTree(const Row &Line);
  void writeFork(const CallBranch &Parent, const Weight &Whole);
  void writeBranchHead(const Weight &Cost, uint64_t Whole,
                       std::string_view Text, bool IsLast);

  void collectChains(const CallBranch &Branch, std::vector<uint32_t> Frames,
                     std::vector<WholeChain> &Chains) const;
  void writeChains(const CallBranch &Root);

  llvm::raw_ostream &Out;
  const Report &Result;
  const GraphOptions &Options;
  const TextStyle &Style;
  /// Each is made when first printed.
  std::vector<std::string> LabelTexts;
  uint64_t Total = 0;
  /// The bars of the forks that are still open.
  std::string Margin;
};

} // namespace llperf
