"""What is timed, and against whom."""

import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .measure import Command, Race
from .prepare import install
from .workloads import (Workloads, cpython, cpython_unstripped, debug_file,
                        libjvm)

FLAT = ["--no-children", "-g", "none", "--no-inline"]
BY_LINE = [*FLAT, "-s", "srcline"]


def _quietly(command: Command) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _convert_to_gsym(source: Path, target: Path) -> Command:
    install("llvm-22")
    return ["llvm-gsymutil-22", "--quiet", "--convert", source, "-o", target]


class Bench(NamedTuple):
    inputs: Workloads
    tools: Path
    perfs: dict[str, str]
    # Command lines, with {} for the binary.
    symbolizers: dict[str, str]
    samply: str | None

    def report(self, recording: Path, flags: list[str], evidence: str,
               perf_flags: list[str] | None = None) -> Race:
        common: Command = ["--stdio", "-i", recording]
        return Race([self.tools / "perf-hist", *common, *flags],
                    {name: [perf, "report", *common, *(perf_flags or flags)]
                     for name, perf in self.perfs.items()}, evidence)

    def annotate(self, recording: Path, symbol: str) -> Race:
        flags: Command = ["--stdio", "-i", recording, "-s", symbol]
        return Race([self.tools / "perf-annotate", *flags],
                    {name: [perf, "annotate", *flags]
                     for name, perf in self.perfs.items()}, "ceval.c:")

    def symbolize(self, binary: Path, count: int,
                  inflated: bool = False) -> Race:
        file = self.inputs.inflated(binary) if inflated else debug_file(binary)
        return Race([self.tools / "perf-symbolize", f"--obj={file}"],
                    {name: [word.replace("{}", str(file))
                            for word in shlex.split(line)]
                     for name, line in self.symbolizers.items()},
                    "/", self.inputs.addresses(binary, count))

    def make_index(self, binary: Path) -> Race:
        file = debug_file(binary)
        return Race([self.tools / "perf-symbolize", "--make-index", file],
                    {"llvm-gsymutil": _convert_to_gsym(file, Path("gsym"))},
                    ".index")

    def look_up_in_index(self, binary: Path, count: int) -> Race:
        file, inputs = debug_file(binary), self.inputs
        ours = self.tools / "perf-symbolize"
        indexes = inputs.kept("indexes", binary, lambda path: _quietly(
            [ours, "--make-index", "--index-dir", path, file]))
        gsym = inputs.kept("gsym", binary, lambda path: _quietly(
            _convert_to_gsym(file, path)))
        addresses = inputs.addresses(binary, count)
        with_names = inputs.kept(
            f"for-gsym-{addresses.name}", binary, lambda path: path.write_text(
                addresses.read_text().replace("\n", f" {gsym}\n")))
        return Race([ours, "--index-dir", indexes, f"--obj={file}"],
                    {"llvm-gsymutil": ["sh", "-c", 'exec "$@" < "$0"',
                                       with_names, "llvm-gsymutil-22",
                                       "--addresses-from-stdin"]},
                    "/", addresses)

    def feedback(self, recording: Path, form: str, *flags: str) -> Race:
        """Each converter runs `perf script` itself."""
        install("llvm-22 bolt-22")
        binary = cpython_unstripped()
        peers: dict[str, Command] = (
            {"perf2bolt": ["perf2bolt-22", "-p", recording, "-o", "out",
                           binary, *flags]} if form == "bolt" else
            {"llvm-profgen": ["llvm-profgen-22", "--perfdata", recording,
                              "--binary", binary, "--format=text",
                              "--output=out"]})
        return Race([self.tools / "perf-export", "-i", recording,
                     f"--format={form}"], peers, "PyDict_")

    def script(self, recording: Path) -> Race:
        flags: Command = ["--no-inline", "-i", recording]
        return Race([self.tools / "perf-export", "--format=script", *flags],
                    {name: [perf, "script", *flags]
                     for name, perf in self.perfs.items()}, "_PyEval")

    def fold_beside_flat(self, recording: Path, evidence: str) -> Race:
        return self.report(recording, FLAT, evidence)._replace(
            ours=[self.tools / "perf-export", "-i", recording])

    def beside_samply(self, recording: Path, form: str,
                      evidence: str) -> Race:
        peers: dict[str, Command] = {}
        if self.samply:
            peers["samply"] = [self.samply, "import", recording,
                               "--save-only", "-o", "profile.json"]
        return Race([self.tools / "perf-export", "-i", recording,
                     f"--format={form}", "--no-inline"], peers, evidence)


