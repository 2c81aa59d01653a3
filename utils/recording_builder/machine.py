"""The machine that a recording claims to come from, and its byte layout."""

import struct
from collections.abc import Iterable

_X86 = "ax bx cx dx si di bp sp ip flags cs ss ds es fs gs".split()
_X86_64 = _X86 + [f"r{n}" for n in range(8, 16)]
_ARM = [f"r{n}" for n in range(11)] + "fp r12 sp lr pc".split()
_AARCH64 = [f"x{n}" for n in range(30)] + ["lr", "sp", "pc"]
# The length of an SVE vector, which perf adds where there are any.
_VECTOR_GRANULE = 46
_REGISTERS = {"x86_64": _X86_64, "i386": _X86, "i686": _X86, "armv7l": _ARM,
              "aarch64": _AARCH64, "aarch64_be": _AARCH64}
_NARROW = ("i386", "i686", "armv7l", "armv7b", "mips", "ppc")


def padded(data: bytes, multiple: int = 8) -> bytes:
    return data + bytes(-len(data) % multiple)


def c_string(text: str, multiple: int = 8) -> bytes:
    return padded(text.encode("latin-1") + b"\0", multiple)


class Machine:
    def __init__(self, arch: str, big_endian: bool) -> None:
        self.big_endian = big_endian
        self.word_size = 4 if arch in _NARROW else 8
        self.registers = {
            name: bit for bit, name in enumerate(_REGISTERS.get(arch, []))}
        if arch.startswith("aarch64"):
            self.registers["vg"] = _VECTOR_GRANULE

    def default_registers(self) -> list[str]:
        """What `perf record --call-graph dwarf` asks for."""
        unsampled = "ds es fs gs vg".split() if self.word_size == 8 else []
        return [name for name in self.registers if name not in unsampled]

    def is_kernel(self, address: int) -> bool:
        return address >= (1 << 63 if self.word_size == 8 else 0xc0000000)

    def pack(self, layout: str, *values: int | bytes) -> bytes:
        return struct.pack(("<", ">")[self.big_endian] + layout, *values)

    def words(self, values: Iterable[int], size: int = 8) -> bytes:
        """Negative values wrap around."""
        layout = {4: "I", 8: "Q"}[size]
        return b"".join(self.pack(layout, value % (1 << 8 * size))
                        for value in values)

    def bit_fields(self, fields: Iterable[tuple[int, int, int]]) -> int:
        """Lays out C bit fields, given as (position, width, value).

        Big-endian compilers fill a word from its top bit down.
        """
        return sum(value << (64 - at - width if self.big_endian else at)
                   for at, width, value in fields)

    def record(self, kind: int, misc: int, body: bytes) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def string(self, text: str) -> bytes:
        """A string as the header's features hold it."""
        data = c_string(text, 64)
        return self.pack("I", len(data)) + data
