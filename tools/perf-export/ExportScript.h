// --format=script
#pragma once

#include "Common/ProfileOptions.h"
#include "Export/Script.h"

namespace llperf {

struct ScriptSettings : ScriptOptions {
  bool Header = false;
};

void addScriptOptions(CommandLine &Line, ScriptSettings &Script);
/// Ends the process on wrong usage.
void checkScriptOptions(const ScriptSettings &Script, bool IsChosen,
                        Tool &Self);
void exportScript(ScriptSettings Script, Session &Opened, ProfileOptions &Input,
                  Tool &Self);

} // namespace llperf
