#include "Requests/SourceContext.h"

#include "Requests/Answer.h"
#include "Support/Text.h"
#include "Symbolize/SourceFiles.h"

namespace llperf::requests {

const SourceContext::File &SourceContext::open(std::string_view Path) {
  std::scoped_lock Guard(Lock);
  auto [Entry, IsNew] = Files.try_emplace(Path);
  File &Source = Entry->second;
  if (!IsNew)
    return Source;
  std::string Full(Path);
  if (!FileIdentity::of(Full))
    Full = withoutDotDots(Full);
  Search.OnRead(Full);
  if (llvm::Error Refused = openSourceFile(Full).moveInto(Source.Text))
    Source.Refusal = llvm::toString(std::move(Refused));
  std::string_view All = Source.Text ? Source.Text->bytes() : "";
  for (std::string_view Rest = All; !Rest.empty(); takeLine(Rest))
    Source.LineStarts.push_back(All.size() - Rest.size());
  return Source;
}

std::string SourceContext::around(std::string_view Path, uint32_t Line) {
  // Generated code can be one huge line, which every answer would repeat.
  constexpr size_t LongestShown = 4096;
  if (Line == 0)
    return "";
  const File &Source = open(Path);
  uint64_t First = Line - std::min(Line - 1, Lines / 2);
  uint64_t Last = First + Lines - 1;
  // llvm-symbolizer's width, which is one short at a power of ten.
  size_t Width = std::to_string(Last - 1).size();
  std::string Out;
  for (uint64_t Number = First;
       Source.Text && Number <= Last && Number <= Source.LineStarts.size();
       ++Number) {
    std::string Label = std::to_string(Number);
    Out.append(Width - std::min(Width, Label.size()), ' ').append(Label);
    Out += Number == Line ? " >: " : "  : ";
    std::string_view Rest = Source.Text->bytes().substr(
        Source.LineStarts[Number - 1], LongestShown);
    appendKeepingTabs(Out, takeLine(Rest));
    Out += '\n';
  }
  return Out;
}

std::vector<std::string> SourceContext::refusals() const {
  std::vector<std::string> Messages;
  for (const auto &[Path, Source] : Files)
    if (!Source.Refusal.empty())
      Messages.push_back(Source.Refusal);
  return Messages;
}

} // namespace llperf::requests
