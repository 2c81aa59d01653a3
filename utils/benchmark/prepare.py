"""Reaches the shell functions that the other scripts use for set-up."""

import subprocess
import sys
from pathlib import Path

UTILS = Path(__file__).resolve().parent.parent


def install(packages: str) -> None:
    subprocess.run(["bash", "-ec", f'source "$0"; install_missing {packages}',
                    UTILS / "setup.sh"], check=True, stdout=sys.stderr)


def build() -> None:
    subprocess.run([UTILS / "build"], check=True, stdout=sys.stderr)
