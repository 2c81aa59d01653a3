"""Encodes the header's features."""

from .machine import c_string
from .recording import KERNEL_PID, MODES, Recording
from .text import number
from .tracepoints import tracing_data

STRING_FEATURES = {"host": 3, "release": 4, "version": 5, "arch": 6,
                   "cpu": 8, "cpuid": 9}
NAMED_FEATURES = {**STRING_FEATURES, "build-ids": 2, "cpus": 7, "memory": 10,
                  "command": 11, "events": 12, "branches": 15, "groups": 17,
                  "times": 21, "formats": 1}
TRACING_DATA, BUILD_IDS, DIRECTORY_FORMAT, COMPRESSED = 1, 2, 24, 27
_MISC_BUILD_ID_SIZE = 1 << 15


def build_id_records(recording: Recording, kind: int) -> bytes:
    machine = recording.machine
    return b"".join(
        machine.record(
            kind, MODES["kernel" if entry.kernel else "user"]
            | _MISC_BUILD_ID_SIZE * entry.sized,
            machine.pack("i20sB3x", KERNEL_PID, entry.id,
                         len(entry.id) * entry.sized) + c_string(path, 64))
        for path, entry in recording.build_ids.items())


def encode_features(recording: Recording,
                    attribute_size: int) -> dict[int, bytes]:
    machine, header = recording.machine, recording.header
    named = {name: machine.string(header[name])
             for name in STRING_FEATURES if name in header}
    cpus = number(header.get("cpus", "4"))
    named["cpus"] = machine.pack("II", cpus, cpus)
    if "memory" in header:
        named["memory"] = machine.words([number(header["memory"])])
    if "command" in header:
        words = header["command"].split()
        named["command"] = (machine.pack("I", len(words))
                            + b"".join(map(machine.string, words)))
    named["events"] = machine.pack(
        "II", len(recording.events), attribute_size) + b"".join(
        event.attribute(attribute_size) + machine.pack("I", len(event.ids))
        + machine.string(event.name) + machine.words(event.ids)
        for event in recording.events)
    if any("branches" in event.fields for event in recording.events):
        named["branches"] = b""
    if recording.groups:
        named["groups"] = machine.pack("I", len(recording.groups)) + b"".join(
            machine.string(name) + machine.pack("II", leader, size)
            for name, leader, size in recording.groups)
    if formats := [(event.name.split(":")[0], event.format)
                   for event in recording.events if event.format]:
        named["formats"] = tracing_data(machine, formats,
                                        header.get("constants", ""))
    if recording.build_ids:
        named["build-ids"] = build_id_records(recording, 0)
    if times := recording.sample_times:
        named["times"] = machine.words([min(times), max(times)])
    return {NAMED_FEATURES[name]: data for name, data in named.items()
            if name not in recording.omitted_features} | recording.raw_features
