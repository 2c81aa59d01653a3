"""Drives the browser in tmux, from a shell."""
import os
import re
import subprocess
import sys
import tempfile
import time

folder = tempfile.TemporaryDirectory()


def tmux(*words):
    return subprocess.run(
        ["tmux", "-u", "-f", "/dev/null", "-S", folder.name + "/s", *words],
        check=True, text=True, stdout=subprocess.PIPE).stdout


def expect(*parts, without=None, styled=False):
    for _ in range(600):
        screen = tmux("capture-pane", "-p", *["-e"] * styled)
        if all(part in screen for part in parts) and not (
                without and re.search(without, screen)):
            return
        time.sleep(0.05)
    sys.exit(f"expected {parts} without {without} in:\n{screen}")


def press(*keys):
    tmux("send-keys", *keys)


def mouse(button, column, line):
    """In the protocol that the program has asked for."""
    if tmux("display", "-p", "#{mouse_sgr_flag}").strip() == "1":
        press("-l", f"\033[<{button};{column};{line}M")
    else:
        press("-l", "\033[M" + "".join(
            chr(32 + number) for number in (button, column, line)))


def start(command, *parts):
    press(f"clear; {command}; echo status=$?", "Enter")
    expect(*parts)


def expect_restored():
    """The shell has its screen, cursor, mouse and modes back."""
    expect("$", without=r"\? help")
    press("clear; stty -g | cmp - modes && echo same-$((1+1))", "Enter")
    expect("same-2")
    flags = tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}"
                 "#{keypad_cursor_flag}#{cursor_flag}")
    assert flags.strip() == "0001", flags


def check_keys_mouse_and_size():
    start("perf-browse", ">+   75.00%")
    expect("\033[31m", styled=True)
    press("Enter")
    expect(">-   75.00%")
    press("C")
    mouse(0, 10, 5)
    expect(">+   60.00%")
    mouse(65, 10, 5)
    expect(">+   15.00%")
    tmux("resize-window", "-x", "50", "-y", "7")
    expect(">+   15.00%", "Enter open", without="75.00%")
    tmux("resize-window", "-x", "80", "-y", "24")
    press("/", "日本")
    expect("holds: 日本")
    press("Escape")
    expect("75.00%")
    press("q")
    expect("status=0")
    expect_restored()


def check_signals():
    start("perf-browse", "? help")
    press("C-c")
    expect_restored()
    start("perf-browse", "? help")
    press("C-z")
    expect_restored()
    press("fg", "Enter")
    expect("? help")
    press("Down")
    expect(">    65.00%")
    press("q")
    expect_restored()


def check_environments():
    start("cat perf.data | NO_COLOR=1 LC_ALL=C perf-hist --tui", "? help")
    press("b")
    expect("| Callees", without="│")
    expect("Callees", without=r"\033\[3[1-7]m", styled=True)
    press("q", "q")
    expect("status=0")
    start("TERM=dumb perf-browse", "use perf-hist", "status=2")


def check_replaced_recording():
    start("perf-browse", "? help")
    subprocess.run(["cp", "perf.data", "new.data"], check=True)
    os.rename("new.data", "perf.data")
    press("s", "pid", "Enter")
    expect("it has changed since it was opened", "75.00%")
    press("q")
    expect("status=0")


tmux("new-session", "-d", "-x", "80", "-y", "24",
     "PS1='$ ' bash --norc --noprofile --noediting")
try:
    start("stty -g > modes", "status=0")
    check_keys_mouse_and_size()
    check_signals()
    check_environments()
    check_replaced_recording()
finally:
    tmux("kill-server")
