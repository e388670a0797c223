"""The checkout's own virtual environment, .venv, which the scripts beside this one use."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: str, extras: str = "") -> int:
    """Install the checkout in .venv, making it if need be, and run its Python."""
    if sys.version_info < (3, 15):  # noqa: UP036 - this is the message for older ones
        sys.exit(f"residlab needs Python 3.15 or later, and this is {sys.version.split()[0]}.")
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing residlab in {FOLDER} ...", flush=True)
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    target = f".[{extras}]" if extras else "."
    if status := subprocess.call([PYTHON, *pip, "--editable", target], cwd=ROOT):
        return status
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", os.defpath)])
    return subprocess.call([PYTHON, *arguments], cwd=ROOT, env={**os.environ, "PATH": path})
