"""compare.py LABEL KALLSYMS EXPECTED ACTUAL: compares two reports of a kernel.

Each has lines of SAMPLES,OBJECT,SYMBOL. Names for one address count as one.
"""
import collections
import sys

label, kallsyms, expected, actual = sys.argv[1:]
with open(kallsyms) as lines:
    address = {line.split()[2]: line.split()[0] for line in lines}


def read(path):
    counts = collections.Counter()
    with open(path) as lines:
        for line in lines:
            if ",[k] " in line:
                samples, owner, name = map(str.strip, line.split(",", 2))
                module = "" if "kernel" in owner else owner
                counts[module, address.get(name[4:], name)] += int(samples)
    return counts


theirs, ours = read(expected), read(actual)
for part, in_module in (("kernel", False), ("modules", True)):
    wanted = {key: n for key, n in theirs.items() if bool(key[0]) == in_module}
    total = sum(wanted.values())
    same = sum(min(n, ours[key]) for key, n in wanted.items())
    print(f"{label}: {same} of {total} samples in the {part} agree")
    if total < 100 or same < 0.99 * total:
        sys.exit(1)
