"""Lengthens a recording by repeating its samples at later times."""

import struct
from array import array
from pathlib import Path

_EXIT, _SAMPLE, _FINISHED_ROUND = 4, 9, 68
# The sample fields that come before the time: identifier, ip and tid.
_BEFORE_TIME = 1 << 16 | 1 << 0 | 1 << 1
_DATA_SIZE_AT = 48
_FEATURE_BITS = slice(72, 104)


def repeat_samples(source: Path, copies: int, target: Path) -> None:
    """The source is a plain file with one event, from this machine."""
    file = source.read_bytes()
    attributes, _, start, size = struct.unpack_from("4Q", file, 24)
    (fields,) = struct.unpack_from("Q", file, attributes + 24)
    time_word = 1 + (fields & _BEFORE_TIME).bit_count()

    first, again, times = bytearray(), array("Q"), []
    at = start
    while at < start + size:
        kind, _, length = struct.unpack_from("IHH", file, at)
        record = file[at:at + length]
        at += length
        if kind != _EXIT:
            first += record
        if kind == _SAMPLE:
            times.append(len(again) + time_word)
        if kind in (_SAMPLE, _FINISHED_ROUND):
            again.frombytes(record)
    span = max(again[at] for at in times) - min(again[at] for at in times) + 1

    with open(target, "wb") as out:
        out.write(file[:start] + first)
        for _ in range(copies - 1):
            for at in times:
                again[at] += span
            out.write(again)
        growth = out.tell() - start - size
        features = bytearray(file[start + size:])
        for entry in range(sum(map(int.bit_count, file[_FEATURE_BITS]))):
            (offset,) = struct.unpack_from("Q", features, 16 * entry)
            struct.pack_into("Q", features, 16 * entry, offset + growth)
        out.write(features)
        out.seek(_DATA_SIZE_AT)
        out.write(struct.pack("Q", size + growth))
