"""Says which paths git ignores, from its ignore files. Asking git about each would cost an event more than its work."""

from __future__ import annotations

import os

from rulecue.core import text
from rulecue.core.records import Record
from rulecue.rules.globs import fold, glob_matches, name_matches
from rulecue.system import checkouts, git_facts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.model import Pattern, Segment

_MAX_BYTES = 1 << 20
_WILDCARDS = str.maketrans("*?/\\", "\0\0\0\0")
# What `[:digit:]` and its like stand for inside brackets.
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": " \t",
    "cntrl": "\x01-\x1f\x7f",
    "digit": "0-9",
    "graph": '"-~!',
    "lower": "a-z",
    "print": " -~",
    "punct": ":-@[-`{-~!-/",
    "space": " \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Ignored(Record):
    """Why a path is ignored."""

    # The file or folder that the line is about, from the checkout: `dist` for `dist/` and for `dist/*` too.
    top: str
    # The literal parts of what the line calls it: `.log` for `*.log`.
    literals: Sequence[str]
    source: str
    line: int
    pattern: str

    @property
    def name(self) -> str:
        return self.top.rpartition("/")[2]

    def spelled_out(self, patterns: Sequence[Pattern]) -> list[Pattern]:
        """The patterns, less the globs that reach the ignored name only through a wildcard."""
        kept = []
        for pattern in patterns:
            globs = [(rank, segments) for rank, segments in pattern.globs if any(map(self._is_spelled_by, segments))]
            kept.append(pattern if pattern.excludes else pattern.replace(globs=globs))
        return kept

    def _is_spelled_by(self, segment: Segment) -> bool:
        name = fold(self.name)
        if segment is None or not name_matches(segment, name):
            return False
        if isinstance(segment, str):
            return True
        if isinstance(segment, list):
            return ".*" not in segment[0] or self._has_literals(segment[0].replace("\\", ""))
        # `.env*` spells out `.env.local`, and `test*.py` does not spell out `test_local.py`.
        stem, *rest = segment
        is_stem = rest == [""] and any(map(str.isalnum, stem)) and not name[len(stem) - 1 : len(stem) + 1].isalnum()
        return is_stem or stem == name or self._has_literals("\0".join(segment))

    def _has_literals(self, written: str) -> bool:
        return bool(self.literals) and all(literal in written for literal in self.literals)


class _Line(Record):
    number: int
    written: str
    # For the path from the ignore file's folder.
    segments: list[Segment]
    # What the line says of each name.
    parts: list[str]


class _IgnoreFile:
    def __init__(self, file: str, folder: str) -> None:
        self.file, self.folder = file, folder
        try:
            content = text.read_bytes(file, _MAX_BYTES).decode("utf-8", "replace").removeprefix("\ufeff")
        except text.Unreadable:
            content = ""
        lines = enumerate(fold(content).replace("\r\n", "\n").split("\n"), 1)
        # The last line that matches decides. A line is compiled only for a path that holds its longest literal.
        self._lines = [
            (max(_literals(line.removeprefix("!").rstrip(" ")), key=len, default=""), number, line)
            for number, line in lines
            if line.strip(" !/") and not line.startswith("#")
        ][::-1]
        self._compiled: dict[int, _Line] = {}

    def __bool__(self) -> bool:
        return bool(self._lines)

    def may_match(self, path: str) -> list[tuple[int, str]]:
        folded = fold(path)
        return [(number, line) for literal, number, line in self._lines if literal in folded]

    def last_match(self, path: str, *, is_folder: bool) -> _Line | None:
        below = fold(path[len(self.folder) :])
        for number, written in self.may_match(below):
            if number not in self._compiled:
                self._compiled[number] = _compile(number, written)
            line = self._compiled[number]
            if (is_folder or not line.written.endswith("/")) and glob_matches(line.segments, below.split("/")):
                return line
        return None


def _literals(pattern: str) -> list[str]:
    before, bracket, rest = pattern.partition("[")
    outside = f"{before}\0{rest.rpartition(']')[2]}" if bracket else before
    return [part for part in outside.translate(_WILDCARDS).split("\0") if part]


def _compile(number: int, line: str) -> _Line:
    written = line.rstrip(" ")
    if written.endswith("\\") and written != line:
        written += " "
    pattern = written.removeprefix("!").removesuffix("/")
    parts = pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern]
    segments = [None if len(part) > 1 and not part.strip("*") else _segment(part) for part in parts]
    if segments[-1] is None:
        segments.append(("", ""))
    return _Line(number, written, segments, parts)


def _segment(part: str) -> str | tuple[str, ...] | list[str]:
    if not any(special in part for special in "?[\\"):
        return tuple(part.split("*")) if "*" in part else part

    import fnmatch
    import re

    def for_fnmatch(token: re.Match[str]) -> str:
        if token[0] == "[^":
            return "[!"
        if token[2]:
            return fold(_CLASSES.get(token[2], token[0]))
        return f"[{token[1]}]" if token[1] in "*?[" else token[1]

    return [fnmatch.translate(re.sub(r"\\(.)|\[\^|\[:([a-z]+):\]", for_fnmatch, part))]


class _Folder(Record):
    # Those that apply inside it, the one that wins first.
    files: Sequence[_IgnoreFile] = ()
    ignored: Ignored | None = None
    # The path to a checkout inside this one that holds the folder, and so decides for it.
    inner: str = ""


