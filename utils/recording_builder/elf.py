"""Reads the segments, symbols and build id of an ELF file."""

import struct
from typing import Any, NamedTuple

from .text import TextError

ET_REL, ET_DYN = 1, 3
PT_LOAD, PT_NOTE = 1, 4
PF_X = 1
SHT_SYMTAB, SHT_NOTE, SHT_DYNSYM = 2, 7, 11
NT_GNU_BUILD_ID = 3


class Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    file_size: int
    memory_size: int


class Section(NamedTuple):
    kind: int
    offset: int
    size: int
    link: int


class ElfFile:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self._data = file.read()
        if not self._data.startswith(b"\x7fELF"):
            raise TextError(f"{path} is not an ELF file")
        self.wide = self._data[4] == 2
        self._order = "<" if self._data[5] == 1 else ">"
        (self.kind, segments_at, sections_at, segment_size, segments,
         section_size, sections) = self._read(16, "H6x8xQQ6xHHHH",
                                              "H6x4xII6xHHHH")
        self.segments = [self._segment(segments_at + n * segment_size)
                         for n in range(segments)]
        self._sections = [
            Section(*self._read(sections_at + n * section_size,
                                "4xI16xQQI", "4xI8xIII"))
            for n in range(sections)]

    def _read(self, offset: int, wide: str, narrow: str) -> tuple[Any, ...]:
        layout = self._order + (wide if self.wide else narrow)
        return struct.unpack_from(layout, self._data, offset)

    def _segment(self, offset: int) -> Segment:
        kind, *rest = self._read(offset, "IIQQ8xQQ", "III4xIII")
        if not self.wide:
            rest.insert(0, rest.pop())
        return Segment(kind, *rest)

    def symbols(self) -> dict[str, int]:
        found = {}
        for table in self._sections:
            if table.kind not in (SHT_SYMTAB, SHT_DYNSYM):
                continue
            for entry in range(table.offset, table.offset + table.size,
                               24 if self.wide else 16):
                name, *rest = self._read(entry, "I2xHQ", "II6xH")
                section, value = rest if self.wide else reversed(rest)
                start = self._sections[table.link].offset + name
                if section:
                    text = self._data[start:self._data.index(0, start)]
                    found[text.decode("latin-1")] = value
        return found

    def build_id(self) -> bytes:
        notes = [(section.offset, section.size) for section in self._sections
                 if section.kind == SHT_NOTE]
        notes += [(segment.offset, segment.file_size)
                  for segment in self.segments if segment.kind == PT_NOTE]
        for offset, size in notes:
            end = offset + size
            while offset + 12 <= end:
                name_size, length, kind = self._read(offset, "III", "III")
                name = self._data[offset + 12:offset + 12 + name_size]
                offset += 12 + (name_size + 3 & ~3)
                if (name, kind) == (b"GNU\0", NT_GNU_BUILD_ID):
                    return self._data[offset:offset + length]
                offset += length + 3 & ~3
        return b""
