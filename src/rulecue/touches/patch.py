"""Splits a patch into the files that it changes. It reads Codex's `apply_patch` format and unified diffs."""

import os
import re

from rulecue.core.records import Record
from rulecue.touches.model import APPLY_PATCH, COPY, DELETE, PUT, PlannedChange, absolute

_ADD, _DELETE, _UPDATE, _MOVE = "*** Add File: ", "*** Delete File: ", "*** Update File: ", "*** Move to: "
_GIT_HEADER = "diff --git "


class _PatchSection(Record):
    """One header of an `apply_patch` text, and the lines up to the next."""

    header: str
    name: str
    lines: list[str]

    @property
    def new_name(self) -> str:
        """Return the name that the file is moved to, or "" if it is not moved."""
        if self.header.startswith(_UPDATE) and self.lines and self.lines[0].rstrip().startswith(_MOVE):
            return self.lines[0].rstrip().removeprefix(_MOVE)
        return ""


def _sections(patch: str) -> list[_PatchSection]:
    sections: list[_PatchSection] = []
    in_update = False
    # `splitlines` would also split at characters such as U+2028, which Codex leaves inside a line.
    for line in patch[max(patch.find("*** Begin Patch"), 0) :].split("\n"):
        # Inside an update, an indented header is a line of the file.
        header = line.rstrip() if in_update else line.strip()
        if header.startswith((_ADD, _DELETE, _UPDATE)):
            sections.append(_PatchSection(header, header.partition(": ")[2], []))
            in_update = header.startswith(_UPDATE)
        elif sections:
            sections[-1].lines.append(line.removesuffix("\r"))
    return sections


def files(patch: str) -> list[str]:
    """Return every path in the headers of an `apply_patch` text, as it is written there."""
    return [name for section in _sections(patch) for name in (section.name, section.new_name) if name]


def changes(patch: str, cwd: str) -> list[PlannedChange]:
    """Return the changes that an `apply_patch` text makes."""
    found = []
    for section in _sections(patch):
        file = absolute(section.name, cwd)
        if not file:
            continue
        if section.header.startswith(_ADD):
            text = "".join(line[1:] + "\n" for line in section.lines if line.startswith("+"))
            found.append(PlannedChange(PUT, file, text))
        elif section.header.startswith(_DELETE):
            found.append(PlannedChange(DELETE, file))
        else:
            found.append(PlannedChange(APPLY_PATCH, file, "\n".join(section.lines)))
            new_file = absolute(section.new_name, cwd)
            if new_file and new_file != file:
                found += [PlannedChange(COPY, new_file, source=file), PlannedChange(DELETE, file)]
    return found


class FileDiff(Record):
    """The part of a unified diff that is about one file."""

    # `old` is empty for a new file, and `new` is empty for a deleted one.
    old: str
    new: str
    hunks: str
    # Only git's headers can rename or copy a file. Their paths start at the repository's root.
    is_from_git: bool
    is_copy: bool


def split_diff(diff: str, strip: int | None) -> list[FileDiff]:
    """Split a unified diff by file. Each path loses its first `strip` folders, or all of them if `strip` is None."""
    sections: list[list[str]] = []
    in_git_headers = False
    lines = diff.replace("\r\n", "\n").split("\n")
    for at, line in enumerate(lines):
        starts_file = line.startswith("--- ") and re.match(r"\+\+\+ .*\n@@", "\n".join(lines[at + 1 : at + 3]))
        if line.startswith(_GIT_HEADER) or (starts_file and not in_git_headers):
            sections.append([])
            in_git_headers = line.startswith(_GIT_HEADER)
        elif line.startswith("@@"):
            in_git_headers = False
        if sections:
            sections[-1].append(line)
    return [_file_diff(section, strip) for section in sections]


def _file_diff(lines: list[str], strip: int | None) -> FileDiff:
    headers, at_signs, hunks = "\n".join(lines).partition("\n@@")
    # The `diff --git` line is only needed where no other header names the file, and then both its names are the same.
    names = lines[0].removeprefix(_GIT_HEADER)
    name = _unquoted(names[: len(names) // 2])
    old = _header(headers, "(?:rename|copy) from ") or _stripped(_header(headers, "--- ") or name, strip)
    new = _header(headers, "(?:rename|copy) to ") or _stripped(_header(headers, r"\+\+\+ ") or name, strip)
    return FileDiff(
        old="" if _header(headers, "new file ") else old,
        new="" if _header(headers, "deleted file ") else new,
        # `git format-patch` puts a signature after the last hunk.
        hunks=re.sub(r"\n-- \n\d.*\s*\Z", "\n", at_signs.lstrip() + hunks),
        is_from_git=lines[0].startswith(_GIT_HEADER),
        is_copy=bool(_header(headers, "copy from ")),
    )


def _header(headers: str, start: str) -> str:
    """Return the rest of the line that begins with the pattern `start`, without any time after a tab."""
    found = re.search(rf"(?m)^{start}([^\t\n]*)", headers)
    return _unquoted(found[1].strip()) if found else ""


def _unquoted(name: str) -> str:
    """Undo the C-style quoting that git gives to a name with unusual characters."""
    if not re.fullmatch(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[tn"\\])*"', name):
        return name
    return os.fsdecode(name[1:-1].encode(errors="replace").decode("unicode_escape").encode("latin-1"))


def _stripped(name: str, strip: int | None) -> str:
    if name == "/dev/null":
        return ""
    parts = name.split("/")
    if strip is None or len(parts) == 1:
        return parts[-1]
    return "/".join(parts[strip:])
