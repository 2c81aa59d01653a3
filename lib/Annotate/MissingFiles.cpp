#include "Annotate/Annotation.h"
#include "Support/Numbers.h"
#include "View/Gaps.h"

namespace llperf {

static bool lacksFile(const Location &Where) {
  return Where.Reason == Unresolved::FileNotFound ||
         Where.Reason == Unresolved::FileReplaced ||
         Where.Reason == Unresolved::FileUnreadable;
}

std::vector<MissingFile> findMissingFiles(const View &Samples,
                                          const Annotations &All, size_t Top,
                                          double PercentLimit) {
  std::map<ObjectId, MissingFile> ByObject;
  for (const Location &Where : Samples.profile().Locations)
    if (lacksFile(Where))
      ByObject.try_emplace(Where.Object);
  for (size_t I = 0; I < All.Events.size() && !ByObject.empty(); ++I)
    for (const ObjectGaps &Found : findGaps(Samples, All.Events[I]).Objects) {
      const auto Known = ByObject.find(Found.Object);
      if (Known == ByObject.end() || Found.Gaps.empty())
        continue;
      MissingFile &File = Known->second;
      const Gap &Names = Found.Gaps.front();
      File.Object = Found.Object;
      File.Reason = Names.Code;
      File.Cause = Names.Cause;
      File.Periods.resize(All.Events.size());
      File.Periods[I] = Names.Period;
      File.Share =
          std::max(File.Share, percent(Names.Period, All.Totals[I].Period));
    }

  const double Least =
      All.Functions.size() < Top ? PercentLimit : All.Functions.back().Share;
  std::vector<MissingFile> Files;
  for (MissingFile &File : llvm::make_second_range(ByObject))
    if (File.Share > 0 && File.Share >= Least)
      Files.push_back(std::move(File));
  const auto Order = [&](const MissingFile &File) {
    const MappedObject &Object = Samples.profile().Objects[File.Object];
    return std::tuple_cat(std::tuple(-File.Share),
                          std::tie(Object.Path, Object.Id));
  };
  std::ranges::stable_sort(Files, {}, Order);
  Files.resize(std::min(Files.size(), Top));
  return Files;
}

} // namespace llperf
