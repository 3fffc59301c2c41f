"""The rules injector of oh-my-claude-sisyphus, the quickest other tool that we know from a cold start."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from benchmarks.timing.programs import Program

PACKAGE = "oh-my-claude-sisyphus@5.5.0"


def fetch(folder: Path) -> Program:
    """Unpacks the package. Nothing is installed, and only its hook script ever runs, without its usual launcher."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not node or not npm:
        raise SystemExit("The peer's rows need node and npm. Install them, or pass --skip 'peer-*'.")
    folder.mkdir()
    subprocess.run([npm, "pack", "--silent", "--ignore-scripts", PACKAGE], cwd=folder, check=True, capture_output=True)
    subprocess.run(["tar", "xzf", next(folder.glob("*.tgz"))], cwd=folder, check=True)
    script = folder / "package/scripts/post-tool-rules-injector.mjs"
    return Program(PACKAGE, lambda host: [node, str(script)], is_peer=True)
