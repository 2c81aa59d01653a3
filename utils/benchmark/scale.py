"""Inputs ten times the usual size, to see how time and memory grow."""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from recording_builder.elf import ElfFile

from .cases import FLAT, Bench
from .measure import Command, Race
from .prepare import UTILS
from .repeat import repeat_samples
from .workloads import PROGRAMS, Workloads, cpython

_FILE_LIMIT = ["prlimit", "--nofile=1024"]
_PLACEHOLDER_ID = bytes(range(1, 21))


def _repeated(inputs: Workloads, source: Path, copies: int) -> Path:
    return inputs.kept(f"{copies}x-{source.name}", cpython(),
                       lambda path: repeat_samples(source, copies, path))


def _libraries(inputs: Workloads, count: int) -> list[Path]:
    """Copies of one library, each with a build id of its own."""
    def make(folder: Path) -> None:
        folder.mkdir()
        model = folder / "model.so"
        subprocess.run(["cc", "-O1", "-g", "-shared", "-fPIC", "-o", model,
                        f"-Wl,--build-id=0x{_PLACEHOLDER_ID.hex()}",
                        PROGRAMS / "primes.c"], check=True)
        for number in range(count):
            own_id = (number + 1).to_bytes(20, "little")
            (folder / f"lib{number}.so").write_bytes(
                model.read_bytes().replace(_PLACEHOLDER_ID, own_id))

    folder = inputs.kept(f"{count}-libraries", cpython(), make)
    return [folder / f"lib{number}.so" for number in range(count)]


def _mapped(pid: int, library: Path, base: int, places: int) -> Iterator[str]:
    """Maps it, with five samples in each place. The addresses are numbers,
    since the builder searches every file for a name."""
    yield f'map {pid} "{library}" base={base}'
    symbols = ElfFile(str(library)).symbols() if places else {}
    for place in range(places):
        yield (f"sample {pid} {base + symbols['count_by_sieve'] + 4 * place} "
               f"{base + symbols['main'] + 8} count=5")


def _built(inputs: Workloads, name: str, lines: Iterator[str]) -> Path:
    return inputs.kept(f"{name}.data", cpython(), lambda path: subprocess.run(
        [UTILS / "build-recording", "-o", path], input="\n".join(lines),
        text=True, check=True))


def _processes(inputs: Workloads, count: int) -> Path:
    """As in a build: each is forked, maps its files anew, works and exits."""
    def lines() -> Iterator[str]:
        libraries = _libraries(inputs, 5)
        yield "comm 1 make"
        for pid in range(2, count + 2):
            yield f"fork {pid} 1\ncomm {pid} job{pid % 50} exec"
            for number, library in enumerate(libraries):
                yield from _mapped(pid, library, (8 * pid + number) << 20,
                                   4 * (number == pid % len(libraries)))
            yield f"exit {pid}\nround"

    return _built(inputs, f"{count}-processes", lines())


def _objects(inputs: Workloads, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield "comm 1 app"
        for number, library in enumerate(_libraries(inputs, count), 1):
            yield from _mapped(1, library, number << 20, 20)
            yield "round"

    return _built(inputs, f"{count}-objects", lines())


def _report(bench: Bench, flags: Command, evidence: str) -> Race:
    return Race([*_FILE_LIMIT, bench.tools / "perf-hist", *flags], {},
                evidence)


def _requests(bench: Bench, tenths: int) -> Race:
    race = bench.symbolize(cpython(), 100000 * tenths)
    return race._replace(ours=[*_FILE_LIMIT, *race.ours], peers={})


def _chains(flags: list[str]) -> Callable[[Bench, int], Race]:
    return lambda bench, tenths: _report(bench, [*flags, "-i", (
        _repeated(bench.inputs, bench.inputs.cpython_chains(100000),
                  10 * tenths))], "_PyEval")


def _waits(measure: str) -> Callable[[Bench, int], Race]:
    return lambda bench, tenths: _report(bench, [
        f"--measure={measure}", "-i", bench.inputs.switches(400000 * tenths)],
        "pipe_read")


def _by_line(make: Callable[[Workloads, int], Path], tenth: int,
             keys: str) -> Callable[[Bench, int], Race]:
    """The gate fails the run if some file could not be opened."""
    return lambda bench, tenths: _report(bench, [
        "-s", f"{keys},sym,srcline", "--require-resolved", "100", "-i",
        make(bench.inputs, bench.inputs.scaled(tenth) * tenths)], "primes.c:")


# Each makes its race at one tenth of the full size, or at ten tenths.
SCALE_CASES: dict[str, Callable[[Bench, int], Race]] = {
    "scale-samples-flat": _chains(FLAT),
    "scale-samples-stacks": _chains([]),
    "scale-dwarf": lambda bench, tenths: _report(bench, ["-i", (
        _repeated(bench.inputs, bench.inputs.cpython_dwarf(2400),
                  10 * tenths))], "(inlined)"),
    "scale-processes": _by_line(_processes, 1000, "pid"),
    "scale-objects": _by_line(_objects, 100, "dso"),
    "scale-requests": _requests,
    "scale-wall": _waits("wall"),
    "scale-critical-path": _waits("critical-path"),
}
