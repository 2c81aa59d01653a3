"""Random recordings, and what the tools should say of them, worked out a
sample at a time. Names come from llvm-nm and llvm-symbolizer."""
import collections
import os
import re
import shutil
import subprocess
from typing import NamedTuple

KERNEL = "[kernel.kallsyms]"
LOST_START = 0x9000000


class Frame(NamedTuple):
    dso: str
    path: str
    name: str  # empty for code without one
    inlined: bool = False
    address: int = 0

    def folded(self):
        return self.name or (
            self.dso if self.dso[0] == "[" else f"[{self.dso}]"
        )

    def sym(self):
        return self.name or hex(self.address)


class Sample(NamedTuple):
    input: int
    host: str
    comm: str
    pid: int
    tid: int
    cpu: int
    period: int
    # Innermost first: each address's function, and what is inlined there.
    stack: list


def output(*command):
    return subprocess.run(
        command, check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def places(file, names):
    """(function, offset, names from the outermost) for each of their bytes."""
    found = []
    for line in output("llvm-nm", "-S", file).splitlines():
        if (words := line.split())[-1] in names:
            found += [
                (words[3], offset, int(words[0], 16) + offset)
                for offset in range(int(words[1], 16) - 1)
            ]
    answers = output(
        "llvm-symbolizer", "--obj", file, *(hex(at) for _, _, at in found)
    ).split("\n\n")
    return [
        (name, offset, answer.split("\n")[::2][::-1])
        for (name, offset, _), answer in zip(found, answers)
    ]


def record(chance, number):
    """Writes NUMBER.data for a host with its own paths and kernel offset."""
    library = os.path.abspath(f"root{number}/libwork.so")
    os.makedirs(os.path.dirname(library), exist_ok=True)
    shutil.copy("libwork.so", library)
    app, host = os.path.abspath("app"), f"host{number % 2}"
    user = [
        ("app", app, place) for place in places(app, ("parse", "plan", "run"))
    ] + [
        ("libwork.so", library, place)
        for place in places(library, ("compress", "checksum"))
    ]
    kernel = [
        (KERNEL, KERNEL, place)
        for place in places("vmlinux", ("schedule", "do_fault"))
    ]
    tasks = [
        ("app", 10, 10),
        ("worker", 10, 11),
        ("worker", 10, 12),
        ("helper", 20 + number, 20 + number),
    ]
    lines = [
        f"header host={host}",
        "event cycles fields=+chain",
        f"map kernel vmlinux base={number * 0x200000:#x}",
    ]
    for comm, pid, tid in tasks:
        lines.append(f"comm {pid}/{tid} {comm}")
        if pid == tid:
            lines += [
                f"map {pid} {app}",
                f"map {pid} {library}",
                f"mmap {pid} {LOST_START} 4096 /lost/liblost.so",
            ]

    def pick(choices, is_caller):
        if choices is user and chance.random() < 0.1:
            offset = chance.choice((16, 32))
            return hex(LOST_START + offset), [
                Frame("liblost.so", "/lost/liblost.so", "", address=offset)
            ]
        dso, path, (name, offset, names) = chance.choice(choices)
        return (
            f"{name}+{offset + is_caller}",
            [
                Frame(dso, path, each, depth > 0)
                for depth, each in enumerate([name] + names[1:])
            ],
        )

    samples, callers = [], []
    for _ in range(150):
        # Chains keep their outer part for a while, and bare ones come in runs.
        callers = [
            pick(user, True) for _ in range(chance.randrange(3))
        ] + callers[chance.randrange(4):][-6:]
        stack = [pick(user, False)] + callers * (len(samples) // 60 % 3 != 1)
        if chance.random() < 0.2:
            stack = (
                [pick(kernel, False)]
                + [pick(kernel, True) for _ in range(chance.randrange(2))]
                + stack
            )
        comm, pid, tid = chance.choice(tasks)
        cpu, period, count = (
            chance.randrange(3),
            chance.randrange(1, 1000),
            chance.choice((1, 1, 2, 5)),
        )
        lines.append(
            f"sample {pid}/{tid} {' '.join(text for text, _ in stack)} "
            f"cpu={cpu} period={period} count={count}"
        )
        samples += [
            Sample(
                number,
                host,
                comm,
                pid,
                tid,
                cpu,
                period,
                [frames for _, frames in stack],
            )
        ] * count
    subprocess.run(
        ["build-recording", "-o", f"{number}.data"],
        input="\n".join(lines),
        text=True,
        check=True,
    )
    return samples


class Model:
    """`filters` maps the tools' flags to their values."""

    def __init__(self, samples, filters):
        self.filters = filters
        counted = [
            sample._replace(
                stack=sample.stack[: int(filters.get("--max-stack", 99))]
            )
            for sample in samples
            if self.allows("--cpu", sample.cpu)
        ]
        self.shown = [
            sample
            for sample in counted
            if "-U" not in filters or self.own(sample).name
        ]
        self.whole = sum(sample.period for sample in self.shown)
        self.passing = [
            sample for sample in self.shown if self.keeps_context(sample)
        ]
        self.kept = [
            sample
            for sample in self.passing
            if self.keeps_code(self.own(sample))
        ]

    def allows(self, flag, *values):
        return flag not in self.filters or any(
            str(value) in self.filters[flag].split(",") for value in values
        )

    def visible(self, frames):
        """Of one address."""
        return [
            frame
            for frame in frames
            if not (frame.inlined and "--no-inline" in self.filters)
            and not re.search(
                self.filters.get("--hide-frames", "^$"), frame.folded()
            )
        ]

    def own(self, sample):
        for frames in sample.stack:
            if visible := self.visible(frames):
                return visible[-1] if visible[0].inlined else visible[0]
        return Frame("[hidden]", "", "[hidden]")

    def frames(self, sample):
        """Outermost first."""
        visible = [
            frame
            for frames in sample.stack[::-1]
            for frame in self.visible(frames)
        ]
        return [
            frame
            for frame in visible or [self.own(sample)]
            if frame.name or "-U" not in self.filters
        ]

    def keeps_context(self, sample):
        def holds(flag):
            return any(
                re.search(self.filters[flag], frame.folded())
                for frames in sample.stack
                for frame in frames
                if not (frame.inlined and "--no-inline" in self.filters)
                and (frame.name or "-U" not in self.filters)
            )

        return (
            self.allows("--comms", sample.comm)
            and self.allows("--pid", sample.pid)
            and self.allows("--tid", sample.tid)
            and self.allows("--where", f"host={sample.host}")
            and ("--focus" not in self.filters or holds("--focus"))
            and not ("--ignore" in self.filters and holds("--ignore"))
        )

    def keeps_code(self, frame):
        return self.allows("--dsos", frame.dso, frame.path) and self.allows(
            "--symbols", frame.name
        )

    def folded(self):
        stacks = collections.Counter()
        for sample in self.kept:
            stacks[
                ";".join(
                    [sample.comm]
                    + [frame.folded() for frame in self.frames(sample)]
                )
            ] += sample.period
        return stacks

    def rows(self, row_of, children):
        """Self and total periods, by row_of(sample, frame)."""
        own, total = collections.Counter(), collections.Counter()
        for sample in self.passing:
            frames = [
                frame
                for frame in [self.own(sample)]
                + self.frames(sample) * children
                if self.keeps_code(frame)
            ]
            if self.keeps_code(self.own(sample)):
                own[row_of(sample, self.own(sample))] += sample.period
            for row in {row_of(sample, frame) for frame in frames}:
                total[row] += sample.period
        return own, total
