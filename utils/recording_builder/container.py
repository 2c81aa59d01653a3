"""Lays a recording out as a file, a pipe's stream or a directory."""

import itertools
from typing import NamedTuple

from . import features
from .machine import padded
from .recording import FINISHED_ROUND, SAMPLE, Record, Recording

MAGIC = int.from_bytes(b"PERFILE2", "little")
HEADER_ATTR, HEADER_TRACING_DATA, HEADER_BUILD_ID = 64, 66, 67
HEADER_FEATURE = 80
_FILE_HEADER_SIZE = 104
_PIPE_HEADER_SIZE = 16
_FEATURES_OF_PERF_6 = 32


class Layout(NamedTuple):
    attribute_size: int
    attributes_last: bool
    unfinished: bool
    # The record type for zstd data, if any.
    compress: int | None
    chunk: int


class Writer:
    def __init__(self, recording: Recording, layout: Layout) -> None:
        self._recording = recording
        self._machine = recording.machine
        self._layout = layout
        self._features = features.encode_features(recording,
                                                  layout.attribute_size)
        if layout.compress:
            # Version, zstd, level, ratio, and a bound on a chunk unpacked.
            self._features[features.COMPRESSED] = self._machine.words(
                [0, 1, 3, 1, 528384], 4)

    def _data(self, records: list[Record]) -> bytes:
        if not self._layout.compress:
            return b"".join(record.data for record in records)
        # Imported late, since loading ctypes doubles the time to start.
        from .compression import compress
        return compress(records, self._machine, self._layout.compress,
                        self._layout.chunk)

    def file(self) -> bytes:
        return self._file(self._recording.records, self._features)

    def _file(self, records: list[Record], table: dict[int, bytes]) -> bytes:
        machine, layout = self._machine, self._layout
        ids = attributes = b""
        for event in self._recording.events:
            attributes += event.attribute(layout.attribute_size)
            attributes += machine.words(
                [_FILE_HEADER_SIZE + len(ids), 8 * len(event.ids)])
            ids += machine.words(event.ids)

        data = self._data(records)
        before = ids if layout.attributes_last else ids + attributes
        data_at = _FILE_HEADER_SIZE + len(before)
        after = (b"" if layout.unfinished
                 else self._feature_table(table, data_at + len(data)))
        attributes_at = _FILE_HEADER_SIZE + len(ids)
        if layout.attributes_last:
            attributes_at = data_at + len(data) + len(after)
            after += attributes

        present = sum(1 << bit for bit in table)
        header = machine.words([
            MAGIC, _FILE_HEADER_SIZE, layout.attribute_size + 16,
            attributes_at, len(attributes),
            data_at, 0 if layout.unfinished else len(data), 0, 0])
        header += machine.words(
            (present >> at for at in range(0, 256, 8 * machine.word_size)),
            machine.word_size)
        return header + before + data + after

    def _feature_table(self, table: dict[int, bytes], at: int) -> bytes:
        at += 16 * len(table)
        index = contents = b""
        for _, data in sorted(table.items()):
            index += self._machine.words([at + len(contents), len(data)])
            contents += data
        return index + contents

    def pipe(self) -> bytes:
        machine = self._machine
        stream = machine.words([MAGIC, _PIPE_HEADER_SIZE])
        for event in self._recording.events:
            stream += machine.record(
                HEADER_ATTR, 0, event.attribute(self._layout.attribute_size)
                + machine.words(event.ids))

        table = dict(self._features)
        tracing = padded(table.pop(features.TRACING_DATA, b""))
        has_build_ids = table.pop(features.BUILD_IDS, None)
        table[max(_FEATURES_OF_PERF_6, max(table, default=0) + 1)] = b""
        for bit, data in sorted(table.items()):
            stream += machine.record(HEADER_FEATURE, 0,
                                     machine.words([bit]) + data)
        if tracing:
            stream += machine.record(HEADER_TRACING_DATA, 0, machine.pack(
                "I4x", len(tracing))) + tracing
        if has_build_ids:
            stream += features.build_id_records(self._recording,
                                                HEADER_BUILD_ID)
        return stream + self._data(self._recording.records)

    def directory(self) -> dict[str, bytes]:
        """Unless the text chooses, samples take turns in two parts. perf
        marks no rounds in this form."""
        turns = itertools.cycle((0, 1))
        parts: dict[int | None, list[Record]] = {None: [], 0: []}
        for record in self._recording.records:
            part = record.part
            if part is None and record.kind == SAMPLE:
                part = next(turns)
            if record.kind != FINISHED_ROUND:
                parts.setdefault(part, []).append(record)
        version = {features.DIRECTORY_FORMAT: self._machine.words([1])}
        files = {"data": self._file(parts.pop(None), self._features | version)}
        return files | {f"data.{part}": self._data(records)
                        for part, records in parts.items()}
