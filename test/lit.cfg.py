"""Configures lit. docs/testing.md lists what a test can use."""

import os
import platform
import shutil
import subprocess
import sys

import lit.formats

if "site_config" not in lit_config.params:
    lit_config.fatal("run the tests with BUILD/run-lit")
lit_config.load_config(config, lit_config.params["site_config"])

config.name = "llperf"
config.suffixes = [".test", ".s", ".c", ".cpp", ".yaml"]
config.excludes = ["Inputs", "bin"]
config.test_source_root = os.path.dirname(os.path.abspath(__file__))
config.test_format = lit.formats.ShTest(
    execute_external=True,
    preamble_commands=[
        "rm -rf %t %t.* && mkdir -p %t.home %t.cwd && cd %t.cwd"
        " && export HOME=%t.home"
    ],
)
if lit_config.maxIndividualTestTimeIsSupported[0]:
    lit_config.maxIndividualTestTime = 120

utils = os.path.join(os.path.dirname(config.test_source_root), "utils")
path = os.pathsep.join([
    config.llperf_tools,
    os.path.join(config.test_exec_root, "bin"),
    os.path.join(config.test_source_root, "bin"),
    utils,
    config.llvm_tools,
    os.environ["PATH"],
])

# Built from nothing, so that no setting of the user's reaches a test.
config.environment = {
    "PATH": path,
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "PAGER": "cat",
    "PERF_CONFIG_NOSYSTEM": "1",
    "LLPERF_DEBUG_FILE_DIRECTORY": "/nonexistent",
    # A sanitizer's report must not pass for an expected exit status of 1.
    # LLVM's archives are not instrumented, so their poisoning is unreliable.
    "ASAN_OPTIONS": "allow_user_poisoning=0:abort_on_error=1",
    "UBSAN_OPTIONS": "print_stacktrace=1:abort_on_error=1",
    # The tools exit without joining their threads.
    "TSAN_OPTIONS": "report_thread_leaks=0:atexit_sleep_ms=0",
    "GOCACHE": os.path.join(config.test_exec_root, "go-cache"),
    "GOPROXY": "off",
    # Spark's jobs are tiny here, so compiling Java well only costs time.
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME",
                                  os.path.expanduser("~/.rustup")),
}
if "update" in lit_config.params:
    config.environment["UPDATE_GOLDEN"] = "1"


def find(*names):
    found = (shutil.which(name, path=path) for name in names)
    return next(filter(None, found), None)


def find_llvm(name):
    """The newest supported release of a program of LLVM's."""
    return find(*(f"{name}-{major}" for major in range(22, 18, -1)), name)


optional = {
    "gcc": find("gcc"),
    "gxx": find("g++"),
    "clang": find_llvm("clang"),
    "clangxx": find_llvm("clang++"),
    "lld": find_llvm("ld.lld"),
    "gnu-addr2line": find("addr2line"),
    "profgen": find_llvm("llvm-profgen"),
    "bolt": find_llvm("llvm-bolt"),
    "perf2bolt": find_llvm("perf2bolt"),
    **{name: find(name) for name in (
        "chromium", "debuginfod", "duckdb", "dwp", "dwz", "go", "ld.gold",
        "mold", "node", "objcopy", "perf", "profiler-cli", "rustc",
        "spark-sql", "tmux", "xz", "zstd")},
    "firefox": find("firefox-esr"),
}
# The page is the same in every build, so the slow ones try one browser.
browsers = [name for name in ("chromium", "firefox") if optional[name]]
optional["browser"] = config.environment["BROWSERS"] = " ".join(
    browsers[:1] if config.sanitizers else browsers)
config.available_features.update(filter(optional.get, optional))
config.available_features.update(
    [platform.machine(), f"llvm-{config.llvm_major}"])
file_system = subprocess.run(["stat", "-fc", "%T", config.test_exec_root],
                             capture_output=True, text=True).stdout.strip()
if file_system in ("ext2/ext3", "xfs", "btrfs", "tmpfs"):
    config.available_features.add("stable-inodes")
for feature, event in (("records-switches", "context-switches/period=1/k"),
                       ("records-wakers", "sched:sched_waking")):
    if optional["perf"] and subprocess.run(
            ["perf", "record", "-N", "-B", "-g", "--switch-events", "-e",
             event, "-o", "-", "true"], capture_output=True).returncode == 0:
        config.available_features.add(feature)
if config.sanitizers:
    config.available_features.add("sanitizers")
    config.environment["SANITIZED"] = "1"

lld_folder = os.path.dirname(os.path.realpath(optional["lld"] or ""))
substitutions = {
    **{name: optional[name] or name for name in (
        "gcc", "gxx", "clang", "clangxx", "lld", "gnu-addr2line", "profgen",
        "bolt", "perf2bolt")},
    "cc": optional["gcc"] or optional["clang"],
    "cxx": optional["gxx"] or optional["clangxx"],
    "use-lld": f"-B{lld_folder} -fuse-ld=lld",
    "python": sys.executable,
    "bin": config.llperf_tools,
    "build": os.path.dirname(config.llperf_tools),
}
config.substitutions += [
    (rf"%{name}\b", value) for name, value in substitutions.items()]
