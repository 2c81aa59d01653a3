"""Evaluates addresses such as main+0x10 against the files mapped so far."""

import os
import re

from .text import TextError, number


class Symbols:
    def __init__(self) -> None:
        self._files: list[tuple[int, str, int, dict[str, int]]] = []

    def __len__(self) -> int:
        return len(self._files)

    def add(self, pid: int, path: str, bias: int,
            symbols: dict[str, int]) -> None:
        self._files.append((pid, os.path.basename(path), bias, symbols))

    def evaluate(self, text: str, pid: int) -> int:
        qualifier, _, expression = text.rpartition(":")
        return sum((-1 if sign == "-" else 1) * self._term(
            term, qualifier, pid)
            for sign, term in re.findall(r"([+-]?)([^+-]+)", expression))

    def _term(self, term: str, qualifier: str, pid: int) -> int:
        if term[0].isdigit():
            return number(term)
        # The process's own files come first, and of those the latest.
        for _, name, bias, symbols in reversed(
                sorted(self._files, key=lambda file: file[0] == pid)):
            if term in symbols and qualifier in ("", name):
                return bias + symbols[term]
        raise TextError(f"no mapped file defines '{term}'")
