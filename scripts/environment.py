"""Sets up `.venv` in the checkout for the other scripts. It needs nothing but Python."""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


def prepare(*, for_tests: bool) -> Path:
    """Returns the folder with the environment's programs."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rulecue needs Python 3.11 or later")
    folder = CHECKOUT / os.environ.get("RULECUE_VENV", ".venv")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    lists = [CHECKOUT / "pyproject.toml"]
    requirements = ["--editable", str(CHECKOUT)]
    if for_tests:
        lists.append(CHECKOUT / "requirements-dev.txt")
        requirements += ["--requirement", str(lists[-1])]
    if all((folder / path.name).is_file() and (folder / path.name).read_bytes() == path.read_bytes() for path in lists):
        return programs
    print(f"Installing into {folder} ...", flush=True)
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    install = [str(programs / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*install, *requirements]):
        sys.exit("pip could not install the requirements")
    for path in lists:
        (folder / path.name).write_bytes(path.read_bytes())
    return programs
