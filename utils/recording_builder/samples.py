"""Encodes the body of a sample, and the trailer of the other records."""

from collections.abc import Callable
from typing import NamedTuple

from .events import FIELDS, Event
from .machine import Machine, padded
from .text import Statement, TextError, choose, number

CONTEXTS = {"hv": -32, "kernel": -128, "user": -512, "deferred": -640,
            "guest": -2048, "guest-kernel": -2176, "guest-user": -2560}
# (position, width) of each bit field in a branch entry's flags.
BRANCH_FLAGS = {"mispredicted": (0, 1), "predicted": (1, 1), "in-tx": (2, 1),
                "abort": (3, 1), "cycles": (4, 16), "type": (20, 4)}
_ABI_SIMD = 4
_SAMPLE_HEAD = ("identifier", "ip", "tid", "time", "addr", "id", "stream-id",
                "cpu", "period")
_TRAILER = ("tid", "time", "id", "stream-id", "cpu", "identifier")


class Origin(NamedTuple):
    """Where and when a record was made."""
    event: Event
    pid: int
    tid: int
    time: int
    cpu: int
    id: int

    def encode(self, machine: Machine, fields: tuple[str, ...],
               values: dict[str, int]) -> bytes:
        pairs = {"tid": (self.pid, self.tid), "cpu": (self.cpu, 0)}
        values = {"time": self.time, "id": self.id, "identifier": self.id,
                  "stream-id": self.id, **values}
        return b"".join(machine.words(pairs[field], 4) if field in pairs
                        else machine.words([values[field]])
                        for field in fields if field in self.event.fields)

    def trailer(self, machine: Machine) -> bytes:
        return (self.encode(machine, _TRAILER, {})
                if self.event.has_trailer else b"")


def fields_used(statement: Statement) -> set[str]:
    used = set(statement.options) & set(FIELDS) - {"id"}
    if len(statement.arguments) > 2 or statement.has("cookie"):
        used.add("chain")
    return used


