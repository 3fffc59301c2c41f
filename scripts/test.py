"""Runs the tests. Arguments go to pytest; `--real-hosts` also installs and drives the real hosts."""

from __future__ import annotations

import subprocess
import sys

from environment import CHECKOUT, prepare

if __name__ == "__main__":
    programs = prepare(for_tests=True)
    if "--real-hosts" in sys.argv:
        install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=CHECKOUT / "tests/real_hosts", check=True)
    # A new __pycache__ folder makes rulecue drop its caches, which must not happen in the middle of a test.
    subprocess.run([str(programs / "python"), "-m", "compileall", "-q", "src"], cwd=CHECKOUT, check=True)
    pytest = [str(programs / "python"), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4"]
    sys.exit(subprocess.call([*pytest, *sys.argv[1:]], cwd=CHECKOUT))
