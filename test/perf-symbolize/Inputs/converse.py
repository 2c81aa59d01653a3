"""converse.py COMMAND...: talks to a tool as its long-lived callers do.

Each line of standard input is sent alone, and its answer is awaited while the
pipe stays open. A line that starts with ! is run by the shell instead.
"""
import subprocess
import sys

with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, text=True,
                      stdout=subprocess.PIPE, bufsize=1) as tool:
    for line in sys.stdin:
        if line.startswith("!"):
            subprocess.run(line[1:], shell=True, check=True)
        else:
            tool.stdin.write(line)
            print(tool.stdout.readline(), end="")
sys.exit(tool.returncode)
