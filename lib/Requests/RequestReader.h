#pragma once

#include "Requests/RequestBatch.h"

namespace llperf::requests {

/// Turns lines into the jobs of one batch, and complains of the bad ones.
class RequestReader {
public:
  RequestReader(RequestBatch &Batch, Targets &Modules, const Format &How,
                const Syntax &Grammar, const Targets::Handler &Complain)
      : Batch(Batch), Modules(Modules), How(How), Grammar(Grammar),
        Complain(Complain) {}

  bool isFull() const {
    return Batch.Queue.size() >= RequestBatch::MostRequests || Modules.isFull();
  }
  void add(std::string_view Line, Position Where);

private:
  void complain(const Job &Bad, std::string_view Cause);
  void suggestHex();
  void addFlawed(Job &Added, const ModuleName &Name);
  void addByNumber(Job &Added, const ModuleName &Name);
  void addByName(Job &Added, const ModuleName &Name);
  void addAddress(Job &Added, LinkAddress Where);
  void enqueue(const Job &Added, AddressBatch::Index First);

  RequestBatch &Batch;
  Targets &Modules;
  const Format &How;
  const Syntax &Grammar;
  const Targets::Handler &Complain;
  /// The modules that have been complained of.
  std::set<const Target *> Unusable;
  bool HasSuggestedHex = false;
};

} // namespace llperf::requests
