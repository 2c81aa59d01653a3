"""Statements that each add records, in the order of the text."""

import os
from collections.abc import Callable

from . import elf
from .addresses import Symbols
from .declarations import find_event
from .machine import c_string, padded
from .recording import (FINISHED_ROUND, FIRST_USER_TYPE, KERNEL_PID, MODES,
                        SAMPLE, BuildId, Record, Recording)
from .samples import Origin, Sample
from .text import (Statement, TextError, choose, from_path, nanoseconds,
                   number, to_path)

MMAP, LOST, COMM, EXIT, FORK, MMAP2, LOST_SAMPLES = 1, 2, 3, 4, 7, 10, 13
KSYMBOL, CGROUP, CALLCHAIN_DEFERRED = 17, 19, 22
SWITCH, SWITCH_CPU_WIDE = 14, 15
AUXTRACE, THREAD_MAP = 71, 73
# Bit 13 of misc means one thing for each record type.
MISC_MMAP_DATA = MISC_COMM_EXEC = MISC_FORK_EXEC = 1 << 13
MISC_MMAP_BUILD_ID = 1 << 14
SWITCHES = {"in": 0, "out": 1 << 13, "preempt": 3 << 13}
PAGE = 0x1000
TICK = 1000


def _task(text: str) -> tuple[int, int]:
    if text == "kernel":
        return KERNEL_PID, 0
    pid, _, tid = text.partition("/")
    return number(pid), number(tid or pid)


