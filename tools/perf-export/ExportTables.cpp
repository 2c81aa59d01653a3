#include "perf-export/ExportTables.h"

#include "Common/Labels.h"
#include "Fleet/Store.h"
#include "Keys/Events.h"
#include "Object/MappedFile.h"
#include "Session/Save.h"

#include <ctime>

namespace llperf {

void addTableOptions(CommandLine &Line, fleet::Labels &Labelled) {
  Line.option(
      "--label", "KEY=VALUE",
      labelHandler(
          [&Labelled](const std::string &Key, const std::string &Value) {
            return Labelled.try_emplace(Key, Value).first->second == Value
                       ? llvm::Error::success()
                       : makeError(Key + " is given two values");
          }),
      "With --format=tables: a label to select it by later; repeatable");
  Line.addedLater("--label", 2);
}

/// For a profile that was saved before those kept their dates.
static int64_t dateOfFile(const std::string &Path) {
  const std::optional<FileIdentity> File = FileIdentity::of(Path);
  return File ? File->ModifiedAt / 1000 : std::time(nullptr) * 1'000'000;
}

void exportTables(const fleet::Labels &Labelled, ProfileOptions &Input,
                  Tool &Self) {
  const FilterSettings Given = Input.filters();
  if (Self.outputPath().empty() || Self.outputPath() == "-")
    Self.failUsage("--format=tables needs the store's folder; name it with -o");
  if (Given.hidesFrames() || !Given.WeighBy.empty())
    Self.failUsage(
        "a store keeps whole stacks and their periods, so it takes no "
        "--hide-frames, --hide-system or --weight");
  std::optional<fleet::Store> Into;
  for (const std::string &Path : Input.chooseInputs()) {
    const std::unique_ptr<Session> Opened = Input.open({Path}, Self.runtime());
    const Profile Kept = Self.check(loadForStore(
        *Opened, Input.selection(), Input.filters(), Self.runtime()));
    if (Kept.Samples.empty())
      Self.warn(inputNames(Kept) +
                ": no samples were selected, so nothing is added");
    else if (isFromStore(Kept))
      Self.warn(inputNames(Kept) +
                ": it is the result of a query, so its samples "
                "count twice in a store that also holds their own profiles");
    if (!Into)
      Into = Self.check(fleet::Store::create(Self.outputPath()));
    const Timings::Scope Pass(Self.runtime().Timers, "add");
    Self.check(fleet::forEachRecording(
        Kept, Labelled, dateOfFile(Path),
        [&](const fleet::ProfileRows &Rows) { return Into->add(Rows); }));
  }
}

} // namespace llperf
