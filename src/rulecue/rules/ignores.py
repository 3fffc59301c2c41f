"""Finds out which paths git ignores or tracks. Where git cannot answer, pathspec reads the `.gitignore` files."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from rulecue.core import checkouts, git, text
from rulecue.core.records import Record
from rulecue.rules.globs import fold, name_matches
from rulecue.rules.model import Pattern, Segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# If git would ignore a file of this arbitrary name in a folder, it ignores the folder as a whole. One question then
# covers `dist/`, `dist/*`, and a `*` in `dist/.gitignore`.
_ANY_FILE = "/any.name"
# These keep a folder in git without making it a part of the source.
_PLACEHOLDERS = ("/.gitkeep", "/.keep", "/.gitignore")
_GIT_SECONDS = 2
_MAX_BYTES = 1 << 20


class Ignored(Record):
    """The reason why a path is ignored."""

    # The outermost ignored folder above the path, or else the path itself.
    top: str
    # The line of the ignore file.
    pattern: str

    @property
    def name(self) -> str:
        return self.top.rpartition("/")[2]

    def spelled_out(self, patterns: Sequence[Pattern]) -> list[Pattern]:
        """Return the patterns without those globs that reach the ignored name only through a wildcard."""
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
        return is_stem or stem == name or self._has_literals("*".join(segment))

    def _has_literals(self, glob: str) -> bool:
        """Return whether a glob has the literal parts of the ignore line's last name, such as `.log` of `*.log`."""
        last_name = self.pattern.rstrip("/*").rpartition("/")[2]
        literals = re.sub(r"\[.*\]|[*?\\]", " ", last_name.lower()).split()
        return bool(literals) and all(literal in glob.lower() for literal in literals)


