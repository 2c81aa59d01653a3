"""Packs records into zstd records, as `perf record -z` does."""

import ctypes
import itertools

from .machine import Machine, padded
from .recording import FIRST_USER_TYPE, Record

COMPRESSED, COMPRESSED2 = 81, 83
_FLUSH = 1


class _Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("size", ctypes.c_size_t),
                ("position", ctypes.c_size_t)]


class _Stream:
    """One frame that is flushed but never ended. The zstd program cannot
    write that, so this calls the library."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL("libzstd.so.1")
        self._library.ZSTD_createCCtx.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(self._library.ZSTD_createCCtx())

    def flush(self, data: bytes) -> bytes:
        room = ctypes.create_string_buffer(2 * len(data) + 1024)
        output = _Buffer(ctypes.addressof(room), len(room), 0)
        if self._library.ZSTD_compressStream2(
                self._context, ctypes.byref(output),
                ctypes.byref(_Buffer(data, len(data), 0)), _FLUSH):
            raise OSError("zstd could not flush its stream")
        return room.raw[:output.position]


def compress(records: list[Record], machine: Machine, kind: int,
             chunk: int) -> bytes:
    """Cuts the kernel's records every `chunk` bytes, even within a record.
    perf's own records stay uncompressed."""
    stream = _Stream()
    pieces = []
    for from_kernel, run in itertools.groupby(
            records, lambda record: record.kind < FIRST_USER_TYPE):
        data = b"".join(record.data for record in run)
        if not from_kernel:
            pieces.append(data)
            continue
        for start in range(0, len(data), chunk):
            body = stream.flush(data[start:start + chunk])
            if kind == COMPRESSED2:
                body = padded(machine.words([len(body)]) + body)
            pieces.append(machine.record(kind, 0, body))
    return b"".join(pieces)
