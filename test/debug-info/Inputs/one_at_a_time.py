"""Runs a symbolizer, waiting for each answer before sending the next line."""

import subprocess
import sys

with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, text=True,
                      stdout=subprocess.PIPE, bufsize=1) as symbolizer:
    for request in sys.stdin:
        symbolizer.stdin.write(request)
        for line in symbolizer.stdout:
            print(line, end="")
            if line == "\n":
                break
