#!/usr/bin/env python3
"""Runs a benchmark suite in a virtual environment of its own. `benches/run.py --help` lists the options."""

import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
ENVIRONMENT = BENCHES.parent / "target" / "bench" / "venv"


def prepared_python() -> Path:
    python = ENVIRONMENT / "bin" / "python"
    wanted, installed = BENCHES / "requirements.txt", ENVIRONMENT / "requirements.txt"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return python
    if importlib.util.find_spec("ensurepip") is None:
        sys.exit("Python cannot make a virtual environment: install the Debian package python3-venv")
    print(f"Installing the peers in {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, clear=True, symlinks=True, with_pip=True)
    install = subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-r", wanted])
    if install.returncode != 0:
        sys.exit(f"pip could not install {wanted}, which needs Python 3.11 or later")
    installed.write_bytes(wanted.read_bytes())
    return python


if __name__ == "__main__":
    interpreter = str(prepared_python())
    os.execve(
        interpreter, [interpreter, "-B", "-m", "suites", *sys.argv[1:]], os.environ | {"PYTHONPATH": str(BENCHES)}
    )