class Timeline:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._machine = recording.machine
        self._symbols = Symbols()
        self._clock = 10**9
        self._part: int | None = None
        self.handlers: dict[str, Callable[[Statement], None]] = {
            "sample": self._sample, "comm": self._comm, "fork": self._fork,
            "exit": self._exit, "mmap": self._mmap, "map": self._map,
            "switch": self._switch, "targets": self._targets,
            "ksymbol": self._ksymbol, "cgroup": self._cgroup,
            "lost": self._lost, "lost-samples": self._lost_samples,
            "deferred": self._deferred, "round": self._round,
            "auxtrace": self._auxtrace, "record": self._record,
            "bytes": self._bytes, "part": self._select_part}

    def _origin(self, statement: Statement, task: str = "") -> Origin:
        event = find_event(self._recording, statement.text("event"))
        time = nanoseconds(statement.text("time", str(self._clock)))
        self._clock = max(self._clock, time + TICK)
        return Origin(event, *_task(task or statement.argument("a task")),
                      time, statement.number("cpu"),
                      statement.number("id", (event.ids or [0])[0]))

    def _add(self, kind: int, misc: int, body: bytes,
             payload: bytes = b"") -> None:
        self._recording.records.append(Record(
            kind, self._machine.record(kind, misc, body) + payload,
            self._part))

    def _add_traced(self, kind: int, misc: int, body: bytes,
                    origin: Origin) -> None:
        self._add(kind, misc, body + origin.trailer(self._machine))

    def _ids(self, *ids: int) -> bytes:
        return self._machine.words(ids, 4)

    def _sample(self, statement: Statement) -> None:
        origin = self._origin(statement)
        sample = Sample(statement, origin.event, self._machine,
                        lambda text: self._symbols.evaluate(text, origin.pid))
        mode = statement.text(
            "mode", "kernel" if self._machine.is_kernel(sample.ip) else "user")
        misc = choose(MODES, mode, "mode") | statement.number("misc")
        for repeat in range(statement.number("count", 1)):
            time = origin.time + repeat * TICK
            self._clock = max(self._clock, time + TICK)
            self._recording.sample_times.append(time)
            self._add(SAMPLE, misc, sample.body(origin._replace(time=time)))

    def _comm(self, statement: Statement) -> None:
        origin = self._origin(statement)
        name = c_string(statement.argument("a name"))
        self._add_traced(COMM, MISC_COMM_EXEC * statement.flag("exec"),
                         self._ids(origin.pid, origin.tid) + name, origin)

    def _task_body(self, child: Origin, parent: tuple[int, int]) -> bytes:
        return (self._ids(child.pid, parent[0], child.tid, parent[1])
                + self._machine.words([child.time]))

    def _fork(self, statement: Statement) -> None:
        child = self._origin(statement)
        pid, tid = _task(statement.argument("the parent"))
        self._add_traced(FORK, MISC_FORK_EXEC * statement.flag("running"),
                         self._task_body(child, (pid, tid)),
                         child._replace(pid=pid, tid=tid))

    def _exit(self, statement: Statement) -> None:
        origin = self._origin(statement)
        parent = _task(statement.text("parent", "1"))
        self._add_traced(EXIT, 0, self._task_body(origin, parent), origin)

    def _switch(self, statement: Statement) -> None:
        origin = self._origin(statement)
        misc = choose(SWITCHES, statement.argument("a direction"), "direction")
        other = statement.text("other")
        self._add_traced(SWITCH_CPU_WIDE if other else SWITCH, misc,
                         self._ids(*_task(other)) if other else b"", origin)

    def _targets(self, statement: Statement) -> None:
        tids = [number(text) for text in statement.rest()]
        self._add(THREAD_MAP, 0, self._machine.words([len(tids)]) + b"".join(
            self._machine.words([tid, 0, 0]) for tid in tids))

    def _add_mapping(self, origin: Origin, extent: tuple[int, int, int],
                     path: str, *, protection: str, build_id: bytes,
                     inode: tuple[int, int, int], old: bool) -> None:
        """extent is (start, size, offset); inode is (major, minor, number)."""
        misc = MODES["kernel" if origin.pid == KERNEL_PID else "user"]
        misc |= MISC_MMAP_DATA * ("x" not in protection)
        body = self._ids(origin.pid, origin.tid) + self._machine.words(extent)
        if not old:
            misc |= MISC_MMAP_BUILD_ID * bool(build_id)
            body += (self._machine.pack("B3x20s", min(len(build_id), 20),
                                        build_id)
                     if build_id else self._machine.pack("IIQQ", *inode, 0))
            body += self._ids(sum(1 << bit for bit, letter in enumerate("rwx")
                                  if letter in protection),
                              1 if "s" in protection else 2)
        self._add_traced(MMAP if old else MMAP2, misc, body + c_string(path),
                         origin)

    def _mmap(self, statement: Statement) -> None:
        origin = self._origin(statement)
        start, size, offset = (
            self._symbols.evaluate(text, origin.pid) for text in (
                statement.argument("a start"), statement.argument("a size"),
                statement.text("offset", "0")))
        major, minor = map(number, statement.text("device", "0:0").split(":"))
        self._add_mapping(
            origin, (start, size, offset), statement.argument("a path"),
            protection=statement.text("prot", "r-x"),
            build_id=bytes.fromhex(statement.text("build-id")),
            inode=(major, minor, statement.number("inode")),
            old=statement.flag("old"))

    def _default_bias(self, file: elf.ElfFile, kernel: bool) -> int:
        if file.kind == elf.ET_REL:
            return 0xffffffffc0000000 + (len(self._symbols) << 20)
        if kernel or file.kind != elf.ET_DYN:
            return 0
        first = 0x7f0000000000 if file.wide else 0x40000000
        return first + (len(self._symbols) << 26)

    def _map(self, statement: Statement) -> None:
        origin = self._origin(statement)
        name = statement.argument("an ELF file")
        path = os.path.abspath(to_path(name))
        file = elf.ElfFile(path)
        symbols = file.symbols()
        kernel = origin.pid == KERNEL_PID
        bias = statement.number("base", self._default_bias(file, kernel))
        self._symbols.add(origin.pid, name, bias, symbols)

        loads = [load for load in file.segments if load.kind == elf.PT_LOAD]
        recorded = listed = statement.text("as", from_path(path))
        if file.kind == elf.ET_REL:
            mappings = [((bias, 1 << 20, 0), "r-x")]
        elif kernel:
            recorded, listed = "[kernel.kallsyms]_text", "[kernel.kallsyms]"
            if "_text" not in symbols:
                raise TextError(f"{name} does not define _text")
            start = bias + symbols["_text"]
            end = bias + max(load.address + load.memory_size for load in loads)
            mappings = [((start, end - start, start), "r-x")]
        else:
            everything = statement.flag("data")
            mappings = [_page_mapping(load, bias) for load in loads
                        if everything or load.flags & elf.PF_X]

        place = statement.text("id-in", "header")
        in_header, in_mmap = choose(
            {"header": (True, False), "mmap": (False, True),
             "none": (False, False)}, place, "place for the id")
        build_id = file.build_id()[:20]
        if in_header and build_id:
            self._recording.build_ids[listed] = BuildId(build_id, kernel, True)
        status = os.stat(path)
        inode = (os.major(status.st_dev), os.minor(status.st_dev),
                 statement.number("inode", status.st_ino))
        for extent, protection in mappings:
            self._add_mapping(origin, extent, recorded, protection=protection,
                              build_id=build_id * in_mmap, inode=inode,
                              old=kernel and not in_mmap)

    def _ksymbol(self, statement: Statement) -> None:
        start = number(statement.argument("a start"))
        size = number(statement.argument("a size"))
        name = c_string(statement.argument("a name"))
        body = self._machine.pack("QIHH", start, size,
                                  statement.number("type", 1),
                                  statement.flag("unregister"))
        self._add_traced(KSYMBOL, 0, body + name, self._origin(statement, "0"))

    def _cgroup(self, statement: Statement) -> None:
        body = self._machine.words([number(statement.argument("an id"))])
        body += c_string(statement.argument("a path"))
        self._add_traced(CGROUP, 0, body, self._origin(statement, "0"))

    def _lost(self, statement: Statement) -> None:
        origin = self._origin(statement, "0")
        count = number(statement.argument("a count"))
        self._add_traced(LOST, 0, self._machine.words([origin.id, count]),
                         origin)

    def _lost_samples(self, statement: Statement) -> None:
        count = number(statement.argument("a count"))
        self._add_traced(LOST_SAMPLES, statement.number("misc"),
                         self._machine.words([count]),
                         self._origin(statement, "0"))

    def _deferred(self, statement: Statement) -> None:
        origin = self._origin(statement)
        cookie = number(statement.argument("a cookie"))
        frames = [self._symbols.evaluate(text, origin.pid)
                  for text in statement.rest()]
        self._add_traced(CALLCHAIN_DEFERRED, MODES["user"],
                         self._machine.words([cookie, len(frames), *frames]),
                         origin)

    def _round(self, _: Statement) -> None:
        self._add(FINISHED_ROUND, 0, b"")

    def _auxtrace(self, statement: Statement) -> None:
        payload = padded(statement.payload())
        self._add(AUXTRACE, 0, self._machine.pack("Q32x", len(payload)),
                  payload)

    def _record(self, statement: Statement) -> None:
        kind = number(statement.argument("a type"))
        body = self._machine.words(map(number, statement.rest()))
        body += statement.payload()
        if kind < FIRST_USER_TYPE and kind != SAMPLE:
            body += self._origin(statement, "0").trailer(self._machine)
        header = self._machine.pack("IHH", kind, statement.number("misc"),
                                    statement.number("size", 8 + len(body)))
        self._recording.records.append(Record(kind, header + body, self._part))

    def _bytes(self, statement: Statement) -> None:
        data = "".join(statement.rest()).encode("latin-1")
        self._recording.records.append(
            Record(FIRST_USER_TYPE, data + statement.payload(), self._part))

    def _select_part(self, statement: Statement) -> None:
        self._part = number(statement.argument("a number"))


def _page_mapping(load: elf.Segment,
                  bias: int) -> tuple[tuple[int, int, int], str]:
    """The whole pages that a loader maps for a segment, and their rights."""
    slack = load.address % PAGE
    size = -(-(slack + load.memory_size) // PAGE) * PAGE
    protection = "".join(letter for bit, letter in enumerate("xwr")
                         if load.flags >> bit & 1)
    return (bias + load.address - slack, size,
            max(load.offset - slack, 0)), protection