class Ignores:
    """Answers for one checkout, and remembers its answers. Paths start at the checkout and have forward slashes."""

    def __init__(self, checkout: str) -> None:
        self._checkout = checkout
        self._git = checkouts.git_folders(checkout)
        # For each path that was asked about, the line that ignores it, or "". Tracked files are no exception here.
        self._lines: dict[str, str] = {}
        self._routes: dict[str, list[str]] = {}
        self._specs: dict[str, list[tuple[str, GitIgnoreSpec]]] = {}

    def ask(self, paths: Iterable[str]) -> None:
        """Look up many paths with one run of git, so that `why` has the answers ready."""
        questions = set()
        for path in paths:
            *folders, last = self._route(path)
            questions.update([last, *(folder + _ANY_FILE for folder in folders)])
            if self._is_folder(last, if_missing=True):
                questions.add(last + _ANY_FILE)
        if new := sorted(question for question in questions if question not in self._lines):
            self._lines.update(zip(new, self._ask_git(new) or map(self._ask_pathspec, new), strict=True))

    def why(self, path: str, *, folder_if_missing: bool = False) -> Ignored | None:
        """Return why a file or a folder is ignored, or None. What git tracks is never ignored."""
        self.ask([path])
        *folders, last = self._route(path)
        line = self._lines[last]
        if not line and self._is_folder(last, if_missing=folder_if_missing):
            line = self._lines[last + _ANY_FILE]
        if not line or self.is_tracked(last):
            return None
        for folder in folders:
            if folder_line := self._lines[folder + _ANY_FILE]:
                return Ignored(folder, folder_line)
        return Ignored(last, line)

    def ignored_folder(self, folder: str, names: Sequence[str]) -> str:
        """Return the ignored folder that is or holds `folder`, which ends with a slash, or "" if there is none.

        A folder is not ignored if it has tracked files, or if a `!` line takes back one of the `names` in it.
        """
        self.ask([folder + name for name in names])
        tops = [ignored.top for name in names if (ignored := self.why(folder + name))]
        if len(tops) < len(names) or len(tops[0]) >= len(folder) or self.is_tracked(folder[:-1]):
            return ""
        return tops[0]

    def is_tracked(self, path: str) -> bool:
        """Return whether the path is a tracked file, or a folder that holds one."""
        return fold(path) in self._tracked

    def depends_on(self, path: str) -> list[str]:
        """Return the files whose change can change what `why` says of a path."""
        *folders, last = self._route(path)
        files = [os.path.normpath(os.path.join(self._checkout, folder, ".gitignore")) for folder in ("", *folders)]
        self.ask([path])
        if self._lines[last]:
            files.append(self.index_file)
        return files + self._other_ignore_files

    @property
    def index_file(self) -> str:
        """Return the path of git's index, whose change can change what `is_tracked` says."""
        own = self._git.own if self._git else os.path.join(self._checkout, ".git")
        return os.path.join(own, "index")

    @cached_property
    def _other_ignore_files(self) -> list[str]:
        if not self._git:
            return []
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        configured = self._run("config", "-z", "--path", "core.excludesFile")[0]
        personal = os.path.join(self._checkout, configured or os.path.join(config_home, "git", "ignore"))
        return [personal, os.path.join(self._git.shared, "info", "exclude"), os.path.expanduser("~/.gitconfig")]

    @cached_property
    def _tracked(self) -> set[str]:
        files = set(map(fold, self._run("ls-files", "-z", "--recurse-submodules")))
        folders = {file.rpartition("/")[0] for file in files if not file.endswith(_PLACEHOLDERS)}
        while folders := folders - files:
            files |= folders
            folders = {folder.rpartition("/")[0] for folder in folders}
        return files

    def _route(self, path: str) -> list[str]:
        """Return the folders on the way to a path, then the path. Stop at a link, since git refuses to go past one."""
        if path not in self._routes:
            parent = path.rpartition("/")[0]
            route = self._route(parent) if parent else []
            is_behind_link = bool(route) and os.path.islink(os.path.join(self._checkout, route[-1]))
            self._routes[path] = route if is_behind_link else [*route, path]
        return self._routes[path]

    def _is_folder(self, path: str, *, if_missing: bool) -> bool:
        full = os.path.join(self._checkout, path)
        if not os.path.lexists(full):
            return if_missing
        return os.path.isdir(full) and not os.path.islink(full)

    def _run(self, *arguments: str, names: Sequence[str] = ()) -> list[str]:
        """Return the fields of git's NUL-separated output, or one empty field if git cannot answer."""
        if not self._git:
            return [""]
        try:
            stdin = os.fsencode("".join(name + "\0" for name in names))
            output = git.run(self._checkout, *arguments, stdin=stdin, ok=(0, 1), timeout=_GIT_SECONDS)
        except (git.GitError, UnicodeError):
            return [""]
        return os.fsdecode(output).split("\0")

    def _ask_git(self, paths: list[str]) -> list[str]:
        """Return the line that ignores each path, or an empty list if git cannot answer."""
        # Without --no-index, git would go through every tracked file once for each path.
        options = ("-z", "--stdin", "--no-index", "--verbose", "--non-matching")
        # "./" keeps a name that starts with ":" from being read as pathspec magic.
        fields = self._run("check-ignore", *options, names=["./" + path for path in paths])
        # Each answer is the ignore file, the line's number, the line and the path.
        lines = ["" if line.startswith("!") else line for line in fields[2::4]]
        return lines if len(lines) == len(paths) else []

    def _ask_pathspec(self, path: str) -> str:
        """Return the line of a `.gitignore` that ignores a path or one of the folders above it, or ""."""
        names = path.split("/")
        for end in range(1, len(names) + 1):
            line = self._last_matching_line(names[:end], is_folder=end < len(names))
            if line and not line.startswith("!"):
                return line
        return ""

    def _last_matching_line(self, names: list[str], *, is_folder: bool) -> str:
        for depth in reversed(range(len(names))):
            folder = os.path.join(self._checkout, *names[:depth])
            if folder not in self._specs:
                self._specs[folder] = _read_gitignore(folder)
            for line, spec in reversed(self._specs[folder]):
                # pathspec also matches all that is below a match, so a line without a slash gets only the last name.
                subject = "/".join(names[depth:]) if "/" in line.rstrip("/") else names[-1]
                if spec.match_file(subject + "/" if is_folder and line.endswith("/") else subject):
                    return line
        return ""


def _read_gitignore(folder: str) -> list[tuple[str, GitIgnoreSpec]]:
    """Compile each line of a folder's `.gitignore`, without its `!`. Like git, pass over one that is no pattern."""
    from pathspec import GitIgnoreSpec

    compiled = []
    with contextlib.suppress(text.Unreadable):
        data = text.read_bytes(os.path.join(folder, ".gitignore"), _MAX_BYTES)
        for line in data.decode("utf-8-sig", "replace").splitlines():
            with contextlib.suppress(ValueError, re.error):
                compiled.append((line.rstrip(), GitIgnoreSpec.from_lines([line.removeprefix("!")])))
    return compiled
