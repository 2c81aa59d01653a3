"""Splits the text into statements: a keyword, arguments and options.

Strings hold one byte in each character (Latin-1), so that names which are not
UTF-8 pass through unchanged.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")

TOKEN = re.compile(r'#.*|(?:([\w-]+)=)?(?:"((?:\\.|[^"\\])*)"|(\S+))',
                   re.ASCII)


class TextError(Exception):
    """A mistake in the description."""


def choose(table: Mapping[str, T], name: str, what: str) -> T:
    if name not in table:
        raise TextError(
            f"unknown {what} '{name}' (known: {', '.join(table)})")
    return table[name]


def number(text: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        raise TextError(f"'{text}' is not a number") from None


def nanoseconds(text: str) -> int:
    """Reads nanoseconds, or seconds when there is a decimal point."""
    seconds, point, fraction = text.partition(".")
    return int(seconds + fraction.ljust(9, "0")[:9]) if point else number(text)


def bit_mask(names: list[str], bits: Mapping[str, int], what: str) -> int:
    """Sets the bit of each name; a number stands for that bit."""
    return sum({1 << (int(name) if name.isdigit()
                      else choose(bits, name, what)) for name in names})


def from_path(path: str) -> str:
    return os.fsencode(path).decode("latin-1")


def to_path(text: str) -> str:
    return os.fsdecode(text.encode("latin-1"))


class Statement:
    """One line. Reading a part consumes it, so that leftovers are noticed."""

    def __init__(self, line: int, arguments: list[str],
                 options: dict[str, str]) -> None:
        self.line = line
        self.keyword, *self.arguments = arguments or [""]
        self.options = options

    def argument(self, what: str) -> str:
        if not self.arguments:
            raise TextError(f"'{self.keyword}' needs {what}")
        return self.arguments.pop(0)

    def rest(self) -> list[str]:
        arguments, self.arguments = self.arguments, []
        return arguments

    def flag(self, name: str) -> bool:
        present = name in self.arguments
        if present:
            self.arguments.remove(name)
        return present

    def has(self, name: str) -> bool:
        return name in self.options

    def text(self, name: str, default: str = "") -> str:
        return self.options.pop(name, default)

    def number(self, name: str, default: int = 0) -> int:
        return number(self.text(name, str(default)))

    def items(self, name: str, default: str = "") -> list[str]:
        return [item for item in self.text(name, default).split(",") if item]

    def payload(self) -> bytes:
        """The bytes given by hex=, file= and zeros=, in that order."""
        data = bytes.fromhex(self.text("hex"))
        if self.has("file"):
            with open(to_path(self.text("file")), "rb") as file:
                data += file.read()
        return data + bytes(self.number("zeros"))

    def finish(self) -> None:
        for word in [*self.arguments, *self.options]:
            raise TextError(f"'{self.keyword}' has no use for '{word}' here")


def _expand(word: str) -> str:
    return re.sub(r"\$\{(\w+)\}",
                  lambda match: from_path(os.environ.get(match[1], match[0])),
                  word)


def parse(text: str) -> Iterator[Statement]:
    arguments: list[str] = []
    options: dict[str, str] = {}
    for line, content in enumerate(text.split("\n"), 1):
        continued = False
        for match in TOKEN.finditer(content):
            key, quoted, bare = match.groups()
            if match[0] == "\\":
                continued = True
            elif not match[0].startswith("#"):
                value = _expand(
                    bare or quoted.encode("latin-1").decode("unicode_escape"))
                if key:
                    options[key] = value
                else:
                    arguments.append(value)
        if (arguments or options) and not continued:
            yield Statement(line, arguments, options)
            arguments, options = [], {}