CASES: dict[str, Callable[[Bench], Race]] = {
    "report-flat": lambda bench: bench.report(
        bench.inputs.cpython_chains(), FLAT, "_PyEval"),
    "report-processes": lambda bench: bench.report(
        bench.inputs.go_building(), FLAT, "runtime.mallocgc"),
    "report-lines-cpython": lambda bench: bench.report(
        bench.inputs.cpython_chains(), BY_LINE, "ceval.c:"),
    "report-lines-jvm": lambda bench: bench.report(
        bench.inputs.jvm_compiling(), BY_LINE, ".hpp:"),
    "report-fields": lambda bench: bench.report(
        bench.inputs.cpython_writes(), ["-s", "fd,count"], "4096"),
    "annotate": lambda bench: bench.annotate(
        bench.inputs.cpython_chains(), "_PyEval_EvalFrameDefault"),
    "symbolize-cpython": lambda bench: bench.symbolize(cpython(), 100000),
    "symbolize-jvm": lambda bench: bench.symbolize(libjvm(), 100000),
    "symbolize-jvm-inflated": lambda bench: bench.symbolize(
        libjvm(), 100000, inflated=True),
    "symbolize-jvm-one": lambda bench: bench.symbolize(libjvm(), 1),
    "index-make": lambda bench: bench.make_index(libjvm()),
    "index-one": lambda bench: bench.look_up_in_index(libjvm(), 1),
    "index-many": lambda bench: bench.look_up_in_index(libjvm(), 100000),
    "feedback-llvm": lambda bench: bench.feedback(
        bench.inputs.cpython_branches(), "llvm-sample"),
    "feedback-bolt": lambda bench: bench.feedback(
        bench.inputs.cpython_branches(), "bolt"),
    "feedback-bolt-samples": lambda bench: bench.feedback(
        bench.inputs.cpython_samples(), "bolt", "-nl"),
    "stacks-dwarf": lambda bench: bench.report(
        bench.inputs.cpython_dwarf(), [], "(inlined)"),
    "stacks-folded": lambda bench: bench.beside_samply(
        bench.inputs.cpython_dwarf(), "folded", "_start;"),
    # perf's own call graphs of these two need many gigabytes.
    "stacks-junk": lambda bench: bench.report(
        bench.inputs.cpython_chains(), [], "_PyEval", perf_flags=FLAT),
    "stacks-processes": lambda bench: bench.report(
        bench.inputs.go_building(), [], "runtime.goexit", perf_flags=FLAT),
    "stacks-processes-folded": lambda bench: bench.fold_beside_flat(
        bench.inputs.go_building(), "runtime.goexit"),
    "wall": lambda bench: bench.report(
        bench.inputs.switches(), ["--measure=wall"], "pipe_read",
        perf_flags=[*FLAT, "-s", "sym"]),
    "timeline": lambda bench: bench.report(
        bench.inputs.cpython_chains(), ["--timeline"], "_PyEval",
        perf_flags=[*FLAT, "-s", "time,sym"]),
    "timeline-firefox": lambda bench: bench.beside_samply(
        bench.inputs.cpython_dwarf(), "firefox", "_PyEval"),
    "script": lambda bench: bench.script(bench.inputs.cpython_chains()),
}
