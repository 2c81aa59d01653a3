"""What a recording holds, whichever form it is then written in."""

from typing import NamedTuple

from .events import Event
from .machine import Machine

KERNEL_PID = -1
MODES = {"unknown": 0, "kernel": 1, "user": 2, "hv": 3, "guest-kernel": 4,
         "guest-user": 5}
SAMPLE, FINISHED_ROUND = 9, 68
# From here on, records are made by perf and not by the kernel.
FIRST_USER_TYPE = 64


class Record(NamedTuple):
    kind: int
    data: bytes
    # The N of data.N in the directory form, where the text chose one.
    part: int | None


class BuildId(NamedTuple):
    id: bytes
    kernel: bool
    sized: bool


class Group(NamedTuple):
    name: str
    leader: int
    size: int


class Recording:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.events: list[Event] = []
        self.groups: list[Group] = []
        self.records: list[Record] = []
        self.build_ids: dict[str, BuildId] = {}
        self.header = {"host": "testhost", "release": "6.1.0-test",
                       "arch": "x86_64"}
        self.raw_features: dict[int, bytes] = {}
        self.omitted_features: set[str] = set()
        self.sample_times: list[int] = []
