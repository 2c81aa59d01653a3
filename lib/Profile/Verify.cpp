#include "Profile/Verify.h"

#include "Profile/Dimensions.h"

#include "llvm/ADT/STLExtras.h"

namespace llperf {

llvm::Error verify(const Profile &Data) {
  const char *Broken = nullptr;
  const auto Check = [&](bool Holds, const char *Promise) {
    if (!Holds && !Broken)
      Broken = Promise;
    return Holds;
  };
  const auto Refers = [&]<typename T>(Id<T> Row) {
    return Check(Row.Index < Data.table<T>().size(), "an id refers to a row");
  };
  const auto MayRefer = [&](auto Row) { return Row && Refers(Row); };

  for (const SampleContext &Context : Data.Contexts) {
    Refers(Context.Event), Refers(Context.Thread);
    forEachId(Context, Refers);
  }
  for (const SampleCount &Sample : Data.Samples) {
    Refers(Sample.Context), Refers(Sample.Where);
    Check(Data.HasStacks || Sample.Callers.empty(), "only stacks have callers");
    llvm::for_each(Sample.Callers, Refers);
  }
  for (const ListedSample &Sample : Data.Listing)
    Check(Sample.Row < Data.Samples.size(), "a listed sample has a row");
  Check(std::ranges::is_sorted(Data.Listing, {}, &ListedSample::Time),
        "the listing is in time order");
  for (const ListedRecord &Next : Data.Records)
    Check(Next.Look < Data.RecordLooks.size(), "a listed record has a look");
  for (const DataAccess &Touched : Data.Accesses)
    MayRefer(Touched.Mapping), MayRefer(Touched.Variable);
  for (const Payload &Traced : Data.Payloads)
    llvm::for_each(Traced.Fields, Refers);
  for (const Symbol &Function : Data.Symbols)
    Refers(Function.Object), MayRefer(Function.Code);
  for (const Frame &Source : Data.Frames)
    MayRefer(Source.Function), MayRefer(Source.File);
  for (const Location &Where : Data.Locations) {
    Check(size_t(Where.FirstFrame) + Where.FrameCount <= Data.Frames.size(),
          "a location's frames exist");
    if (Refers(Where.Object) && MayRefer(Where.Function) && !Broken)
      Check(Data.Objects[Data.Symbols[Where.Function].Object].identity() ==
                Data.Objects[Where.Object].identity(),
            "a location's symbol is of its own binary");
  }
  Check(std::ranges::is_sorted(Data.Locations, {},
                               [](const Location &Where) {
                                 return std::pair(Where.Object, Where.Position);
                               }),
        "locations are sorted by object and position");
  return Broken ? makeError(llvm::Twine("the profile breaks the rule that ") +
                            Broken)
                : llvm::Error::success();
}

} // namespace llperf
