"""Reads a unified diff, as `git apply` and `patch` take it. Of a context diff, it reads only the files' names."""

from __future__ import annotations

import os
import re

from rulecue.core.records import Record

_GIT_HEADER = "diff --git "
_NO_FILE = "/dev/null"
_QUOTED = r'"(?:[^"\\]|\\.)*"'


class FileDiff(Record):
    # As written, less the leading folders that are stripped. Empty for a file that is new, or deleted.
    old: str
    new: str
    hunks: str
    # Only git's headers can say that a file is renamed or copied. Their paths start at the repository's root.
    is_from_git: bool = False
    is_copy: bool = False
    is_context_diff: bool = False

    def reversed(self) -> FileDiff:
        return self.replace(old=self.new, new=self.old, hunks=reverse(self.hunks))


def parse(diff: str, strip: int | None) -> list[FileDiff]:
    """`strip` is how many leading folders each path loses. None is all of them."""
    sections: list[list[str]] = []
    in_git_headers = False
    lines = diff.replace("\r\n", "\n").split("\n")
    for at, line in enumerate(lines):
        if line.startswith(_GIT_HEADER) or (not in_git_headers and _starts_file(lines[at : at + 3])):
            sections.append([])
            in_git_headers = line.startswith(_GIT_HEADER)
        elif line.startswith("@@"):
            in_git_headers = False
        if sections:
            sections[-1].append(line)
    return [_file_diff(section, strip) for section in sections] or _context_diffs("\n".join(lines), strip)


def _context_diffs(diff: str, strip: int | None) -> list[FileDiff]:
    headers = re.findall(r"(?m)^\*\*\* ([^\t\n]+)(?:\t.*)?\n--- ([^\t\n]+)(?:\t.*)?\n\*{15}", diff)
    return [FileDiff(_stripped(old, strip), _stripped(new, strip), "", is_context_diff=True) for old, new in headers]


def reverse(hunks: str) -> str:
    hunks = re.sub(r"(?m)^@@ -(\S+) \+(\S+)", r"@@ -\2 +\1", hunks)
    return re.sub(r"(?m)^[-+]", lambda sign: "+" if sign[0] == "-" else "-", hunks)


def _starts_file(lines: list[str]) -> bool:
    starts = ("--- ", "+++ ", "@@")
    return len(lines) == len(starts) and all(map(str.startswith, lines, starts))


def _file_diff(lines: list[str], strip: int | None) -> FileDiff:
    headers, at_signs, hunks = "\n".join(lines).partition("\n@@")
    old, new = _git_names(lines[0])
    old = _stripped(_header(headers, "--- ") or old, strip)
    new = _stripped(_header(headers, r"\+\+\+ ") or new, strip)
    return FileDiff(
        old="" if _header(headers, "new file ") else _header(headers, "(?:rename|copy) from ") or old,
        new="" if _header(headers, "deleted file ") else _header(headers, "(?:rename|copy) to ") or new,
        # A patch that was made to be mailed ends with a signature.
        hunks=re.sub(r"\n-- \n\d.*\s*\Z", "\n", at_signs.lstrip() + hunks),
        is_from_git=lines[0].startswith(_GIT_HEADER),
        is_copy=bool(_header(headers, "copy from ")),
    )


def _git_names(line: str) -> tuple[str, str]:
    """The names in a `diff --git` line. They matter only where no other header has them, and are then the same."""
    names = line.removeprefix(_GIT_HEADER)
    middle = len(names) // 2
    return _unquoted(names[:middle]), _unquoted(names[middle + 1 :])


def _header(headers: str, start: str) -> str:
    # A time may follow the name, after a tab.
    found = re.search(rf"(?m)^{start}([^\t\n]*)", headers)
    return _unquoted(found[1].strip()) if found else ""


def _unquoted(name: str) -> str:
    """Git quotes an unusual name as C would, byte by byte."""
    if not re.fullmatch(_QUOTED, name):
        return name
    escaped = name[1:-1].encode(errors="replace")
    return os.fsdecode(re.sub(rb"\\([0-3][0-7]{2}|.)", _escaped_byte, escaped))


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8)]) if len(code) > 1 else {b"t": b"\t", b"n": b"\n"}.get(code, code)


def _stripped(name: str, strip: int | None) -> str:
    if name == _NO_FILE:
        return ""
    parts = name.split("/")
    if strip is None or len(parts) == 1:
        return parts[-1]
    return "/".join(parts[strip:])
