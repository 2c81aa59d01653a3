#include "Testing.h"

#include "Profile/Verify.h"

using namespace llperf;

TEST_CASE("Verifying a profile finds ids and orders that are broken") {
  Profile Data;
  const ContextId Context =
      Data.Contexts.add({Data.Events.add({}), Data.Threads.add({})});
  const ObjectId Object = Data.Objects.add({.Path = "one"});
  const LocationId Where =
      Data.Locations.add({.Object = Object, .Position = 5});
  Data.Samples.push_back({Context, Where});
  REQUIRE(llvm::toString(verify(Data)).empty());

  SECTION("an id past its table") {
    Data.Contexts[Context].Cgroup = StringId(0);
  }
  SECTION("locations out of order") { Data.Locations.add({.Object = Object}); }
  SECTION("another binary's symbol") {
    Data.Locations[Where].Function =
        Data.Symbols.add({Data.Objects.add({.Path = "two"})});
  }
  CHECK(llvm::toString(verify(Data)).starts_with("the profile breaks"));
}
