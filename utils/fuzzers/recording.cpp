// perf.data, with its tracepoint formats. The last byte chooses the view.
#include "Views.h"

void llperf::fuzz(std::string_view Input) {
  if (Input.empty())
    return;
  const unsigned Choice = static_cast<uint8_t>(Input.back()) % 4;
  Views Recording(Input.substr(0, Input.size() - 1));
  if (!Recording.isOpen())
    return;
  if (Choice == 0)
    Recording.exportAll();
  else if (Choice == 1)
    Recording.script();
  else
    Recording.report(/*Branches=*/Choice == 2);
}
