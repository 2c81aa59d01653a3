"""Events: which fields their samples hold, and their attributes."""

from .machine import Machine
from .text import Statement, TextError, bit_mask, number
from .tracepoints import Format


def _numbered(names: str) -> dict[str, int]:
    return {name: bit for bit, name in enumerate(names.split())}


FIELDS = _numbered(
    "ip tid time addr read chain id cpu period stream-id raw branches regs "
    "stack weight data-src identifier transaction intr-regs phys-addr aux "
    "cgroup data-page-size code-page-size weights")
READ_FORMAT = _numbered("enabled running id group lost")
BRANCH_TYPES = _numbered(
    "user kernel hv any any-call any-return indirect-call abort in-tx no-tx "
    "conditional call-stack indirect-jump call no-flags no-cycles type "
    "hw-index privilege counters")
FLAGS = {"disabled": 0, "inherit": 1, "exclude-user": 4, "exclude-kernel": 5,
         "exclude-hv": 6, "mmap": 8, "comm": 9, "freq": 10, "task": 13,
         "mmap-data": 17, "sample-id-all": 18, "exclude-guest": 20,
         "exclude-callchain-kernel": 21, "exclude-callchain-user": 22,
         "mmap2": 23, "comm-exec": 24, "use-clockid": 25,
         "context-switch": 26, "build-id": 34, "defer-callchain": 38,
         "defer-output": 39}
_HARDWARE = _numbered("cycles instructions cache-references cache-misses "
                      "branches branch-misses")
_SOFTWARE = _numbered(
    "cpu-clock task-clock page-faults context-switches cpu-migrations "
    "minor-faults major-faults alignment-faults emulation-faults dummy")
_TYPE_HARDWARE, _TYPE_SOFTWARE, _TYPE_TRACEPOINT, _TYPE_RAW = 0, 1, 2, 4
_PRECISE_IP_AT = 15


def _edited(defaults: set[str], edits: list[str]) -> set[str]:
    """Applies +NAME and -NAME; any plain NAME replaces the defaults."""
    if any(edit[0] not in "+-" for edit in edits):
        defaults = set()
    added = {edit.lstrip("+") for edit in edits if edit[0] != "-"}
    return (defaults | added) - {edit[1:] for edit in edits if edit[0] == "-"}


class Event:
    def __init__(self, statement: Statement, index: int,
                 machine: Machine) -> None:
        self._machine = machine
        self.name = statement.argument("a name")
        plain = self.name.split(":")[0]
        self.format = (Format(statement.text("format"))
                       if statement.has("format") else None)
        kind, config = ((_TYPE_TRACEPOINT, self.format.id) if self.format else
                        (_TYPE_HARDWARE, _HARDWARE[plain])
                        if plain in _HARDWARE else
                        (_TYPE_SOFTWARE, _SOFTWARE[plain])
                        if plain in _SOFTWARE else (_TYPE_RAW, index))
        self._type = statement.number("type", kind)
        self._config = statement.number("config", config)
        self.ids = [number(item) for item in statement.items(
            "ids", str(100 * (index + 1)))]
        self.period = statement.number("period", 1)
        self._frequency = statement.number("freq")
        self._precise = statement.number("precise")
        self._clock = statement.number("clock")
        flags = {"sample-id-all"}
        flags |= {"mmap", "mmap2", "comm", "task"} if index == 0 else set()
        flags |= {"freq"} if self._frequency else set()
        flags |= {"use-clockid"} if self._clock else set()
        self._flags = bit_mask(
            list(_edited(flags, statement.items("flags"))), FLAGS, "flag")
        self.has_trailer = bool(self._flags >> FLAGS["sample-id-all"] & 1)

        self._field_edits = statement.items("fields")
        self.fields: set[str] = set()
        self.members = [self]
        self.read_format = statement.items("read")
        self.branch_types = statement.items("branches", "any")
        self.stack_size = statement.number("stack-size")
        registers = bit_mask(
            statement.items("regs") or machine.default_registers(),
            machine.registers, "register")
        self.registers = [bit for bit in range(64) if registers >> bit & 1]
        self.settle_fields(set())

    def settle_fields(self, used: set[str]) -> None:
        """Fixes the layout, given the fields that the samples mention."""
        used = used | ({"raw", "cpu"} if self.format else set())
        self.fields = _edited({"ip", "tid", "time", "period"} | used,
                              self._field_edits)
        self._sample_type = bit_mask(list(self.fields), FIELDS, "field")
        if "read" in self.fields and not self.read_format:
            self.read_format = ["id"] + ["group"] * (len(self.members) > 1)

    def attribute(self, size: int) -> bytes:
        """A perf_event_attr, cut or padded to the given size."""
        def when(field: str, value: int) -> int:
            return value if field in self.fields else 0

        registers = sum(1 << bit for bit in self.registers)
        flags = self._machine.bit_fields(
            [(bit, 1, self._flags >> bit & 1) for bit in range(64)]
            + [(_PRECISE_IP_AT, 2, self._precise)])
        data = self._machine.pack(
            "IIQQQQQ24xQQIiQ", self._type, size, self._config,
            self._frequency or self.period, self._sample_type,
            bit_mask(self.read_format, READ_FORMAT, "read format"), flags,
            when("branches", bit_mask(self.branch_types, BRANCH_TYPES,
                                      "branch type")),
            when("regs", registers), when("stack", self.stack_size or 8192),
            self._clock, when("intr-regs", registers))
        if any(data[size:]):
            raise TextError(
                f"event '{self.name}' needs attributes of over {size} bytes")
        return data[:size].ljust(size, b"\0")
