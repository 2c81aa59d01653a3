// The contextual elements of symbolizer markup, which say what a process had
// mapped: https://llvm.org/docs/SymbolizerMarkupFormat.html
//
//     {{{module:0:libfoo.so:elf:83238ab56ba10497}}}
//     {{{mmap:0x7acba69d5000:0x5a000:load:0:rx:0x1000}}}
#pragma once

#include "Support/Address.h"
#include "Support/BuildId.h"
#include "Support/Error.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>

namespace llperf::requests {

class MarkupContext {
public:
  using Fields = llvm::ArrayRef<llvm::StringRef>;

  struct Module {
    uint64_t Number = 0;
    std::string Name;
    BuildId Id;
  };
  struct Mapping {
    RuntimeAddress Start;
    uint64_t Size = 0;
    const Module *Of = nullptr;
    /// Some of `rwx`.
    std::string Mode;
    LinkAddress LinkedAt;
  };

  /// An error gives only the cause, and then nothing is added.
  llvm::Expected<const Module &> addModule(Fields Given);
  llvm::Expected<const Mapping &> addMapping(Fields Given);

  bool empty() const { return Modules.empty(); }
  /// Null if nothing is mapped there.
  const Mapping *find(RuntimeAddress Where) const;

private:
  std::map<uint64_t, Module> Modules;
  std::map<RuntimeAddress, Mapping> Mappings;
};

/// Hexadecimal after `0x`, or else only zeros.
std::optional<uint64_t> parseMarkupAddress(llvm::StringRef Field);

} // namespace llperf::requests
