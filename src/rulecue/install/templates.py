"""The files that `init` writes whole."""

from __future__ import annotations

from importlib import resources

from rulecue.core.errors import UserError
from rulecue.install.changes import Plan

MARK = "Written by `rulecue init`; `rulecue uninstall` removes it."
LAUNCHER_PATH = ".trellis/scripts/get_context.py"


def plugin(name: str) -> str:
    """One file, because each host loads every script in its folder as a plugin."""
    folder = resources.files("rulecue.hosts") / "plugins"
    parts = [(folder / each).read_text(encoding="utf-8") for each in ("bridge.js", "calls.js", name)]
    return f"// {MARK}\n// It forwards events to the `rulecue` on PATH, and does nothing without one.\n" + "\n".join(
        parts
    )


def launcher() -> str:
    return (resources.files("rulecue.install") / "get_context.py.txt").read_text(encoding="utf-8").replace("MARK", MARK)


def is_ours(plan: Plan, path: str) -> bool:
    return MARK.encode() in (plan.read(path) or b"")[:400]


def is_current(plan: Plan, path: str, content: str) -> bool:
    # git may have checked it out with Windows line ends.
    return (plan.read(path) or b"").replace(b"\r\n", b"\n") == content.encode()


def put(plan: Plan, path: str, content: str) -> None:
    if plan.read(path) is not None and not is_ours(plan, path):
        raise UserError(f"{path}: rulecue did not write this file; move it away and run this again")
    if not is_current(plan, path, content):
        plan.write(path, content)


def remove(plan: Plan, path: str) -> None:
    if is_ours(plan, path):
        plan.write(path, None)
