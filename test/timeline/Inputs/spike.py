"""Prints a recording of flame-graph/Inputs/app.c that lasts 4 s.

A sample stands for 10 ms. The main thread runs `parse`, except that it stalls
from 2 to 2.8 s, and runs `copy` under `render` from 3.2 to 3.6 s. A helper
runs that too, from 1 to 1.4 s.
"""
print("event cpu-clock period=10000000")
print("comm 100 app exec time=500.0")
print("map 100 app")
print("fork 100/101 100\ncomm 100/101 helper")
RENDER = "copy+4 render+8 main+8"
for tick in range(400):
    time = f"time={500_005_000_000 + tick * 10_000_000}"
    if not 200 <= tick < 280:
        stack = RENDER if 320 <= tick < 360 else "parse+4 main+8"
        print("sample 100", stack, time)
    if 100 <= tick < 140:
        print("sample 100/101", RENDER, time)
    if tick % 10 == 9:
        print("round")
print("exit 100 time=504.0")
