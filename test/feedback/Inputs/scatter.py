"""scatter.py BINARY [FUNCTION...]: samples on random instructions.

Prints them for build-recording, and writes them to `ranges` for llvm-profgen.
"""
import random
import re
import subprocess
import sys

binary, *wanted = sys.argv[1:]
listing = subprocess.check_output(
    ["llvm-objdump", "-d", "-j", ".text", binary], text=True)
chance = random.Random(1)
counts = {}
for name, body in re.findall(r"^\w+ <(.*)>:\n((?:.+\n)+)", listing, re.M):
    if any(part in name for part in wanted):
        for address, text in re.findall(r"^ *(\w+):(.*)", body, re.M):
            if chance.random() < 0.6 and not re.search("nop|int3", text):
                counts[int(address, 16)] = chance.randrange(1, 300)

BASE = 0x550000000000
print(f"comm 1 app\nmap 1 {binary} base={BASE}")
with open("ranges", "w") as ranges:
    print(len(counts), file=ranges)
    for address, count in counts.items():
        print(f"sample 1 {BASE + address} count={count}")
        print(f"{address:x}-{address:x}:{count}", file=ranges)
    print(0, file=ranges)
