"""The command line, the search for peers, and the table of results."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import prepare
from .browse import BROWSE_CASES, time_browsing
from .cases import CASES, Bench
from .fleet import FLEET_CASES, bytes_for_each_profile
from .measure import Race, Result, run_race
from .scale import SCALE_CASES
from .workloads import Workloads

BUILD = Path(os.environ.get("LLPERF_BUILD_DIR",
                            prepare.UTILS.parent / "build")).resolve()


def _program(name: str) -> str:
    if path := shutil.which(name):
        return os.path.abspath(path)
    raise argparse.ArgumentTypeError(f"{name} is not a program")


def _named_command(text: str) -> tuple[str, str]:
    name, _, line = text.partition("=")
    if "{}" not in line:
        raise argparse.ArgumentTypeError("expected NAME=COMMAND holding {}")
    program, _, arguments = line.partition(" ")
    return name, f"{_program(os.path.expanduser(program))} {arguments}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Times the tools beside their peers, and prints a "
        "Markdown table. The method is in docs/performance.md.")
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE",
        help="names, or their beginnings (default: all but `scale` and "
        "`fleet`)")
    add("--list", action="store_true", help="print the cases' names")
    add("--bin", type=Path, help="use these tools, and build nothing")
    add("--work", type=Path, default=BUILD / "bench",
        help="where workloads are kept (default: build/bench)")
    add("--scale", type=float, default=1,
        help="a factor below 1 for the numbers of samples and addresses")
    add("--runs", type=int, default=3)
    add("--timeout", type=float, default=120, metavar="SECONDS")
    add("--perf", type=_program, action="append", metavar="PROGRAM",
        help="a perf to compare with; repeatable (default: the installed one)")
    add("--symbolizer", type=_named_command, action="append", default=[],
        metavar="NAME=COMMAND", help="one more symbolizer, which reads "
        "addresses from its input; {} stands for the binary")
    add("--samply", type=_program, default=shutil.which("samply"),
        metavar="PROGRAM")
    return parser


def _set_up(options: argparse.Namespace) -> Bench:
    perfs = {}
    for perf in options.perf or filter(None, [shutil.which("perf")]):
        version = subprocess.check_output([perf, "--version"], text=True)
        name = f"perf {version.split()[-1]}"
        perfs[perf if name in perfs else name] = perf

    symbolizers = dict(options.symbolizer)
    for major in ("-22", "-21", "-20", "-19", ""):
        if shutil.which(name := f"llvm-symbolizer{major}"):
            symbolizers[name] = name + " --obj={}"
            break
    if shutil.which("addr2line"):
        symbolizers["GNU addr2line"] = "addr2line -fiC -e {}"
    return Bench(Workloads(options.work.resolve(), options.scale),
                 (options.bin or BUILD / "bin").resolve(), perfs, symbolizers,
                 options.samply)


def _print_row(*cells: str) -> None:
    widths = (22, 18, 9, 9, 15, 17)
    padded = (cell.ljust(width) if column < 2 else cell.rjust(width)
              for column, (cell, width)
              in enumerate(zip((*cells, "", "", ""), widths)))
    print("|", " | ".join(padded), "|", flush=True)


def _print_result(case: str, name: str, result: Result,
                  base: Result | None = None) -> None:
    if result.failure:
        _print_row(case, name, result.failure)
        return
    ratios = [] if not base or base.failure else [
        f"{result.seconds / base.seconds:.1f}×",
        f"{result.mebibytes / base.mebibytes:.1f}×"]
    _print_row(case, name, f"{result.seconds:.3f} s",
               f"{result.mebibytes:.0f} MiB", *ratios)


def _compare_with_peers(races: dict[str, Race],
                        options: argparse.Namespace) -> int:
    _print_row("Case", "Program", "Time", "Memory", "Time / llperf's",
               "Memory / llperf's")
    _print_row("---", "---", *["--:"] * 4)
    status = 0
    for case, race in races.items():
        ours, peers = run_race(race, options.runs, options.timeout)
        _print_result(case, "llperf", ours)
        for name in sorted(peers, key=peers.__getitem__):
            _print_result("", name, peers[name], ours)
        status |= bool(ours.failure)
    return status


def _compare_sizes(bench: Bench, options: argparse.Namespace,
                   names: list[str]) -> int:
    races = {name: [SCALE_CASES[name](bench, tenths) for tenths in (1, 10)]
             for name in names}

    _print_row("Case", "Size", "Time", "Memory", "Growth of time",
               "Growth of memory")
    _print_row("---", "---", *["--:"] * 4)
    status = 0
    for case, sizes in races.items():
        tenth, full = (run_race(race, options.runs, options.timeout)[0]
                       for race in sizes)
        _print_result(case, "a tenth", tenth)
        _print_result("", "full", full, tenth)
        status |= bool(tenth.failure or full.failure)
    return status


def _time_browser(bench: Bench, options: argparse.Namespace,
                  names: list[str]) -> None:
    inputs = {name: BROWSE_CASES[name](bench) for name in names}

    _print_row("Case", "Step", "Time", "Of open")
    _print_row("---", "---", *["--:"] * 4)
    for case, (recording, function) in inputs.items():
        times = time_browsing(bench, recording, function, options.runs)
        for step, seconds in times.items():
            _print_row(case if step == "open" else "", step,
                       f"{1000 * seconds:.1f} ms",
                       f"{seconds / times['open']:.2f}×")


def _run(options: argparse.Namespace, names: list[str]) -> int:
    prepare.install("time binutils linux-perf")
    if not options.bin:
        prepare.build()
    bench = _set_up(options)
    status = 0
    # Every workload is made before any timing starts.
    if races := {name: make(bench) for name, make
                 in (CASES | FLEET_CASES).items() if name in names}:
        status |= _compare_with_peers(races, options)
        print()
    if sizes := list(bytes_for_each_profile(bench, names)):
        _print_row("Case", "Form", "Bytes for each profile")
        _print_row("---", "---", "--:")
        for case, form, size in sizes:
            _print_row(case, form, f"{size:,}")
        print()
    if chosen := [name for name in names if name in BROWSE_CASES]:
        _time_browser(bench, options, chosen)
        print()
    if chosen := [name for name in names if name in SCALE_CASES]:
        status |= _compare_sizes(bench, options, chosen)
    return status


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    known = [*CASES, *BROWSE_CASES, *FLEET_CASES, *SCALE_CASES]
    for wanted in options.cases:
        if not any(name.startswith(wanted) for name in known):
            parser.error(f"no case begins with '{wanted}'; see --list")
    if options.runs < 1 or not 0 < options.scale <= 1:
        parser.error("--runs must be positive, and --scale between 0 and 1")
    names = [name for name in known
             if name.startswith(tuple(options.cases) or "")]
    if options.list:
        print(*names, sep="\n")
        return 0
    try:
        return _run(options,
                    names if options.cases else [*CASES, *BROWSE_CASES])
    except (subprocess.CalledProcessError, OSError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 1
