"""Recordings, debug files and address lists, made on first use and kept."""

import glob
import hashlib
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from .prepare import UTILS, install

PROGRAMS = UTILS / "programs"


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                          text=True).stdout


def _build_id(binary: Path) -> str:
    """Go's linker writes an id of its own in place of GNU's."""
    notes = _output("readelf", "-n", binary)
    found = re.search(r"Build ID: (\w+)", notes)
    return found[1] if found else hashlib.sha1(notes.encode()).hexdigest()


def debug_file(binary: Path) -> Path:
    name = _build_id(binary)
    return Path("/usr/lib/debug/.build-id", name[:2], name[2:] + ".debug")


def cpython() -> Path:
    install("python3.11 python3.11-dbg")
    return Path("/usr/bin/python3.11")


def cpython_unstripped() -> Path:
    return cpython().with_name("python3.11d")


def libjvm() -> Path:
    install("openjdk-17-jdk-headless openjdk-17-dbg")
    return Path(
        glob.glob("/usr/lib/jvm/java-17-openjdk-*/lib/server/libjvm.so")[0])


def go_compiler() -> Path:
    install("golang-go")
    return Path(_output("go", "env", "GOTOOLDIR").strip(), "compile")


class Workloads:
    def __init__(self, folder: Path, scale: float) -> None:
        self._folder = folder
        self._scale = scale

    def scaled(self, count: int) -> int:
        return max(round(count * self._scale), 1)

    def kept(self, name: str, binary: Path,
             make: Callable[[Path], object]) -> Path:
        """The name holds the binary's id, so an upgrade makes a new file."""
        path = self._folder / f"{_build_id(binary)[:8]}-{name}"
        if not path.exists():
            print(f"Making {path}", file=sys.stderr)
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                unfinished = Path(scratch, "unfinished")
                make(unfinished)
                unfinished.rename(path)
        return path

    def _recording(self, name: str, binary: Path, options: str,
                   *command: str | Path, event: str = "cpu-clock") -> Path:
        return self.kept(f"{name}.data", binary, lambda path: _output(
            "perf", "record", "-q", "-N", "-e", event, *options.split(),
            "-o", path, "--", *command))

    def _cpython_recording(self, name: str, samples: int, frequency: int,
                           options: str) -> Path:
        samples = self.scaled(samples)
        python = cpython()
        return self._recording(
            f"{name}-{samples}", python, f"-F {frequency} {options}", python,
            PROGRAMS / "interpret.py", str(samples / frequency))

    def cpython_chains(self, samples: int = 1000000) -> Path:
        """CPython has no frame pointers, so these call chains are junk."""
        return self._cpython_recording("chains", samples, 20000, "-g")

    def cpython_dwarf(self, samples: int = 20000) -> Path:
        return self._cpython_recording("dwarf", samples, 2000,
                                       "-m 64M --call-graph dwarf")

    def cpython_samples(self, samples: int = 500000) -> Path:
        samples = self.scaled(samples)
        python = cpython_unstripped()
        return self._recording(
            f"samples-{samples}", python, "-F 20000", python,
            PROGRAMS / "interpret.py", str(samples / 20000),
            event="cpu-clock:u")

    def cpython_branches(self) -> Path:
        """Its first instructions, traced, as if it had started many times."""
        steps = self.scaled(3000000)
        python = cpython_unstripped()
        return self.kept(
            f"branches-{steps}.data", python, lambda path: subprocess.run(
                [UTILS / "build-recording", "-o", path], text=True, check=True,
                input=_output(UTILS / "trace-branches", f"--steps={steps}",
                              "--count=10", python, "-c", "pass")))

    def cpython_writes(self, samples: int = 1000000) -> Path:
        samples = self.scaled(samples)
        python = cpython()
        return self._recording(
            f"writes-{samples}", python, "-m 64M", python,
            PROGRAMS / "write.py", str(samples),
            event="syscalls:sys_enter_write")

    def jvm_compiling(self) -> Path:
        library = libjvm()
        programs = library.parents[2] / "bin"
        _output(programs / "javac", "-d", self._folder,
                PROGRAMS / "Compile.java")
        frequency = max(round(4000 * self._scale), 10)
        return self._recording(
            f"jvm-{frequency}", library, f"-F {frequency} -g",
            programs / "java", "-Xcomp", "-XX:-TieredCompilation",
            "-cp", self._folder, "Compile")

    def go_building(self) -> Path:
        """Hundreds of processes, with many threads and true call chains."""
        compiler = go_compiler()
        frequency = max(round(20000 * self._scale), 10)
        with tempfile.TemporaryDirectory() as cache:
            return self._recording(
                f"go-{frequency}", compiler, f"-F {frequency} -g",
                "env", f"GOCACHE={cache}", "go", "build", "-a", "std")

    def switches(self, count: int = 400000) -> Path:
        """Two processes hand a byte to and fro."""
        count = self.scaled(count)
        return self._recording(
            f"switches-{count}", Path(shutil.which("perf") or "perf"),
            "-m 64M -g --switch-events -e sched:sched_switch "
            "-e sched:sched_waking", "perf", "bench", "sched", "pipe",
            "-l", str(count // 2 + 1))

    def inflated(self, binary: Path) -> Path:
        """It has no id, so that no tool goes back to the compressed file."""
        return self.kept("inflated", binary, lambda path: _output(
            "objcopy", "--decompress-debug-sections", "-R",
            ".note.gnu.build-id", debug_file(binary), path))

    def addresses(self, binary: Path, count: int) -> Path:
        """Addresses spread evenly over the functions' bytes, in no order."""
        count = self.scaled(count)

        def make(path: Path) -> None:
            functions = [
                (int(start, 16), int(size, 16)) for start, size in re.findall(
                    r"^(\w+) (\w+) [tTwW] ",
                    _output("nm", "-S", debug_file(binary)), re.MULTILINE)]
            chance = random.Random(1)
            chosen = chance.choices(functions, [size for _, size in functions],
                                    k=count)
            path.write_text("".join(f"{start + chance.randrange(size):#x}\n"
                                    for start, size in chosen))

        return self.kept(f"{count}.addresses", binary, make)
