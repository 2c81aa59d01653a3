"""One service's flame graph from a store, beside merging its profiles."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .cases import Bench
from .hosts import SamplePool
from .measure import Command, Race
from .prepare import install
from .workloads import Workloads, cpython

SAMPLES_OF_A_HOST = 500
# Each one's recording, a function of it, and which of every ten hosts run it.
_SERVICES: dict[str, tuple[Callable[[Workloads], Path], str, range]] = {
    "python": (Workloads.cpython_dwarf, "_PyEval", range(0, 5)),
    "java": (Workloads.jvm_compiling, "PhaseChaitin", range(5, 9)),
    "go": (Workloads.go_building, "runtime.mallocgc", range(9, 10)),
}


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def _profiles(bench: Bench, hosts: int) -> Path:
    """A folder for each service, with a compressed profile for each host."""
    def make(folder: Path) -> None:
        install("zstd")
        for service, (recording, _, tenths) in _SERVICES.items():
            (folder / service).mkdir(parents=True)
            whole = folder / "whole"
            _run(bench.tools / "perf-export", "-q", "--format=profile",
                 "--debug-file-directory=/nonexistent", "-o", whole,
                 "-i", recording(bench.inputs))
            pool = SamplePool(whole)
            whole.unlink()
            for host in range(hosts):
                if host % 10 in tenths:
                    (folder / service / f"{host}.profile").write_text(
                        pool.profile_of(host, SAMPLES_OF_A_HOST))
            _run("zstd", "-q", "--rm", "-r", folder / service)

    return bench.inputs.kept(f"{hosts}-hosts", cpython(), make)


def _timed(name: str, hosts: int, work: Callable[[], None]) -> None:
    start = time.perf_counter()
    work()
    print(f"{name} {hosts} profiles took {time.perf_counter() - start:.1f} s")


def _added(bench: Bench, hosts: int) -> Path:
    profiles = _profiles(bench, hosts)

    def add(store: Path) -> None:
        for service in _SERVICES:
            _run(bench.tools / "perf-export", "-q", "--format=tables",
                 f"--label=service={service}", "-o", store,
                 "-i", *(profiles / service).iterdir())

    return bench.inputs.kept(
        f"{hosts}-added", cpython(),
        lambda store: _timed("Adding", hosts, lambda: add(store)))


def _compacted(bench: Bench, hosts: int) -> Path:
    added = _added(bench, hosts)

    def make(store: Path) -> None:
        _run("cp", "-al", added, store)
        _timed("Compacting", hosts, lambda: _run(
            bench.tools / "perf-query", "--from", store, "--compact"))

    return bench.inputs.kept(f"{hosts}-compacted", cpython(), make)


def _size(bench: Bench, hosts: int) -> int:
    return max(bench.inputs.scaled(hosts), 10)


def _flame_graph(bench: Bench, hosts: int, service: str,
                 store: Callable[[Bench, int], Path] = _compacted) -> Race:
    if not shutil.which("duckdb"):
        raise OSError("the fleet's cases need duckdb; see docs/fleet.md")
    hosts = _size(bench, hosts)
    files: Command = ["-i", *(_profiles(bench, hosts) / service).iterdir()]
    return Race(
        ["bash", "-o", "pipefail", "-c",
         '"$0/perf-query" --from "$1" --label "service=$2" | '
         '"$0/perf-export" --format=flamegraph',
         bench.tools, store(bench, hosts), service],
        {"perf-export -i": [bench.tools / "perf-export", *files,
                            "--format=flamegraph"],
         "perf-hist -i": [bench.tools / "perf-hist", *files]},
        _SERVICES[service][1])


FLEET_CASES: dict[str, Callable[[Bench], Race]] = {
    "fleet-1k": lambda bench: _flame_graph(bench, 1000, "python"),
    "fleet-1k-added": lambda bench: _flame_graph(bench, 1000, "python",
                                                 _added),
    "fleet-10k": lambda bench: _flame_graph(bench, 10000, "python"),
    "fleet-10k-go": lambda bench: _flame_graph(bench, 10000, "go"),
}


def bytes_for_each_profile(bench: Bench,
                           names: list[str]) -> Iterator[tuple[str, str, int]]:
    """By the size of the fleet, and by the form that holds the profiles."""
    for size, hosts in (("fleet-1k", 1000), ("fleet-10k", 10000)):
        if any(name.startswith(size) for name in names):
            hosts = _size(bench, hosts)
            for form, make in (("saved profiles", _profiles),
                               ("as added", _added),
                               ("compacted", _compacted)):
                yield size, form, sum(
                    file.stat().st_size for file in
                    make(bench, hosts).rglob("*") if file.is_file()) // hosts
