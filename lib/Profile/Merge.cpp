#include "Profile/Merge.h"

#include <algorithm>

namespace llperf {
namespace {

/// Equal for objects that are surely the same code at the same positions.
std::string identityOf(const MappedObject &Object) {
  std::string Identity = Object.Path;
  auto Add = [&](auto Number) {
    Identity += '\0';
    Identity += std::to_string(Number);
  };
  Add(int(Object.Kind));
  Add(Object.ReferenceAddress.Value);
  if (Object.Kind == ObjectKind::Jit)
    Add(Object.Pid);
  // Without an id, whether a file changed depends on when it was recorded.
  if (Object.Id.empty() && Object.Kind != ObjectKind::Unknown) {
    Add(Object.DeviceMajor);
    Add(Object.DeviceMinor);
    Add(Object.Inode);
    Add(Object.InodeGeneration);
    Add(Object.RecordedAt);
  }
  return Identity + '\0' + Object.Id.hex();
}

/// Keeps the used rows, ordered by Less, and returns their new ids.
template <typename T, typename Compare>
std::vector<Id<T>> keepSorted(Table<T> &Rows, const std::vector<bool> &Used,
                              Compare Less) {
  std::vector<uint32_t> Order;
  for (size_t Row = 0; Row < Rows.size(); ++Row)
    if (Used[Row])
      Order.push_back(Row);
  std::stable_sort(Order.begin(), Order.end(), [&](uint32_t A, uint32_t B) {
    return Less(Rows[A], Rows[B]);
  });
  std::vector<Id<T>> NewIds(Rows.size());
  Table<T> Kept;
  Kept.reserve(Order.size());
  for (uint32_t Row : Order)
    NewIds[Row] = Kept.add(std::move(Rows[Row]));
  Rows = std::move(Kept);
  return NewIds;
}

} // namespace

std::vector<EventId> mergeEvents(Table<Event> &Into,
                                 const Table<Event> &Others) {
  std::multimap<std::string, EventId> Unmatched;
  for (size_t Row = 0; Row < Into.size(); ++Row)
    Unmatched.emplace(Into[Row].Name, EventId(Row));
  std::vector<EventId> NewIds;
  for (const Event &Other : Others) {
    auto Match = Unmatched.lower_bound(Other.Name);
    if (Match == Unmatched.end() || Match->first != Other.Name) {
      EventId Added = NewIds.emplace_back(Into.add(Other));
      // It stays in its group only if it still follows the group's members.
      EventId Leader = NewIds[Other.GroupLeader.Index];
      bool Follows =
          Leader == Added || Into[Added.Index - 1].GroupLeader == Leader;
      Into[Added].GroupLeader = Follows ? Leader : Added;
      continue;
    }
    Event &Known = Into[NewIds.emplace_back(Match->second)];
    Unmatched.erase(Match);
    Known.HasCallChains |= Other.HasCallChains;
    Known.HasBranches |= Other.HasBranches;
    Known.HasCpu |= Other.HasCpu;
    Known.HasTime |= Other.HasTime;
    Known.HasCgroup |= Other.HasCgroup;
    Known.RecordedSamples += Other.RecordedSamples;
    Known.LostSamples += Other.LostSamples;
  }
  return NewIds;
}

ObjectId ProfileMerger::addObject(const MappedObject &Object) {
  ObjectId &Known = Objects[identityOf(Object)];
  if (!Known)
    Known = Sum.Objects.add(Object);
  return Known;
}

void ProfileMerger::add(const Profile &Other) {
  Sum.Inputs.insert(Sum.Inputs.end(), Other.Inputs.begin(), Other.Inputs.end());
  Renumbering Ids;
  Ids.Events = mergeEvents(Sum.Events, Other.Events);
  for (const Thread &Task : Other.Threads) {
    ThreadId &Known = Threads[{Task.Pid, Task.Tid, Task.Comm}];
    if (!Known)
      Known = Sum.Threads.add(Task);
    Ids.Threads.push_back(Known);
  }
  for (const MappedObject &Object : Other.Objects)
    Ids.Objects.push_back(addObject(Object));
  for (const std::string &Text : Other.Strings) {
    StringId &Known = Strings[Text];
    if (!Known)
      Known = Sum.Strings.add(Text);
    Ids.Strings.push_back(Known);
  }
  Counts.add(Other, Ids);
}

Profile ProfileMerger::finish() && {
  std::move(Counts).moveInto(Sum);
  return std::move(Sum);
}

void normalize(Profile &Counted) {
  std::vector<bool> UsedLocations(Counted.Locations.size());
  std::vector<bool> UsedThreads(Counted.Threads.size());
  for (const StackNode &Node : Counted.Stacks)
    UsedLocations[Node.Where.Index] = true;
  for (const auto &[Key, Cost] : Counted.Samples) {
    UsedThreads[Key.Thread.Index] = true;
    UsedLocations[Key.Where.Index] = true;
    if (Key.BranchFrom)
      UsedLocations[Key.BranchFrom.Index] = true;
  }
  std::vector<bool> UsedObjects(Counted.Objects.size());
  for (size_t Row = 0; Row < Counted.Locations.size(); ++Row)
    if (UsedLocations[Row])
      UsedObjects[Counted.Locations[Row].Object.Index] = true;

  auto NewObjects =
      keepSorted(Counted.Objects, UsedObjects, [](auto &A, auto &B) {
        return std::tie(A.Path, A.Id) < std::tie(B.Path, B.Id);
      });
  for (Location &Where : Counted.Locations)
    Where.Object = NewObjects[Where.Object.Index];
  auto NewLocations =
      keepSorted(Counted.Locations, UsedLocations,
                 [](auto &A, auto &B) { return A.identity() < B.identity(); });
  auto NewThreads =
      keepSorted(Counted.Threads, UsedThreads, [](auto &A, auto &B) {
        return std::tie(A.Pid, A.Tid, A.Comm) < std::tie(B.Pid, B.Tid, B.Comm);
      });

  for (StackNode &Node : Counted.Stacks)
    Node.Where = NewLocations[Node.Where.Index];
  for (auto &[Key, Cost] : Counted.Samples) {
    Key.Thread = NewThreads[Key.Thread.Index];
    Key.Where = NewLocations[Key.Where.Index];
    if (Key.BranchFrom)
      Key.BranchFrom = NewLocations[Key.BranchFrom.Index];
  }
}

} // namespace llperf
