"""scheduler.py SEED: runs a random scheduler, records it in each way that perf
can, and compares every measure with what the scheduler itself knows.

The truth is kept for each tick of time, and shares no method with the tools.
"""
import collections
import os
import random
import subprocess
import sys

TICK = 60000
CPUS = 3
SAMPLE_TICKS = 4
START = 10**9
INPUTS = os.path.dirname(os.path.abspath(__file__))
chance = random.Random(int(sys.argv[1]))


class Thread:
    def __init__(self, pid, tid, creator):
        self.pid, self.tid, self.creator = pid, tid, creator
        self.task, self.name = f"{pid}/{tid}", f"t{tid}"
        self.work = chance.choice(["compute", "parse"])
        self.state, self.stack, self.cpu, self.ran = "runnable", None, 0, 0
        # By tick: state, stack, and a list that gets the wait's waker.
        self.ticks, self.waker = {}, []

    def at(self, function):
        return f"{function}+4 main+4" if function else ""


threads = [Thread(100, 100, None)]
on_cpu = [None] * CPUS
# Each is a tick, a CPU, a kind, the thread that ran, and details.
events = [(0, 0, "exec", threads[0], None)]
threads[0].state, on_cpu[0] = "running", threads[0]


def having(*states):
    return [thread for thread in threads if thread.state in states]


def act(tick, cpu):
    thread = on_cpu[cpu]
    asleep = having("sleeping", "disk")
    choice = chance.random()
    if choice < 0.25 and asleep:
        woken = chance.choice(asleep)
        by_interrupt = not thread or choice < 0.05
        woken.waker.append("interrupt" if by_interrupt else thread)
        woken.state, woken.waker = "runnable", []
        events.append((tick, cpu, "wake", thread, (woken, by_interrupt)))
    elif not thread:
        if having("runnable"):
            thread = on_cpu[cpu] = chance.choice(having("runnable"))
            thread.state, thread.cpu = "running", cpu
            events.append((tick, cpu, "in", thread, None))
    elif choice < 0.55:
        thread.state = chance.choice(["sleeping"] * 4 + ["disk", "runnable"])
        thread.stack = (thread.work if thread.state == "runnable"
                        else chance.choice(["lock", "nap", "join"]))
        thread.waker, on_cpu[cpu] = [], None
        events.append((tick, cpu, "out", thread, (thread.state, thread.stack)))
    elif choice < 0.6 and len(threads) < 10:
        tid = 100 + len(threads)
        threads.append(Thread(chance.choice([thread.pid, tid]), tid, thread))
        events.append((tick, cpu, "fork", thread, threads[-1]))
    elif choice < 0.605 and thread.tid != thread.pid:
        thread.state, on_cpu[cpu] = "gone", None
        events.append((tick, cpu, "exit", thread, None))


for tick in range(1, 1500):
    for thread in having("running", "runnable", "sleeping", "disk"):
        thread.ticks[tick] = thread.state, thread.stack, thread.waker
    for thread in having("running"):
        thread.ran += 1
        if thread.ran % SAMPLE_TICKS == 0:
            events.append((tick, thread.cpu, "sample", thread, None))
    act(tick, chance.randrange(CPUS))
LAST = max(event[0] for event in events if event[2] in ("in", "out"))
events = [event for event in events if event[0] <= LAST]


def records(style, kind, thread, details):
    task = thread.task if thread else "0"
    switches = "switches" in style
    other = " other=0" if "machine" in style else ""
    if kind == "exec":
        yield f"comm {task} {thread.name} exec"
        yield f"map {task} app"
    elif kind == "fork":
        yield f"fork {details.task} {task}"
        yield f"comm {details.task} {details.name}"
    elif kind == "exit":
        yield f"exit {task}"
    elif kind == "sample":
        yield f"sample {task} {thread.at(thread.work)}"
    elif kind == "in" and switches:
        yield f"switch {task} in{other}"
    elif kind == "in":
        yield f"sample 0 1 event=1 set=next_pid={thread.tid}"
    elif kind == "wake" and "traced" in style:
        yield (f"sample {task} 1 event=2 set=pid={details[0].tid},"
               f"common_flags={8 * details[1]}")
    elif kind == "out":
        state, stack = details
        number = {"runnable": 256, "sleeping": 1, "disk": 2}[state]
        if "traced" in style:
            yield (f"sample {task} {thread.at(stack)} event=1 "
                   f"set=prev_pid={thread.tid},prev_state={number}")
        elif "counted" in style:
            yield f"sample {task} {thread.at(stack)} event=1"
        if switches:
            how = "preempt" if state == "runnable" else "out"
            yield f"switch {task} {how}{other}"


