#!/usr/bin/env python3
"""Usage: stacks.py RECORDING [PATTERN]

Prints each stack of a recording or saved profile with its weight, outermost
frame first. With a pattern, only those that pass through a matching function.
"""

import collections
import ctypes
import os
import sys
from ctypes import (POINTER, byref, c_char_p, c_int, c_int32, c_size_t,
                    c_uint32, c_uint64, c_void_p)


class Frame(ctypes.Structure):
    _fields_ = [("function", c_char_p), ("file", c_char_p), ("line", c_uint32),
                ("column", c_uint32), ("object", c_char_p),
                ("address", c_uint64), ("symbol_address", c_uint64),
                ("symbol_size", c_uint64), ("is_inlined", c_int),
                ("reason", c_int)]


class Stack(ctypes.Structure):
    _fields_ = [("frame_count", c_size_t), ("samples", c_uint64),
                ("weight", c_uint64), ("comm", c_char_p), ("pid", c_int32),
                ("tid", c_int32)]


class Filter(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("event", c_char_p), ("comm", c_char_p),
                ("pid", c_int32), ("tid", c_int32), ("object", c_char_p),
                ("focus", c_char_p), ("ignore", c_char_p),
                ("hide_frames", c_char_p)]


def load() -> ctypes.CDLL:
    library = ctypes.CDLL("libllperf.so.1")
    for name, result, arguments in [
        ("error_message", c_char_p, (c_void_p,)),
        ("reason_text", c_char_p, (c_int,)),
        ("profile_open", c_void_p, (c_void_p, c_size_t, c_void_p, c_void_p)),
        ("profile_stacks", c_void_p, (c_void_p, c_void_p, c_void_p)),
        ("profile_close", None, (c_void_p,)),
        ("stacks_count", c_size_t, (c_void_p,)),
        ("stacks_at", POINTER(Stack), (c_void_p, c_size_t)),
        ("stack_frame", POINTER(Frame), (c_void_p, c_size_t)),
        ("stacks_free", None, (c_void_p,)),
    ]:
        function = getattr(library, "llperf_" + name)
        function.restype, function.argtypes = result, arguments
    return library


lib = load()


def text(name: bytes) -> str:
    return name.decode(errors="backslashreplace")


def check(error: int | None) -> None:
    if error:
        sys.exit(f"stacks.py: {text(lib.llperf_error_message(error))}")


def name_of(frame: Frame) -> str:
    if frame.function:
        return text(frame.function)
    return f"[{text(lib.llperf_reason_text(frame.reason))}]"


def main(path: str, pattern: str = "") -> None:
    profile, stacks = c_void_p(), c_void_p()
    paths = (c_char_p * 1)(os.fsencode(path))
    check(lib.llperf_profile_open(paths, 1, None, byref(profile)))
    wanted = Filter(size=ctypes.sizeof(Filter), focus=os.fsencode(pattern))
    check(lib.llperf_profile_stacks(profile, byref(wanted), byref(stacks)))
    lib.llperf_profile_close(profile)

    weights: collections.Counter[str] = collections.Counter()
    for index in range(lib.llperf_stacks_count(stacks)):
        stack = lib.llperf_stacks_at(stacks, index)
        names = [name_of(lib.llperf_stack_frame(stack, level).contents)
                 for level in range(stack.contents.frame_count)]
        weights[";".join(reversed(names))] += stack.contents.weight
    lib.llperf_stacks_free(stacks)
    for frames, weight in sorted(weights.items()):
        print(frames, weight)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
