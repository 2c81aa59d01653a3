"""Runs commands in turn, and keeps the best time of each."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path]
# A peer this much slower than the fastest is not worth running again.
_HOPELESS = 1.5


class Race(NamedTuple):
    ours: Command
    peers: dict[str, Command]
    # Text that our output must hold, so that doing nothing cannot win.
    evidence: str
    stdin: Path = Path(os.devnull)


class Result(NamedTuple):
    seconds: float
    mebibytes: float = 0
    failure: str = ""


def _failed(reason: str) -> Result:
    return Result(float("inf"), failure=reason)


def _run(command: Command, stdin: Path, evidence: str,
         timeout: float) -> Result:
    """The home folder is empty, so that no cache helps."""
    with tempfile.TemporaryDirectory() as home, open(stdin, "rb") as source:
        output, peak = Path(home, "output"), Path(home, "peak")
        with open(output, "wb") as sink:
            start = time.perf_counter()
            # A child of Python starts with Python's peak memory as its own.
            process = subprocess.Popen(
                ["/usr/bin/time", "-o", peak, "-f", "%M", *command],
                stdin=source, stdout=sink, stderr=subprocess.PIPE, cwd=home,
                env={"PATH": os.environ["PATH"], "HOME": home},
                start_new_session=True)
            try:
                _, errors = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                return _failed(f"over {timeout:g} s")
            finally:
                seconds = time.perf_counter() - start
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
        if process.returncode:
            last = errors.decode(errors="replace").strip().split("\n")[-1]
            return _failed(f"exit {process.returncode}: {last[:80]}")
        with open(output, errors="replace") as text:
            if evidence not in text.read(1 << 22):
                return _failed(f"no '{evidence}' in the output")
        return Result(seconds, int(peak.read_text()) / 1024)


def run_race(race: Race, runs: int,
             timeout: float) -> tuple[Result, dict[str, Result]]:
    ours = []
    peers: dict[str, Result] = {}
    for turn in range(runs):
        ours.append(_run(race.ours, race.stdin, race.evidence, timeout))
        for name, command in race.peers.items():
            if turn == 0 or (peers[name].seconds
                             < _HOPELESS * min(peers.values()).seconds):
                result = _run(command, race.stdin, "", timeout)
                peers[name] = min(result, peers.get(name, result))
    failures = [result for result in ours if result.failure]
    return min(failures or ours), peers
