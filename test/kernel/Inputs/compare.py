"""compare.py LABEL KALLSYMS EXPECTED ACTUAL: compares two reports of a kernel.

Each has lines of SAMPLES,OBJECT,SYMBOL. Names for one address count as one.
perf can put a module's function under the kernel, so KALLSYMS gives owners.
"""
import collections
import sys

label, kallsyms, expected, actual = sys.argv[1:]
with open(kallsyms) as lines:
    symbols = [line.split() for line in lines]
address = {symbol[2]: symbol[0] for symbol in symbols}
owners = {symbol[2]: "".join(symbol[3:]) for symbol in symbols}


def read(path, trusts_owner):
    counts = collections.Counter()
    with open(path) as lines:
        for line in lines:
            if ",[k] " in line:
                samples, owner, name = map(str.strip, line.split(",", 2))
                module = "" if "kernel" in owner else owner
                if not trusts_owner:
                    module = module or owners.get(name[4:], "")
                counts[module, address.get(name[4:], name)] += int(samples)
    return counts


theirs, ours = read(expected, False), read(actual, True)
for part, in_module in (("kernel", False), ("modules", True)):
    wanted = {key: n for key, n in theirs.items() if bool(key[0]) == in_module}
    total = sum(wanted.values())
    same = sum(min(n, ours[key]) for key, n in wanted.items())
    print(f"{label}: {same} of {total} samples in the {part} agree")
    if total < 100 or same < 0.99 * total:
        sys.exit(1)
