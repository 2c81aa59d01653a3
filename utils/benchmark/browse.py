"""How long perf-browse takes to answer keys, beside the time of its load."""

import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .cases import Bench

# A recording, and part of the name of a function that it has.
BROWSE_CASES: dict[str, Callable[[Bench], tuple[Path, str]]] = {
    "browse-processes": lambda bench: (bench.inputs.go_building(), "malloc"),
    "browse-jvm": lambda bench: (bench.inputs.jvm_compiling(), "Phase"),
}

# The slowest key of each part is reported. The zoom is to the first row, which
# leaves the most stacks to be counted again.
SCRIPT = """Size=120,40
    Down Down PageDown PageDown End PageUp Home Time=moving
    Enter Down Right Down Right Down e PageDown C Home
    Down e C E PageDown PageDown PageUp C Home Time=folding
    /{name} Enter Time=typing u Home Time=undoing
    z Time=zooming u Time=undoing x Time=hiding u"""
PARTS = {
    "moving": "move", "folding": "fold", "typing": "filter by name",
    "zooming": "zoom to a function", "hiding": "hide system frames",
}


def _run(*command: str | Path) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.check_output(command, text=True)
    return time.perf_counter() - start, output


def time_browsing(bench: Bench, recording: Path, name: str,
                  runs: int) -> dict[str, float]:
    """Medians in seconds, with the load first."""
    browser: list[str | Path] = [bench.tools / "perf-browse", "-q", "-i",
                                 recording, "--replay"]
    times: dict[str, list[float]] = {"open": [], "perf-hist": []}
    for _ in range(runs):
        times["open"].append(_run(*browser, "")[0])
        times["perf-hist"].append(
            _run(bench.tools / "perf-hist", "-q", "-i", recording)[0])
        output = _run(*browser, SCRIPT.format(name=name))[1]
        for part, seconds in re.findall(r"slowest key of (\w+): (\S+)",
                                        output):
            if part in PARTS:
                times.setdefault(PARTS[part], []).append(float(seconds))
    return {step: statistics.median(each) for step, each in times.items()}
