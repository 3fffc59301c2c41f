"""Applies the hunks of an `apply_patch` update or of a unified diff to a text."""

import re
from collections.abc import Callable, Iterator

from rulecue.core.records import Record

# This limits the time that finding the hunks in the text can take.
_MAX_LINES_TIMES_HUNKS = 5_000_000
_NO_LINE_END = "\\"
_END_OF_FILE = "*** End of File"
_TYPOGRAPHY = str.maketrans("‐‑‒–—―−‘’‚‛“”„‟\u00a0\u202f\u3000", "-------''''\"\"\"\"   ")
# Codex compares lines in each of these ways in turn, until one finds the hunk.
_LENIENCIES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.translate(_TYPOGRAPHY).strip(),
)


class PatchHunk(Record):
    """One block of changed lines, with the unchanged lines around it."""

    # The text after `@@`: line numbers in a diff, and in a patch a line that comes somewhere before the hunk.
    header: str
    # Each line starts with its mark: a space, `+` or `-`.
    lines: list[str]

    def lines_marked(self, marks: str) -> list[str]:
        """Return the lines that have one of these marks, without it. An empty line counts as marked with a space."""
        return [line[1:] for line in self.lines if (line[:1] or " ") in marks]


def parse(body: str) -> list[PatchHunk]:
    """Split the body of a patch or a diff into its hunks."""
    # A patch's first hunk needs no header.
    hunks = [PatchHunk("", [])]
    for line in body.split("\n*** End Patch")[0].rstrip("\n").split("\n"):
        if line.startswith("@@"):
            hunks.append(PatchHunk(line.removeprefix("@@").removeprefix(" "), []))
        elif line.startswith((" ", "+", "-", _NO_LINE_END, _END_OF_FILE)) or (not line and hunks[-1].lines):
            hunks[-1].lines.append(line)
    return [hunk for hunk in hunks if hunk.header or hunk.lines]


def apply_patch(text: str, hunks: list[PatchHunk]) -> str | None:
    """Apply hunks as Codex does, each after the one before. Return None if one of them is not found."""
    lines = _lines(text)
    if len(lines) * len(hunks) > _MAX_LINES_TIMES_HUNKS:
        return None
    result: list[str] = []
    appended: list[str] = []
    copied = search_from = 0
    for hunk in hunks:
        if hunk.header.strip():
            anchor = _seek(lines, [hunk.header], search_from)
            if anchor is None:
                return None
            search_from = anchor + 1
        old, new = hunk.lines_marked(" -"), hunk.lines_marked(" +")
        if not old:
            # Codex puts a hunk that has no old lines at the end of the file.
            appended += new
            continue
        if _END_OF_FILE in hunk.lines:
            search_from = max(search_from, len(lines) - len(old))
        start = _seek(lines, old, search_from)
        if start is None and old[-1] == "":
            # That empty line only separated this hunk from the next.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            start = _seek(lines, old, search_from)
        if start is None:
            return None
        result += lines[copied:start] + new
        copied = search_from = start + len(old)
    return "".join(line + "\n" for line in result + lines[copied:] + appended)


def apply_diff(text: str, hunks: list[PatchHunk]) -> str | None:
    """Apply hunks as `git apply` does, each as near as possible to its line number. Return None if one is not found."""
    lines = _lines(text)
    if len(lines) * len(hunks) > _MAX_LINES_TIMES_HUNKS:
        return None
    result: list[str] = []
    copied = 0
    ends_line = not text or text.endswith("\n")
    for hunk in hunks:
        old, new = hunk.lines_marked(" -"), hunk.lines_marked(" +")
        numbered = re.match(r"-(\d{1,9})", hunk.header)
        line_number = int(numbered[1]) if numbered else 0
        if old:
            start = min(_places(lines, old, copied), key=lambda place: abs(place + 1 - line_number), default=None)
        else:
            start = min(max(line_number, copied), len(lines))
        if start is None:
            return None
        result += lines[copied:start] + new
        copied = start + len(old)
        if copied == len(lines):
            ends_line = not _leaves_last_line_open(hunk)
    patched = "".join(line + "\n" for line in result + lines[copied:])
    return patched if ends_line else patched.removesuffix("\n")


def _leaves_last_line_open(hunk: PatchHunk) -> bool:
    """Return whether "\\ No newline at end of file" follows a line of the new text."""
    pairs = zip(hunk.lines, hunk.lines[1:], strict=False)
    return any(following.startswith(_NO_LINE_END) and not line.startswith("-") for line, following in pairs)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _seek(lines: list[str], wanted: list[str], start: int) -> int | None:
    for simplify in _LENIENCIES:
        for place in _places(list(map(simplify, lines[start:])), list(map(simplify, wanted)), 0):
            return start + place
    return None


def _places(lines: list[str], wanted: list[str], start: int) -> Iterator[int]:
    for place in range(start, len(lines) - len(wanted) + 1):
        if not wanted or (lines[place] == wanted[0] and lines[place : place + len(wanted)] == wanted):
            yield place
