#include "View/SystemCode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace llperf {
namespace {

using llvm::StringRef;
using Texts = std::initializer_list<StringRef>;

bool startsWithAny(StringRef Text, Texts Starts) {
  return llvm::any_of(Starts,
                      [&](StringRef Start) { return Text.starts_with(Start); });
}

bool holdsAny(StringRef Text, Texts Parts) {
  return llvm::any_of(Parts,
                      [&](StringRef Part) { return Text.contains(Part); });
}

/// A runtime is known by its name, since it is often installed elsewhere.
bool isRuntime(StringRef Name) {
  const StringRef Stem =
      Name.substr(0, Name.find_first_of(".-")).rtrim("0123456789");
  return llvm::is_contained(Texts{"ld",        "libc",       "libm",
                                  "libdl",     "librt",      "libpthread",
                                  "libgcc_s",  "libstdc++",  "libc++",
                                  "libc++abi", "libgomp",    "libomp",
                                  "libjvm",    "libjava",    "libjli",
                                  "libpython", "libnode",    "libruby",
                                  "libperl",   "libcoreclr", "libclrjit"},
                            Name.contains(".so") ? Stem : "") ||
         (!Name.contains(".so") &&
          llvm::is_contained(
              Texts{"python", "node", "java", "ruby", "perl", "dotnet"}, Stem));
}

bool isSystemObject(const MappedObject &Object) {
  if (Object.Kind != ObjectKind::File)
    return Object.Kind != ObjectKind::Jit &&
           Object.Kind != ObjectKind::Unknown && !Object.isMarker();
  return isRuntime(Object.Name) ||
         (StringRef(Object.Name).contains(".so") &&
          startsWithAny(Object.Path,
                        {"/lib/", "/lib32/", "/lib64/", "/usr/lib/",
                         "/usr/lib32/", "/usr/lib64/", "/system/", "/apex/"}));
}

bool isSystemSource(StringRef Path) {
  return startsWithAny(Path, {"/usr/include/", "/rustc/", "/rust/deps/",
                              "/usr/src/rustc-", "/usr/lib/go",
                              "/usr/share/go-", "/usr/local/go/src/"}) ||
         holdsAny(Path, {"/include/c++/", "/lib/gcc/", "/lib/clang/",
                         "/sysroot/usr/include/", "/lib/rustlib/src/"});
}

/// By its name as the linker has it.
bool isSystemFunction(StringRef Name, const MappedObject &Object) {
  if (Object.Kind == ObjectKind::Jit)
    return startsWithAny(Name, {"Interpreter", "StubRoutines", "call_stub",
                                "I2C/C2I", "Ljava/", "Ljdk/", "Lsun/",
                                "Builtin:", "BytecodeHandler:"}) ||
           holdsAny(Name.take_until([](char C) { return C == '('; }),
                    {" java.", " jdk.", " sun.", " node:", "/lib/python3"});
  if (Object.Runs == Language::Go)
    return startsWithAny(Name,
                         {"runtime.", "runtime/", "internal/", "syscall."});
  return Name == "_start" || Name.ends_with("@plt") ||
         startsWithAny(Name,
                       {"__libc_", "_ZNSt", "_ZNKSt", "_ZSt", "_ZN9__gnu_cxx",
                        "_ZNK9__gnu_cxx", "_ZN3std", "_ZN4core", "_ZN5alloc"});
}

} // namespace

std::vector<uint8_t> findSystemSites(const Profile &Data,
                                     const SiteTable &Sites) {
  std::vector<uint8_t> OfObject;
  OfObject.reserve(Data.Objects.size());
  for (const MappedObject &Object : Data.Objects)
    OfObject.push_back(isSystemObject(Object));
  const std::vector<uint32_t> Verdicts =
      Sites.map(/*ByAddress=*/false, [&](SiteId Which) -> uint32_t {
        const Site &At = Sites[Which];
        if (!At.Where)
          return false;
        const Location &Where = Data.Locations[At.Where];
        if (OfObject[Where.Object.Index] || Where.Mode == CpuMode::Kernel ||
            Where.Mode == CpuMode::GuestKernel)
          return true;
        // Without inline chains, the one frame may be that of an inlined call.
        const Frame *Own = At.Inlined              ? At.Source
                           : Where.FrameCount != 0 ? &Data.frames(Where).back()
                                                   : nullptr;
        const MappedObject &Object = Data.Objects[Where.Object];
        const bool HasFile = Own && Own->Function && Own->File;
        return (HasFile && isSystemSource(Data.Strings[Own->File])) ||
               ((!HasFile || Object.Runs != Language::Unknown) &&
                isSystemFunction(Sites.functionName(Which), Object));
      });
  return {Verdicts.begin(), Verdicts.end()};
}

} // namespace llperf