class Sample:
    def __init__(self, statement: Statement, event: Event, machine: Machine,
                 evaluate: Callable[[str], int]) -> None:
        self._statement = statement
        self._event = event
        self._machine = machine
        self._evaluate = evaluate
        self.ip = evaluate(statement.argument("an address"))
        self._frames = [self.ip, *map(evaluate, statement.rest())]
        self._abi = statement.number("abi", machine.word_size // 4)
        self._head = {"ip": self.ip,
                      "addr": evaluate(statement.text("addr", "0")),
                      "period": statement.number("period", event.period)}
        if statement.has("stream-id"):
            self._head["stream-id"] = statement.number("stream-id")
        encoders: dict[str, Callable[[str], bytes]] = {
            "read": self._counters, "chain": self._chain, "raw": self._raw,
            "branches": self._branches, "regs": self._registers,
            "stack": self._stack, "weight": self._word,
            "weights": self._weights, "data-src": self._word,
            "transaction": self._word, "intr-regs": self._registers,
            "phys-addr": self._word, "cgroup": self._word,
            "data-page-size": self._word, "code-page-size": self._word,
            "aux": self._aux}
        self._tail = b"".join(encode(field)
                              for field, encode in encoders.items()
                              if field in event.fields)

    def body(self, origin: Origin) -> bytes:
        return origin.encode(self._machine, _SAMPLE_HEAD,
                             self._head) + self._tail

    def _word(self, field: str) -> bytes:
        return self._machine.words([self._statement.number(field)])

    def _weights(self, field: str) -> bytes:
        parts = map(number, self._statement.items(field))
        return self._machine.words(
            [sum(part << at for part, at in zip(parts, (0, 32, 48)))])

    def _counters(self, field: str) -> bytes:
        layout = self._event.read_format
        members = self._event.members if "group" in layout else [self._event]
        values = [number(item) for item in self._statement.items(field)]
        if len(values) != len(members):
            raise TextError(f"read= needs {len(members)} values")
        times = [self._statement.number(name, 1000)
                 for name in ("enabled", "running") if name in layout]
        copy = self._statement.number("copy")
        rows = [[value] + [member.ids[copy]] * ("id" in layout)
                + [0] * ("lost" in layout)
                for member, value in zip(members, values)]
        if "group" in layout:
            return self._machine.words(sum(rows, [len(rows), *times]))
        return self._machine.words([rows[0][0], *times, *rows[0][1:]])

    def _chain(self, field: str) -> bytes:
        entries = []
        if self._statement.has(field):
            entries = [CONTEXTS.get(item) or self._evaluate(item)
                       for item in self._statement.items(field)]
        else:
            context = None
            for frame in self._frames:
                wanted = "kernel" if self._machine.is_kernel(frame) else "user"
                # Junk in a user chain can look like a kernel address.
                if context not in (wanted, "user"):
                    context = wanted
                    entries.append(CONTEXTS[wanted])
                entries.append(frame)
        if self._statement.has("cookie"):
            entries += [CONTEXTS["deferred"], self._statement.number("cookie")]
        return self._machine.words([len(entries), *entries])

    def _raw(self, field: str) -> bytes:
        if self._event.format and not self._statement.has(field):
            data = self._event.format.payload(
                self._machine, self._statement.items("set"), self._evaluate)
        else:
            data = bytes.fromhex(self._statement.text(field))
        data += bytes(-(4 + len(data)) % 8)
        return self._machine.pack("I", len(data)) + data

    def _aux(self, field: str) -> bytes:
        data = padded(bytes.fromhex(self._statement.text(field)))
        return self._machine.words([len(data)]) + data

    def _branches(self, field: str) -> bytes:
        branches = self._statement.items(field)
        words = [len(branches)]
        words += [0] * ("hw-index" in self._event.branch_types)
        for branch in branches:
            ends, *flags = branch.split("/")
            source, _, target = ends.partition(">")
            settings = (flag.partition("=") for flag in flags or ["predicted"])
            words += [self._evaluate(source), self._evaluate(target),
                      self._machine.bit_fields(
                          (*choose(BRANCH_FLAGS, name, "branch flag"),
                           number(value or "1"))
                          for name, _, value in settings)]
        words += [1] * len(branches) * ("counters" in self._event.branch_types)
        return self._machine.words(words)

    def _registers(self, field: str) -> bytes:
        if not self._statement.has(field):
            return self._machine.words([0])
        known = self._machine.registers
        values = {known[name]: self.ip for name in ("ip", "pc")
                  if name in known}
        for item in self._statement.items(field):
            name, _, value = item.partition("=")
            values[choose(known, name, "register")] = self._evaluate(value)
        words = [self._abi]
        words += [values.get(bit, 0) for bit in self._event.registers]
        if self._statement.has("simd"):
            shape = [number(item) for item in self._statement.items("simd")]
            vectors, vector_width, predicates, predicate_width = shape
            words[0] |= _ABI_SIMD
            words += shape + [-1] * (vectors * vector_width
                                     + predicates * predicate_width)
        return self._machine.words(words)

    def _stack(self, field: str) -> bytes:
        if not self._statement.has(field):
            return self._machine.words([0])
        data = b""
        for item in self._statement.items(field):
            if item.startswith("@"):
                data = data.ljust(number(item[1:]), b"\0")
            elif item.startswith("hex:"):
                data += bytes.fromhex(item[4:])
            else:
                value, _, times = item.partition("*")
                data += self._machine.words(
                    [self._evaluate(value)] * number(times or "1"),
                    4 if self._abi == 1 else 8)
        # As the kernel does, it leaves room for the rest of the record.
        size = min(self._event.stack_size or 8192, 63 << 10)
        data = data[:size]
        return (self._machine.words([size]) + data.ljust(size, b"\0")
                + self._machine.words([len(data)]))