class Ignores:
    """Paths are from the checkout, with forward slashes."""

    def __init__(self, checkout: str, *, store: bool = True) -> None:
        self.checkout = checkout
        self._inside = os.path.join(checkout, "")
        self._store = store
        self._git = checkouts.git_folders(checkout)
        self._tracked = git_facts.Tracked(checkout, self._git) if self._git else None
        self._general = []
        if self._git:
            own = git_facts.excludes_file(checkout, self._git, store=store)
            self._general = [os.path.join(self._git.shared, "info", "exclude"), own]
        general = filter(None, [_IgnoreFile(file, "") for file in self._general])
        self._folders = {"": _Folder([*self._file_in(""), *general])}
        self._inner: dict[str, Ignores] = {}

    def why(self, path: str, *, is_folder: bool = False) -> Ignored | None:
        """Why git ignores the path, if it does."""
        if inner := self._folder(_parent(path)).inner:
            found = self._inner[inner].why(path[len(inner) :], is_folder=is_folder)
            return found and found.replace(top=inner + found.top)
        found = self.by_patterns(path, is_folder=is_folder) if self._git else None
        return None if not found or self.is_tracked(path, found) else found

    def may_ignore(self, path: str, ignoring: str) -> bool:
        """A quick look. `ignoring` is the nearest folder above the path with a `.gitignore` or a `.git`."""
        folder = self._folder(ignoring)
        return bool(folder.ignored or folder.inner or any(file.may_match(path) for file in folder.files))

    def why_on_disk(self, path: str, *, folder_if_missing: bool) -> Ignored | None:
        """For a path that may be a file or a folder."""
        full = self._inside + path
        return self.why(path, is_folder=os.path.isdir(full) if os.path.lexists(full) else folder_if_missing)

    def hides(self, path: str) -> bool:
        """Like `why`, but a download without its repository keeps the same files private."""
        return bool(self.why(path) if self._git else self.by_patterns(path))

    def by_patterns(self, path: str, *, is_folder: bool = False) -> Ignored | None:
        """What the ignore files say, whether or not the path is tracked, and even where there is no repository."""
        folder = self._folder(_parent(path))
        return folder.ignored or _decide(folder.files, path, is_folder=is_folder)

    def whole_folder(self, folder: str, holding: str) -> Ignored | None:
        """Why git ignores a folder as a whole, going by a path in it. One with tracked files is not ignored."""
        found = self.by_patterns(folder + holding) if self._git and folder else None
        if not found or len(found.top) >= len(folder) or self.is_tracked(folder.rstrip("/"), found):
            return None
        return found

    def is_tracked(self, path: str, found: Ignored) -> bool:
        return self._tracked is not None and self._tracked.has(path, found.top)

    def depends_on(self, path: str) -> list[str]:
        """The files whose change can change the answer for this path."""
        names = path.split("/")
        files = [os.path.join(self.checkout, *names[:depth], ".gitignore") for depth in range(len(names))]
        if self._tracked and self.by_patterns(path):
            files.append(self._tracked.index_file)
        return files + self._general

    def _file_in(self, folder: str) -> list[_IgnoreFile]:
        file = f"{self._inside}{folder}.gitignore"
        return [_IgnoreFile(os.path.normpath(file), folder)] if os.access(file, os.F_OK) else []

    def _folder(self, folder: str) -> _Folder:
        missing = []
        while folder not in self._folders:
            missing.append(folder)
            folder = _parent(folder)
        known = self._folders[folder]
        for folder in reversed(missing):
            known = self._folders[folder] = self._step(known, folder)
        return known

    def _step(self, above: _Folder, folder: str) -> _Folder:
        if above.ignored:
            return above
        if ignored := _decide(above.files, folder[:-1], is_folder=True):
            return above.replace(ignored=ignored)
        real = self._inside + folder[:-1]
        if not above.inner and checkouts.is_checkout(real):
            self._inner[folder] = Ignores(real, store=self._store)
            above = above.replace(inner=folder)
        own = self._file_in(folder)
        return above.replace(files=[*own, *above.files]) if own else above


def _parent(path: str) -> str:
    """With a slash at its end, unless it is the checkout."""
    return path[: path.rfind("/", 0, -1) + 1]


def _decide(files: Sequence[_IgnoreFile], path: str, *, is_folder: bool) -> Ignored | None:
    for file in files:
        if line := file.last_match(path, is_folder=is_folder):
            return None if line.written.startswith("!") else _named(file, line, path)
    return None


def _named(file: _IgnoreFile, line: _Line, path: str) -> Ignored:
    """A line that ignores everything in a folder, as `dist/*` does or `*` inside it, is about that folder."""
    parts = line.parts[:]
    while parts and not parts[-1].strip("*"):
        del parts[-1]
    top = path
    if not parts and file.folder:
        top = file.folder[:-1]
    elif parts and len(parts) < len(line.parts):
        names = path.split("/")
        named = [depth for depth in range(1, len(names)) if name_matches(_segment(parts[-1]), fold(names[depth - 1]))]
        top = "/".join(names[: named[-1]])
    return Ignored(top, _literals(parts[-1]) if parts else (), file.file, line.number, line.written)
