#pragma once

#include "Ingest/CodeCatalog.h"
#include "Ingest/History.h"
#include "Profile/CountTables.h"

namespace llperf {

/// Says what the data address of one sample after another lies in. For one
/// thread.
class DataLocator {
public:
  DataLocator(const History &Processes, KeyTables &Keys, CodeCatalog &Code,
              const AccessParts &Wanted)
      : Processes(Processes), Keys(Keys), Code(Code), Wanted(Wanted) {}

  /// Fills in all but Source and Latency.
  DataAccess locate(RuntimeAddress Address, const Moment &Now);

private:
  /// The binary that a mapping may be part of.
  struct Binary {
    ObjectId Object;
    /// Null if its file was not found.
    const ElfImage *Image = nullptr;
    /// Added to an address to give its link address.
    uint64_t Slide = 0;
  };

  ObjectId unmapped(AddressSpaces::State User, RuntimeAddress Address) const;
  const Mapping *codeNear(AddressSpaces::State User, const Mapping &Data) const;
  Binary binaryOf(AddressSpaces::State User, const Mapping &Data);
  LocationId userVariable(AddressSpaces::State User, const Mapping &Data,
                          RuntimeAddress Address);
  LocationId kernelVariable(const Mapping *Found, RuntimeAddress Address);

  const History &Processes;
  KeyTables &Keys;
  CodeCatalog &Code;
  AccessParts Wanted;

  /// The last mapping asked about, and the answer.
  std::pair<AddressSpaces::State, RuntimeAddress> LastMapping;
  Binary LastBinary;
};

} // namespace llperf
