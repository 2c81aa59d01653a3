"""Statements about the whole recording, which apply wherever they stand."""

from .events import Event
from .features import NAMED_FEATURES, STRING_FEATURES
from .machine import Machine
from .recording import BuildId, Group, Recording
from .text import Statement, choose, number


def find_event(recording: Recording, name: str) -> Event:
    """By name or by number; the first when the name is empty."""
    known = {str(n): event for n, event in enumerate(recording.events)}
    known |= {event.name: event for event in recording.events}
    return choose(known, name or "0", "event")


def header(recording: Recording, statement: Statement) -> None:
    for name in [*STRING_FEATURES, "cpus", "memory", "command", "constants"]:
        if statement.has(name):
            recording.header[name] = statement.text(name)
    for name in statement.items("omit"):
        choose(NAMED_FEATURES, name, "feature")
        recording.omitted_features.add(name)
    recording.machine = Machine(recording.header["arch"],
                                recording.machine.big_endian)


def event(recording: Recording, statement: Statement) -> None:
    recording.events.append(
        Event(statement, len(recording.events), recording.machine))


def group(recording: Recording, statement: Statement) -> None:
    leader = find_event(recording, statement.argument("its leader"))
    leader.members += [find_event(recording, name)
                       for name in statement.rest()]
    recording.groups.append(Group(statement.text("name", "{anon_group}"),
                                  recording.events.index(leader),
                                  len(leader.members)))


def build_id(recording: Recording, statement: Statement) -> None:
    path = statement.argument("a path")
    recording.build_ids[path] = BuildId(
        bytes.fromhex(statement.argument("an id"))[:20],
        kernel=statement.flag("kernel"), sized=not statement.flag("unsized"))


def feature(recording: Recording, statement: Statement) -> None:
    bit = number(statement.argument("a number"))
    recording.raw_features[bit] = statement.payload()


# In the order in which they are applied.
DECLARATIONS = {"header": header, "event": event, "group": group,
                "build-id": build_id, "feature": feature}
