"""The files that `init` writes whole. One that the user has changed since is theirs, and stays as it is."""

from __future__ import annotations

import enum
import hashlib
import re
from importlib import resources

from rulecue.core.errors import UserError
from rulecue.install.changes import Plan, newline_of

MARK = "Written by `rulecue init`; `rulecue uninstall` removes it."
LAUNCHER_PATH = ".trellis/scripts/get_context.py"
_STAMP = "While its text has this fingerprint, `rulecue init` keeps it up to date: "
_STAMP_LINE = re.compile(rf"(?://|#) {re.escape(_STAMP)}(\w+)")
# The first release's two plugins and its launcher, which carry no stamp.
_UNSTAMPED = {"59fb22c2db8e81ad", "75f27ee1e6a8cf02", "e4c16744ca7d5a03"}


class State(enum.Enum):
    ABSENT = enum.auto()
    CURRENT = enum.auto()
    OUTDATED = enum.auto()
    # Written by `init`, and changed by the user.
    CHANGED = enum.auto()
    FOREIGN = enum.auto()


def _fingerprint(content: str) -> str:
    """Blind to what git and formatters change: line ends, layout, quotes, brackets and closing punctuation."""
    essence = re.sub(r"""[\s\ufeff"'(),;]""", "", _STAMP_LINE.sub("", content))
    return hashlib.sha256(essence.encode()).hexdigest()[:16]


def plugin(name: str) -> str:
    """One file, because each host loads every script in its folder as a plugin."""
    about = "// It forwards events to the `rulecue` on PATH, and does nothing without one.\n"
    return _stamped(about + "\n".join(map(_source, ("bridge.js", "calls.js", name))))


def script(name: str) -> str:
    return _stamped(_source(name))


def _source(name: str) -> str:
    return (resources.files("rulecue.hosts") / "plugins" / name).read_text(encoding="utf-8")


def launcher() -> str:
    source = (resources.files("rulecue.install") / "get_context.py.txt").read_text(encoding="utf-8")
    shebang, _, code = source.partition("\n")
    return _stamped(code, comment="#", first_line=f"{shebang}\n")


def _stamped(code: str, *, comment: str = "//", first_line: str = "") -> str:
    head = f"{first_line}{comment} {MARK}\n"
    return f"{head}{comment} {_STAMP}{_fingerprint(head + code)}\n{code}"


def read(plan: Plan, path: str) -> str:
    return (plan.read(path) or b"").decode(errors="replace")


def is_ours(plan: Plan, path: str) -> bool:
    # A licence header or a linter's comment may have been put above the mark.
    return plan.has(path) and MARK in read(plan, path)[:4000]


def state(plan: Plan, path: str, current: str) -> State:
    if not plan.has(path):
        return State.ABSENT
    if not is_ours(plan, path):
        return State.FOREIGN
    content = read(plan, path)
    fingerprint = _fingerprint(content)
    if fingerprint == _fingerprint(current):
        return State.CURRENT
    if fingerprint in _UNSTAMPED or fingerprint in _STAMP_LINE.findall(content):
        return State.OUTDATED
    return State.CHANGED


def put(plan: Plan, path: str, content: str) -> State:
    """Returns the state that the file was in."""
    found = state(plan, path, content)
    if found is State.FOREIGN:
        raise UserError(f"{path}: rulecue did not write this file; move it away and run this again")
    if found in (State.ABSENT, State.OUTDATED):
        plan.write(path, content.replace("\n", newline_of(read(plan, path))))
    return found


def remove(plan: Plan, path: str, current: str) -> bool:
    """False if the file stays, because the user has changed it."""
    found = state(plan, path, current)
    if found in (State.CURRENT, State.OUTDATED):
        plan.write(path, None)
    return found is not State.CHANGED
