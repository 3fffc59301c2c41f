"""The committed text of files."""

from __future__ import annotations

import os

from rulecue.checks.source import MAX_BYTES
from rulecue.system import checkouts, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# In the hook, a slow git costs a finding and not the event.
HOOK_SECONDS = 1.0


def contents(checkout: str, commit: str, paths: Iterable[str], seconds: float = 60) -> dict[str, bytes]:
    """Those of the files that the commit has, each cut just past the most that a check reads."""
    asked = [path for path in paths if "\n" not in path] if commit else []
    if not asked:
        return {}
    stdin = b"".join(os.fsencode(f"{commit}:{path}\n") for path in asked)
    output = git.run(checkout, "cat-file", "--batch=%(objecttype) %(objectsize)", stdin=stdin, timeout=seconds)
    found, at = {}, 0
    for path in asked:
        end = output.index(b"\n", at)
        kind, _, size = output[at:end].rpartition(b" ")
        at = end + 1
        if size.isdigit():
            if kind == b"blob":
                found[path] = output[at : at + min(int(size), MAX_BYTES + 1)]
            at += int(size) + 1
    return found


def in_head(files: Iterable[str], commits: dict[str, str] | None = None) -> dict[str, bytes]:
    """Those of the files that are committed. `commits` stand in for the HEAD of some checkouts."""
    return {file: data for file, data in ask_for(files, commits).items() if data is not None}


def ask_for(files: Iterable[str], commits: dict[str, str] | None) -> dict[str, bytes | None]:
    """None for a file that is not committed. One that git did not answer for is absent."""
    asked: dict[str, dict[str, str]] = {}
    for file in files:
        real = os.path.realpath(file)
        checkout = checkouts.find_root(os.path.dirname(real))
        folders = checkouts.git_folders(checkout)
        # Nobody has asked what was uncommitted in a clone that lies inside the project and is no submodule.
        is_stray = folders and commits and checkout not in commits and folders.own == os.path.join(checkout, ".git")
        if folders and not is_stray:
            asked.setdefault(checkout, {})[os.path.relpath(real, checkout).replace(os.sep, "/")] = file
    found: dict[str, bytes | None] = {}
    for checkout, files_by_path in asked.items():
        try:
            committed = contents(checkout, (commits or {}).get(checkout, "HEAD"), files_by_path, HOOK_SECONDS)
        except git.GitError:
            continue
        found.update({file: committed.get(path) for path, file in files_by_path.items()})
    return found
