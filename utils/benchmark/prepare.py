"""Reaches the shell functions that the other scripts use for set-up."""

import subprocess
import sys
from pathlib import Path

UTILS = Path(__file__).resolve().parent.parent


def run_setup(script: str) -> None:
    subprocess.run(["bash", "-ec", f'source "$0"; {script}',
                    UTILS / "setup.sh"], check=True, stdout=sys.stderr)


def install(packages: str) -> None:
    run_setup(f"install_missing {packages}")


def build() -> None:
    run_setup('install_missing "${build_packages[@]}"; configure; compile all')
