"""Deals the samples of one saved profile out to the profiles of many hosts."""

import json
import random
import re
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path
from typing import Any

_MIDNIGHT = 1796083200


class _Renumbering(dict[int, int]):
    def __missing__(self, old: int) -> int:
        self[old] = len(self)
        return self[old]


def _line(row: dict[str, Any]) -> str:
    return json.dumps(row, separators=(",", ":")) + "\n"


def _tail(row: dict[str, Any], *dropped: str) -> str:
    """The text of a row's other members, and its end."""
    return _line({name: value for name, value in row.items()
                  if name not in ("type", "id", *dropped)})[1:]


class SamplePool:
    """The hosts have no debug files, so lines and code are left out."""

    def __init__(self, profile: Path) -> None:
        lines = defaultdict(list)
        with open(profile) as text:
            for line in text:
                lines[line[9:line.index('"', 9)]].append(line)
        self._start = lines["llperf-profile"][0]
        self._event = json.loads(lines["event"][0])
        self._objects = "".join(lines["object"])
        self._threads = [_tail(json.loads(line)) for line in lines["thread"]]
        self._symbols = [_tail(json.loads(line), "code")
                         for line in lines["symbol"]]
        self._locations = [(row.get("symbol"), _tail(row, "symbol", "frames"))
                           for row in map(json.loads, lines["location"])]
        self._samples = lines["sample"]
        self._weights = list(accumulate(
            int(re.findall(r'"samples":(\d+)', line)[0])
            for line in self._samples))

    def profile_of(self, host: int, samples: int) -> str:
        """Ten seconds on one host, at a time in one day."""
        threads, symbols, locations = (_Renumbering() for _ in range(3))
        drawn = []
        for line, count in Counter(random.Random(host).choices(
                self._samples, cum_weights=self._weights, k=samples)).items():
            row = json.loads(line)
            drawn.append(_line(row | {
                "thread": threads[row["thread"]],
                "stack": [locations[where] for where in row["stack"]],
                "samples": count, "period": count * 10**10 // samples}))
        placed = []
        for old, new in locations.items():
            symbol, tail = self._locations[old]
            named = "" if symbol is None else f'"symbol":{symbols[symbol]},'
            placed.append(f'{{"type":"location","id":{new},{named}{tail}')
        return "".join([
            self._start,
            _line({"type": "input", "path": "perf.data", "duration": 10**10,
                   "header": [["hostname", f"host{host}"]],
                   "date": (_MIDNIGHT + host * 8) * 10**6}),
            _line(self._event | {"recorded": samples, "lost": 0}),
            *(f'{{"type":"thread","id":{new},{self._threads[old]}'
              for old, new in threads.items()),
            self._objects,
            *(f'{{"type":"symbol","id":{new},{self._symbols[old]}'
              for old, new in symbols.items()),
            *placed, *drawn, _line({"type": "end"})])
