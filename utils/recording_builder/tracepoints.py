"""Tracepoints: their formats, their payloads, and the header's copy of
tracefs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .machine import Machine
from .text import TextError, choose, to_path

_FIELD = re.compile(
    r"field:(.*?)(\w+)(\[\w*\])?;\s*offset:(\d+);\s*size:(\d+);")
_PAGE_HEADER = (b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                b"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                b"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")


class Field(NamedTuple):
    type: str
    is_array: bool
    offset: int
    size: int


class Format:
    """A `format` file of tracefs."""

    def __init__(self, path: str) -> None:
        with open(to_path(path), encoding="latin-1") as file:
            self.text = file.read()
        self.id = int(re.findall(r"ID: (\d+)", self.text)[0])
        self._fields = {
            name: Field(kind, bool(brackets), int(offset), int(size))
            for kind, name, brackets, offset, size
            in _FIELD.findall(self.text)}

    def payload(self, machine: Machine, settings: list[str],
                evaluate: Callable[[str], int]) -> bytes:
        """Each setting is NAME=VALUE. Other fields are zero."""
        def integer(value: int, size: int) -> bytes:
            return (value % (1 << 8 * size)).to_bytes(
                size, "big" if machine.big_endian else "little")

        data = bytearray(max(field.offset + field.size
                             for field in self._fields.values()))
        for setting in [f"common_type={self.id}", *settings]:
            name, _, value = setting.partition("=")
            field = choose(self._fields, name, "field")
            end = field.offset + field.size
            if "_loc " in field.type:
                place = len(data) - (end if "__rel_loc" in field.type else 0)
                data += value.encode("latin-1") + b"\0"
                encoded = integer(len(value) + 1 << 16 | place, 4)
            elif field.is_array:
                encoded = value.encode("latin-1").ljust(field.size, b"\0")
            else:
                encoded = integer(evaluate(value), field.size)
            if len(encoded) > field.size:
                raise TextError(f"'{name}' holds only {field.size} bytes")
            data[field.offset:end] = encoded
        return bytes(data)


def tracing_data(machine: Machine, formats: list[tuple[str, Format]],
                 constants: str) -> bytes:
    """Each format comes with the name of its system."""
    def sized(layout: str, data: bytes) -> bytes:
        return machine.pack(layout, len(data)) + data

    data = b"\x17\x08Dtracing0.6\0" + machine.pack(
        "BBI", machine.big_endian, machine.word_size, 4096)
    data += b"header_page\0" + sized("Q", _PAGE_HEADER)
    data += b"header_event\0" + sized("Q", b"")
    data += machine.pack("II", 0, len(formats))
    for system, one in formats:
        data += system.encode("latin-1") + b"\0" + machine.pack("I", 1)
        data += sized("Q", one.text.encode("latin-1"))
    return (data + sized("I", b"") + sized("I", constants.encode("latin-1"))
            + sized("Q", b""))
