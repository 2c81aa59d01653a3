// A saved profile, plain or compressed. Its length chooses the view.
#include "Views.h"

#include "Annotate/Output.h"

using namespace llperf;

static void annotateAll(Views &Loaded) {
  const Profile &Data = Loaded.profile();
  const View Samples(Data, {});
  const std::vector<EventId> Events = withSamples(Data, Loaded.events());
  const SubjectFinder Finder(Samples, Events,
                             [&](std::span<const SymbolId> Functions) {
                               Loaded.session().loadCode(Functions, {});
                             });
  const Annotations All = annotate(Samples, Events, Finder.hottest(5), {});
  llvm::raw_null_ostream Out;
  Diagnostics Diags([](const Diagnostic &Warning) { touch(Warning.Text); });
  writeAnnotationJson(Out, All, Data, Diags);
  for (const CodeView Layout : {CodeView::Mixed, CodeView::Source})
    writeAnnotationText(Out, All, Data, {.View = Layout}, Diags);
}

void llperf::fuzz(std::string_view Input) {
  Views Saved(Input);
  if (!Saved.isOpen())
    return;
  if (Input.size() % 3 != 0)
    Saved.report(/*Branches=*/Input.size() % 3 == 1);
  else if (Saved.exportAll())
    annotateAll(Saved);
}
