"""Writes the text that `init` owns whole, and tells whether the user has changed it since.

Each plugin, launcher and configuration section carries a fingerprint of its own text. While the two agree, `init` may
replace it and `uninstall` may remove it, whichever release wrote it. Otherwise it is the user's, and stays.
"""

import enum
import hashlib
import re
from importlib import resources

from rulecue.core.problems import UserError
from rulecue.install.changes import Plan, newline_of

MARK = "Written by `rulecue init`; `rulecue uninstall` removes it."
LAUNCHER_PATH = ".trellis/scripts/get_context.py"
_FINGERPRINT_NOTE = "While its text has this fingerprint, `rulecue init` keeps it up to date: "
_FINGERPRINT_LINE = re.compile(rf"(?://|#) {re.escape(_FINGERPRINT_NOTE)}(\w+)")
# The fingerprints of the two plugins, the launcher and the two sections that were released without a stat hash.
_RELEASED_WITHOUT_NOTE = {
    "59fb22c2db8e81ad",
    "75f27ee1e6a8cf02",
    "e4c16744ca7d5a03",
    "8ee25fe96c28fd74",
    "f81ed6eeed8f4654",
}


class Origin(enum.Enum):
    """Who wrote a file or a section, as far as its text shows."""

    ABSENT = enum.auto()
    CURRENT = enum.auto()
    # Another release of `init` wrote it.
    OUTDATED = enum.auto()
    # `init` wrote it, and the user has changed it.
    CHANGED = enum.auto()
    FOREIGN = enum.auto()


def fingerprint(content: str) -> str:
    """Return a hash of the text that ignores what git and formatters change: layout, quotes and punctuation."""
    essence = re.sub(r"""[\s\ufeff"'(),;]""", "", _FINGERPRINT_LINE.sub("", content))
    return hashlib.sha256(essence.encode(errors="replace")).hexdigest()[:16]


def with_fingerprint(head: str, body: str, comment: str) -> str:
    """Join the two texts, with a comment line between them that holds their fingerprint."""
    return f"{head}{comment} {_FINGERPRINT_NOTE}{fingerprint(head + body)}\n{body}"


def compare(content: str, current: str) -> Origin:
    """Return whether text that `init` once wrote is the same as `current`, is outdated, or was changed by hand."""
    found = fingerprint(content)
    if found == fingerprint(current):
        return Origin.CURRENT
    if found in _RELEASED_WITHOUT_NOTE or found in _FINGERPRINT_LINE.findall(content):
        return Origin.OUTDATED
    return Origin.CHANGED


def script(code: str) -> str:
    """Return JavaScript code as `init` writes it into a project."""
    return with_fingerprint(f"// {MARK}\n", code, "//")


def launcher() -> str:
    """Return the script for Trellis's pull mode, as `init` writes it into a project."""
    source = (resources.files("rulecue.install") / "get_context.py.txt").read_text(encoding="utf-8")
    shebang, _, code = source.partition("\n")
    return with_fingerprint(f"{shebang}\n# {MARK}\n", code, "#")


def _read(plan: Plan, path: str) -> str:
    return plan.bytes_of(path).decode(errors="replace")


def is_ours(plan: Plan, path: str) -> bool:
    """Return whether `init` wrote this file, even if it was changed since."""
    # A licence header or a linter's comment may have been put above the mark.
    return MARK in _read(plan, path)[:4000]


def origin(plan: Plan, path: str, current: str) -> Origin:
    """Return who wrote the file, given the text that today's `init` would write there."""
    if not plan.has(path):
        return Origin.ABSENT
    if not is_ours(plan, path):
        return Origin.FOREIGN
    return compare(_read(plan, path), current)


def put(plan: Plan, path: str, content: str) -> Origin:
    """Write the file unless the user has changed it, and return what was there before."""
    found = origin(plan, path, content)
    if found is Origin.FOREIGN:
        raise UserError(f"{path}: rulecue did not write this file; move it away and run this again")
    if found in (Origin.ABSENT, Origin.OUTDATED):
        plan.write(path, content.replace("\n", newline_of(_read(plan, path))))
    return found


def remove(plan: Plan, path: str, current: str) -> bool:
    """Remove the file if `init` wrote it. Return False if it stays because the user has changed it."""
    found = origin(plan, path, current)
    if found in (Origin.CURRENT, Origin.OUTDATED):
        plan.write(path, None)
    return found is not Origin.CHANGED
