"""The files that a patch changes."""

from __future__ import annotations

_ADD, _DELETE, _UPDATE, _MOVE = "*** Add File: ", "*** Delete File: ", "*** Update File: ", "*** Move to: "


def files(patch: str) -> list[str]:
    """Every path in the headers of an `apply_patch` text, by Codex's grammar."""
    paths = []
    in_update = may_move = False
    # Not splitlines: a patch's lines end at a line feed alone.
    for line in patch[max(patch.find("*** Begin Patch"), 0) :].split("\n"):
        # Inside an update, an indented header is a line of the file.
        line = line.rstrip() if in_update else line.strip()
        if line.startswith((_ADD, _DELETE, _UPDATE)):
            paths.append(line.partition(": ")[2])
            in_update = may_move = line.startswith(_UPDATE)
            continue
        if may_move and line.startswith(_MOVE):
            paths.append(line[len(_MOVE) :])
        may_move = False
    return paths


def diff_files(diff: str, strip: int) -> list[str]:
    """Every path of a unified diff, less its first `strip` folders."""
    paths = []
    lines = diff.split("\n")
    for at, line in enumerate(lines[:-2]):
        if line.startswith("--- ") and lines[at + 1].startswith("+++ ") and lines[at + 2].startswith("@@"):
            names = (header[4:].partition("\t")[0].strip() for header in lines[at : at + 2])
            paths += ["/".join(name.split("/")[strip:]) for name in names if name != "/dev/null"]
    return paths