def record(style):
    """As perf does, empties one CPU's buffer after another."""
    flags = "flags=+context-switch" if "switches" in style else ""
    lines = [f"event cpu-clock period={SAMPLE_TICKS * TICK} {flags}"]
    if "traced" in style:
        lines += [f"event sched:sched_{name} format={INPUTS}/{name}.format"
                  for name in ("switch", "waking")]
    elif "counted" in style:
        lines.append("event context-switches")
    lines += [f"targets {-1 if 'machine' in style else 100}",
              "comm 100 perf-exec time=0"]
    for first in range(0, LAST + 1, 100):
        for cpu in range(CPUS):
            lines += [f"{text} time={START + tick * TICK} cpu={cpu}"
                      for tick, where, *what in events
                      if where == cpu and first <= tick < first + 100
                      for text in records(style, *what)]
        lines += ["round"] * ("unsorted" not in style)
    subprocess.run(["build-recording", "-o", "perf.data"], text=True,
                   input="\n".join(lines), check=True)


def frames(thread, tick, style):
    state, stack, _ = thread.ticks[tick]
    if state == "running":
        return ["main", thread.work]
    if "traced" not in style:
        # With no wake-ups, a sleep lasts until the thread runs.
        began = tick
        while thread.ticks.get(began - 1, ["running"])[0] != "running":
            began -= 1
        state = thread.ticks[began][0].replace("disk", "sleeping")
    has_stack = stack and ("traced" in style or "counted" in style)
    return (["main", stack] if has_stack else []) + [f"[{state}]"]


def path(thread, tick, style):
    if tick not in thread.ticks:
        return ([f"[started by {thread.creator.name}]"]
                + path(thread.creator, tick, style))
    *own, last = frames(thread, tick, style)
    state, _, waker = thread.ticks[tick]
    if state in ("running", "runnable") or not waker:
        return [*own, last]
    if waker[0] == "interrupt":
        return [*own, "[woken by an interrupt]", last]
    return [*own, f"[woken by {waker[0].name}]"] + path(waker[0], tick, style)


def truth(measure, style, first=1, last=LAST):
    stacks = collections.Counter()
    for tick in range(first, last + 1):
        alive = [thread for thread in threads if tick in thread.ticks]
        running = [one for one in alive if one.ticks[tick][0] == "running"]
        if measure == "critical-path":
            stacks[";".join(["t100"] + path(threads[0], tick, style))] += TICK
            continue
        for thread in alive:
            if (measure == "wall"
                    or (thread in running) == (measure == "latency")):
                stacks[";".join([thread.name] + frames(thread, tick, style))
                       ] += TICK // (len(running) if measure == "latency"
                                     else 1)
    return stacks


def check(expected, *flags):
    done = subprocess.run(["perf-export", *flags], text=True, check=True,
                          capture_output=True)
    assert "missing" not in done.stderr, done.stderr
    assert "estimates" not in done.stderr, done.stderr
    found = collections.Counter()
    for line in done.stdout.splitlines():
        stack, weight = line.rsplit(" ", 1)
        # A thread that ran too briefly for a sample.
        if stack.endswith("[running]"):
            name = stack.replace("]", "").replace(" ", ";").split(";")[-2]
            stack = stack.replace("[running]",
                                  "main;" + threads[int(name[1:]) - 100].work)
        found[stack] += int(weight)
    assert expected and found == expected, (
        flags, found - expected, expected - found)


# A wait that is ended after the last switch is not ended in the recording.
for thread in threads:
    for tick, (state, stack, waker) in thread.ticks.items():
        if all(thread.ticks.get(later, (0, 0, None))[2] is waker
               for later in (LAST, LAST + 1)):
            waker.clear()

for style in ("traced switches", "traced switches machine unsorted",
              "traced machine", "counted switches", "switches"):
    print(style)
    record(style)
    for measure in ("wall", "off-cpu", "latency", "critical-path"):
        if measure == "critical-path" and "traced" not in style:
            continue
        flag = f"--measure={measure}"
        check(truth(measure, style), flag)
        if style != "traced switches":
            continue
        subprocess.run(["perf-export", flag, "-o", "saved.profile", "-j1"],
                       check=True)
        check(truth(measure, style), "-i", "saved.profile")
        if measure != "latency":
            check(truth(measure, style, 301, 700), flag, "--time",
                  ",".join(f"{(START + tick * TICK) / 1e9:.9f}"
                           for tick in (300, 700)))
