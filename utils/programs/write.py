"""Makes the given number of writes, of many sizes, to eight descriptors."""

import os
import random
import sys


def main() -> None:
    chance = random.Random(1)
    descriptors = [os.open(os.devnull, os.O_WRONLY) for _ in range(8)]
    blocks = [b"x" * size for size in [*range(1, 100), 4096]]
    for _ in range(int(sys.argv[1])):
        os.write(chance.choice(descriptors), chance.choice(blocks))


main()
