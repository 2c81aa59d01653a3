"""The command line, and the passes from text to bytes."""

import argparse
import os
import struct
import sys
from collections.abc import Callable, Iterable
from functools import partial

from .container import Layout, Writer
from .declarations import DECLARATIONS, find_event
from .machine import Machine
from .recording import Recording
from .samples import fields_used
from .text import Statement, TextError, choose, parse
from .timeline import Timeline


def _apply(statements: Iterable[Statement],
           action: Callable[[Statement], None]) -> None:
    for statement in statements:
        try:
            action(statement)
        except (TextError, OSError, ValueError, IndexError,
                struct.error) as error:
            raise TextError(f"line {statement.line}: {error}") from None


def _settle_fields(recording: Recording, statements: list[Statement]) -> None:
    """Gives each event the fields that its samples mention."""
    used = {event: {"identifier"} if len(recording.events) > 1 else set()
            for event in recording.events}

    def note(sample: Statement) -> None:
        event = find_event(recording, sample.options.get("event", ""))
        used[event] |= fields_used(sample)

    _apply((line for line in statements if line.keyword == "sample"), note)
    for event, fields in used.items():
        event.settle_fields(fields)


def interpret(text: str, big_endian: bool) -> Recording:
    statements = list(parse(text + "\n"))
    if not any(line.keyword == "event" for line in statements):
        statements += parse("event cycles")
    recording = Recording(Machine("x86_64", big_endian))
    for keyword, declare in DECLARATIONS.items():
        _apply((line for line in statements if line.keyword == keyword),
               partial(declare, recording))
    _settle_fields(recording, statements)
    handlers = Timeline(recording).handlers
    _apply((line for line in statements if line.keyword not in DECLARATIONS),
           lambda line: choose(handlers, line.keyword, "statement")(line))
    _apply(statements, Statement.finish)
    return recording


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Writes a perf.data recording from a text description, "
        "whose format is in docs/recording-builder.md.")
    add = parser.add_argument
    add("input", nargs="?", default="-", help="default: standard input")
    add("-o", "--output", default="-", help="default: standard output")
    add("--form", choices=("file", "pipe", "directory"), default="file")
    add("--big-endian", action="store_true")
    add("--compress", type=int, choices=(81, 83),
        help="pack the data into zstd records of this type")
    add("--chunk", type=int, default=100, metavar="BYTES",
        help="data in each zstd record (default: 100, which cuts records)")
    add("--attr-size", type=int, default=128, metavar="BYTES")
    add("--attrs-last", action="store_true",
        help="put the attributes after the data")
    add("--unfinished", action="store_true",
        help="as a killed perf leaves it: data size 0, no feature table")
    return parser.parse_args()


def _write(path: str, data: bytes) -> None:
    with open(1 if path == "-" else path, "wb") as file:
        file.write(data)


def main() -> int:
    options = _parse_arguments()
    try:
        with open(0 if options.input == "-" else options.input, "rb") as file:
            text = file.read().removeprefix(b"\xef\xbb\xbf").decode("latin-1")
        writer = Writer(
            interpret(text, options.big_endian),
            Layout(options.attr_size, options.attrs_last, options.unfinished,
                   options.compress, options.chunk))
        if options.form == "directory":
            os.makedirs(options.output, exist_ok=True)
            for name, data in writer.directory().items():
                _write(os.path.join(options.output, name), data)
        else:
            _write(options.output,
                   writer.pipe() if options.form == "pipe" else writer.file())
    except (TextError, OSError, struct.error) as error:
        print(f"build-recording: error: {options.input}: {error}",
              file=sys.stderr)
        return 1
    return 0
