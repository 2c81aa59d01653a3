"""agree.py SEED...: compares the tools with model.py."""
import collections
import json
import os
import random
import re
import sys

from model import Model, output, record

ROUNDS = 8


def choose_filters(chance):
    choices = {
        "--comms": ["worker", "app,helper"],
        "--pid": ["10", "20,21"],
        "--tid": ["11", "10,12,22"],
        "--cpu": ["0", "1,2"],
        "--where": ["host=host0"],
        "--max-stack": ["1", "3"],
        "--dsos": [
            "app",
            "libwork.so,liblost.so",
            os.path.abspath("root1/libwork.so"),
            "[kernel.kallsyms]",
        ],
        "--symbols": ["parse,compress", "inner,schedule"],
        "--focus": ["^p", "inner", "lost"],
        "--ignore": ["check|fault", r"\[liblost"],
        "--hide-frames": ["^inner$", "compress|schedule|lost", "^p"],
        "-U": [None],
        "--no-inline": [None],
    }
    return {
        flag: chance.choice(choices[flag])
        for flag in chance.sample(sorted(choices), chance.randrange(4))
    }


class Round:
    def __init__(self, chance, samples):
        self.chance, self.filters = chance, choose_filters(chance)
        self.model = Model(samples, self.filters)
        self.first = Model(
            [sample for sample in samples if sample.input == 0], self.filters
        )

    def run(self, tool, *words):
        flags = [
            word for pair in self.filters.items() for word in pair if word
        ]
        route = [f"-j{self.chance.choice((1, 3))}"] + [
            "--count-plainly"
        ] * self.chance.randrange(2)
        self.command = [tool, "-q", "-k", "vmlinux", *words, *flags, *route]
        return output(*self.command)

    def run_on_all(self, tool, *words):
        """Each input is a recording or a profile, or all are saved in one."""
        self.inputs = [
            f"{number}.{self.chance.choice(('data', 'profile'))}"
            for number in range(3)
        ]
        files = self.chance.sample(self.inputs, 3)
        if self.chance.random() < 0.25:
            self.inputs, files = [f"{number}.data" for number in range(3)], [
                "all.profile"
            ]
        return self.run(tool, "-i", *files, *words)

    def expect(self, found, expected):
        if found != expected:
            sys.exit(
                f"{' '.join(self.command)}\n"
                f"found:    {found}\nexpected: {expected}"
            )

    def check_folded(self):
        lines = [
            line.rsplit(" ", 1)
            for line in self.run_on_all("perf-export").splitlines()
        ]
        self.expect(
            {stack: int(period) for stack, period in lines},
            self.model.folded(),
        )
        self.expect(len(lines), len(self.model.folded()))

    def check_report(self):
        keys = ["dso", "sym"] + self.chance.sample(
            ["comm", "cpu", "host", "input"], self.chance.randrange(3)
        )
        children = self.chance.random() < 0.5
        events = json.loads(
            self.run_on_all(
                "perf-hist",
                "--format=json",
                "-s",
                ",".join(keys),
                "--children" if children else "--no-children",
            )
        )["events"]

        def row_of(sample, frame):
            values = {
                **sample._asdict(),
                "input": self.inputs[sample.input],
                "dso": frame.dso,
                "sym": frame.sym(),
            }
            return (*(values[key] for key in keys), frame.inlined)

        own, total = self.model.rows(row_of, children)
        self.expect(events[0]["period"], self.model.whole)
        found = [
            (
                (*(row[key] for key in keys), row.get("inlined", False)),
                row["period"],
                round(
                    row.get("overhead_children", row["overhead"])
                    * self.model.whole
                    / 100
                ),
            )
            for row in events[0]["rows"]
        ]
        self.expect(
            sorted(found), sorted((row, own[row], total[row]) for row in total)
        )

    def check_browser(self):
        """Its rows, and the callers and callees of the first."""
        text = self.run_on_all(
            "perf-browse", "-s", "dso,sym", "--replay", "Size=200,200 Screen b"
        ).splitlines()

        def name(frame):
            return frame.dso, frame.sym() + " (inlined)" * frame.inlined

        def share(period):
            return f"{100 * period / self.model.whole:.2f}%"

        own, total = self.model.rows(lambda _, frame: name(frame), True)
        found = [
            ((dso, re.sub("^0x0+", "0x", sym)), with_callees, alone)
            for with_callees, alone, dso, sym in re.findall(
                r"(\S+%) +(\S+%) +(\S+) +\[.] (.*)", "\n".join(text[:200])
            )
        ]
        self.expect(
            sorted(found),
            sorted((row, share(total[row]), share(own[row])) for row in total),
        )
        for side in (0, 1) if found else ():
            near = collections.Counter()
            for sample in self.model.passing:
                names = [name(frame) for frame in self.model.frames(sample)]
                for other in {
                    call[side]
                    for call in zip(names, names[1:])
                    if call[1 - side] == found[0][0] != call[side]
                }:
                    near[other] += sample.period
            shown = [line.split("│")[side] for line in text[203:-1]]
            self.expect(
                sorted(re.findall(r"\S+%", "\n".join(shown))),
                sorted(map(share, near.values())),
            )

    def check_annotation(self):
        if "--hide-frames" in self.filters:
            return
        own, _ = self.model.rows(lambda _, frame: frame.name, False)
        own.pop("", None)
        text = self.run_on_all("perf-annotate", "--top", "99")
        found = re.findall(
            r"^(\w+)  in .*\n  ([\d.]+%) of", text, re.MULTILINE
        )
        self.expect(
            sorted(found),
            sorted(
                (name, f"{100 * period / self.model.whole:.2f}%")
                for name, period in own.items()
            ),
        )

    def check_diff(self):
        children = self.chance.random() < 0.5
        text = self.run(
            "perf-diff",
            "0.data",
            "0.profile",
            "--format=json",
            "--shares",
            "--percent-limit",
            "0",
            "-s",
            "sym",
            *["--children"] * children,
        )
        _, total = self.first.rows(
            lambda _, frame: frame.name or f"[unnamed in {frame.dso}]",
            children,
        )
        for side in ("baseline", "candidate"):
            self.expect(
                {
                    row["sym"]: round(row[side] * self.first.whole / 100)
                    for row in json.loads(text)["rows"]
                },
                total,
            )

    def check_script(self):
        text = self.run(
            "perf-export",
            "-i",
            "0.data",
            "1.data",
            "2.data",
            "--format=script",
            "-F",
            "tid,period",
        )
        self.expect(
            collections.Counter(
                tuple(map(int, line.split())) for line in text.splitlines()
            ),
            collections.Counter(
                (sample.tid, sample.period) for sample in self.model.kept
            ),
        )

    def check_times(self):
        inputs = ["-i", "0.data", "1.data", "2.data"]
        text = self.run("perf-hist", *inputs, "--timeline", "--format=json")
        self.expect(
            sum(
                row["period"]
                for event in json.loads(text)["events"]
                for row in event["rows"]
            ),
            sum(sample.period for sample in self.model.kept),
        )
        text = self.run("perf-export", *inputs, "--format=firefox")
        found = collections.Counter()
        for thread in json.loads(text)["threads"]:
            found[int(float(thread["tid"]))] += thread["samples"]["length"]
        self.expect(
            found,
            collections.Counter(sample.tid for sample in self.model.kept),
        )


for seed in sys.argv[1:]:
    chance = random.Random(int(seed))
    samples = [
        sample for number in range(3) for sample in record(chance, number)
    ]
    for number in range(3):
        output(
            "perf-export",
            "-q",
            "-k",
            "vmlinux",
            "-i",
            f"{number}.data",
            "-o",
            f"{number}.profile",
        )
    output(
        "perf-export",
        "-q",
        "-i",
        "2.profile",
        "0.profile",
        "1.profile",
        "-o",
        "all.profile",
    )
    kept = 0
    for _ in range(ROUNDS):
        each = Round(chance, samples)
        for check in (
            each.check_folded,
            each.check_report,
            each.check_browser,
            each.check_annotation,
            each.check_diff,
            each.check_script,
            each.check_times,
        ):
            check()
        kept += len(each.model.kept)
    assert (
        0 < kept < ROUNDS * len(samples)
    ), "the filters should keep some samples, and drop some"
