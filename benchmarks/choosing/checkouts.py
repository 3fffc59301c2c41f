"""Prepares the projects in which cases are played, and keeps them in a work folder for later runs."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import rulecue
from benchmarks.choosing.cases import SPECS, git

_CONFIG = ".trellis/config.yaml"
# These hold a third of a Trellis project's files, and neither rules nor source.
_LEFT_OUT = (".trellis/tasks", ".trellis/workspace", ".trellis/scripts")


def isolate(work: Path) -> None:
    """Give this process an empty environment, and a home in the work folder.

    The home is named after the code that reads rules, so its indexes are reused until that code changes.
    """
    package = Path(rulecue.__file__).parent
    code = sorted(file for folder in ("rules", "core", "system") for file in (package / folder).rglob("*.py"))
    home = work / "homes" / hashlib.sha256(b"".join(file.read_bytes() for file in code)).hexdigest()[:12]
    home.mkdir(parents=True, exist_ok=True)
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(home))


def config_from_init() -> str:
    """Return the configuration that `rulecue init` writes in a Trellis project."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / SPECS).mkdir(parents=True)
        git(root, "init", "-q")
        command = [sys.executable, "-m", "rulecue", "init", "--host", "claude"]
        subprocess.run(command, cwd=root, check=True, capture_output=True)
        return (root / _CONFIG).read_text("utf-8")


def prepare(root: Path, clone: Path, commit: str, scoped_by: str | None) -> None:
    """Check a commit out, unless an earlier run did. `scoped_by` is a program whose `scope --write` is then run."""
    done = root / ".git" / "prepared"
    if done.exists():
        return
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    git(root, "clone", "-q", "--shared", "--no-checkout", "--template=", str(clone), ".")
    git(root, "update-ref", "--no-deref", "HEAD", commit)
    git(root, "read-tree", "HEAD")
    git(root, "rm", "-rqf", "--cached", "--ignore-unmatch", *_LEFT_OUT)
    # This fails for a clone that lacks a few large files, after writing all the others.
    git(root, "checkout-index", "-afu", check=False)
    if scoped_by:
        subprocess.run([scoped_by, "scope", "--write"], cwd=root, check=True, capture_output=True)
    done.touch()


def configure(root: Path, config: str) -> None:
    """Write the configuration if it differs, since a needless write would have the rules indexed again."""
    file = root / _CONFIG
    if not file.exists() or file.read_text("utf-8") != config:
        file.write_text(config, "utf-8")
