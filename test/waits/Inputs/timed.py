"""timed.py MEASURED FOLDED: the seconds under each function in the folded
stacks must be those that the program measured."""
import sys

measured, folded = (open(path).read().splitlines() for path in sys.argv[1:])
stacks = [line.rsplit(" ", 1) for line in folded]
assert measured
for name, seconds in map(str.split, measured):
    found = sum(int(weight) for stack, weight in stacks
                if name in stack.split(";")) / 1e9
    assert abs(found - float(seconds)) < 0.03 + 0.1 * found, (name, found)
