"""same_frames.py BINARY [REFERENCE [FLAG...]]

Succeeds if perf-symbolize says of every byte of BINARY's functions what
llvm-symbolizer says of REFERENCE, a copy that it can read, without a warning.
The flags are for perf-symbolize. Its other two sources of frames, LLVM's
reader and an index with no file beside it, must then agree with the first.
"""

import re
import shutil
import subprocess
import sys

MOST_ADDRESSES = 4000
STYLES = [
    [],
    ["--functions=short", "--output-style=GNU", "--relativenames"],
    ["--functions=none", "--no-inlines"],
]


def run(command, requests=""):
    done = subprocess.run(command, input=requests, text=True, check=True,
                          capture_output=True)
    return done.stdout, done.stderr


def answers(symbolizer, binary, addresses, flags):
    text, warnings = run(
        [symbolizer, f"--obj={binary}", "-a", "--no-demangle", *flags],
        "".join(f"{address:#x}\n" for address in addresses))
    if warnings and symbolizer == "perf-symbolize":
        sys.exit(warnings)
    return [part.split("\n") for part in ("\n" + text).split("\n0x")[1:]]


def same(label, found, wanted):
    assert len(found) == len(wanted)
    for one, other in zip(found, wanted):
        if one != other:
            sys.exit(f"{label}:\n  got {one}\n  not {other}")


def compare_sources(binary, addresses, flags):
    headers, _ = run(["llvm-readelf", "-Sn", binary])
    sources = []
    if not re.search("debugaltlink|debug_sup|zdebug", headers):
        sources.append((binary, ["--dwarf-reader=llvm", *flags]))
    if build_id := re.search(r"Build ID: (\w+)", headers):
        run(["perf-symbolize", "--make-index", "--index-dir=index", binary,
             *flags])
        sources.append(("gone", [f"--build-id={build_id[1]}",
                                 "--index-dir=index"]))
    for style in (["-v", "--functions=short", "--relativenames"],
                  ["--skip-line-zero"], STYLES[-1]):
        fast = answers("perf-symbolize", binary, addresses, [*style, *flags])
        for path, source in sources:
            same(f"{binary} {source} {style}", answers(
                "perf-symbolize", path, addresses, [*style, *source]), fast)
    shutil.rmtree("index", ignore_errors=True)


def main(binary, reference=None, *flags):
    reference = reference or binary
    listing, _ = run(["llvm-nm", "-S", "--defined-only", reference])
    symbols = [(int(row[0], 16), int(row[1], 16), row[3])
               for row in (line.split(maxsplit=3)
                           for line in listing.splitlines())
               if len(row) == 4 and row[2] in "tTW"]
    addresses = sorted({start + offset for start, size, _ in symbols
                        for offset in range(size)})
    addresses = addresses[::1 + len(addresses) // MOST_ADDRESSES]
    # Of several names for one address, any will do.
    alias = {name: hex(start) for start, _, name in symbols}

    deepest = 0
    for style in STYLES:
        truth = answers("llvm-symbolizer", reference, addresses, style)
        ours = answers("perf-symbolize", binary, addresses, [*style, *flags])
        assert len(ours) == len(truth) == len(addresses)
        for found, wanted in zip(ours, truth):
            deepest = max(deepest, sum(":" in line for line in wanted))
            if ([alias.get(line, line) for line in found]
                    != [alias.get(line, line) for line in wanted]):
                sys.exit(f"{binary} {style}:\n  got {found}\n  not {wanted}")
    if deepest < 3:
        sys.exit(f"{reference} has no calls inlined into inlined calls")
    compare_sources(binary, addresses, flags)


main(*sys.argv[1:])
