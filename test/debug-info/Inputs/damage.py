"""damage.py ROUNDS BINARY [FILE]

Overwrites bytes in the debug sections of FILE (by default BINARY), and fails
if perf-symbolize then crashes, hangs or leaves a request for BINARY
unanswered.
"""

import json
import random
import subprocess
import sys


def describe(path):
    return json.loads(subprocess.check_output(
        ["llvm-readobj", "--elf-output-style=JSON", "-S", path]
    ))[0]["Sections"]


def main(rounds, binary, victim=None):
    victim = victim or binary
    spans = [(entry["Section"]["Offset"], entry["Section"]["Size"])
             for entry in describe(victim)
             if "debug" in entry["Section"]["Name"]["Name"]
             and entry["Section"]["Size"]]
    text = next(entry["Section"] for entry in describe(binary)
                if entry["Section"]["Name"]["Name"] == ".text")
    requests = [f"{text['Address'] + offset:#x}\n"
                for offset in range(0, text["Size"], 3)] + ["DATA Sink\n"]
    with open(victim, "rb") as file:
        original = file.read()

    chance = random.Random(1)
    warned = False
    for number in range(int(rounds)):
        copy = bytearray(original)
        for _ in range(chance.choice((1, 4, 16))):
            start, size = chance.choice(spans)
            reach = chance.choice((size, min(size, 40)))
            copy[start + chance.randrange(reach)] = chance.choice(
                (0, 0x7F, 0x80, 0xFF, chance.randrange(256)))
        with open(victim, "wb") as file:
            file.write(copy)
        flags = ["--functions=none", "--no-inlines"] if number % 4 == 0 else []
        done = subprocess.run(
            ["perf-symbolize", f"--obj={binary}", "--output-style=JSON",
             *flags], input="".join(requests).encode(), capture_output=True,
            timeout=20)
        if done.returncode or done.stdout.count(b"\n") != len(requests):
            sys.exit(f"round {number}: status {done.returncode}: "
                     + done.stderr.decode(errors="replace"))
        warned |= b"is damaged" in done.stderr
    with open(victim, "wb") as file:
        file.write(original)
    if not warned:
        sys.exit("no damage was ever reported")


main(*sys.argv[1:])
