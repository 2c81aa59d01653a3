#pragma once

#include "Support/Error.h"

#include <dlfcn.h>

namespace llperf {

/// A library that few runs need, so that the others neither wait for it nor
/// require it. Once loaded, it stays. LLVM's DynamicLibrary would make its
/// symbols, and those of all that it needs, global.
class SharedLibrary {
public:
  /// Only for a loaded one to be assigned to.
  SharedLibrary() = default;

  static llvm::Expected<SharedLibrary> load(const char *FileName,
                                            const char *DebianPackage) {
    if (void *Handle = ::dlopen(FileName, RTLD_LAZY | RTLD_LOCAL))
      return SharedLibrary(Handle);
    // Installing it helps only if it is absent.
    if (llvm::StringRef Why = ::dlerror(); !Why.contains("No such file"))
      return makeError(llvm::Twine(FileName) + " cannot be loaded: " + Why);
    return makeError(llvm::Twine(FileName) + " cannot be loaded; install it (" +
                     DebianPackage + " in Debian)");
  }

  template <typename Type> Type *function(const char *Name) const {
    return reinterpret_cast<Type *>(::dlsym(Handle, Name));
  }

private:
  explicit SharedLibrary(void *Handle) : Handle(Handle) {}

  void *Handle = nullptr;
};

} // namespace llperf
