"""Answers questions about the paths that a project has."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from rulecue.commands.shared.paths import by_name, folders_of, join, name_of, parent
from rulecue.rules.globs import fold, glob_matches
from rulecue.rules.model import Pattern
from rulecue.rules.parse.glob_compiler import literals


class FileTree:
    def __init__(self, files: list[str]) -> None:
        self.files = frozenset(files)
        self.folders = frozenset({"", *folders_of(files)})
        self._paths = sorted(self.files | self.folders - {""})
        self._folded = frozenset(map(fold, ["", *self._paths]))
        self._text = "".join(f"\0/{fold(path)}/" for path in files) + "\0"

    def has(self, path: str) -> bool:
        return fold(path) in self._folded

    def has_anywhere(self, tail: str) -> bool:
        """Return whether some file or folder ends with these names."""
        ending = f"/{fold(tail)}"
        return any(f"/{path}".endswith(ending) for path in self._by_name.get(name_of(ending), ()))

    def matching(self, pattern: Pattern, prefix: str) -> Iterator[list[str]]:
        """Yield each path below `prefix` that a pattern matches, as a list of names with their case folded."""
        # Searching one string for the pattern's longest literal is far quicker than trying every path.
        text, start = self._text, f"/{fold(prefix)}"
        for _, segments in pattern.globs:
            needle = max(literals(segments), key=len)
            at = text.find(needle)
            while at >= 0:
                end = text.index("\0", at)
                path = text[text.rindex("\0", 0, at) + 1 : end]
                names = path[len(start) : -1].split("/")
                if path.startswith(start) and glob_matches(segments, names):
                    yield names
                at = text.find(needle, end)

    def matches_any(self, pattern: Pattern, prefix: str) -> bool:
        return any(self.matching(pattern, prefix))

    def folder_names_like(self, name: str) -> list[str]:
        """Return the names of folders, at any depth, that are spelt almost like this one."""
        return _close_names(name, sorted(set(map(name_of, self.folders))))

    def nearest(self, path: str) -> str | None:
        """Return the existing path that this one may be a misspelling of."""
        found = ""
        for name in path.split("/"):
            close = [name] if self.has(join(found, name)) else _close_names(name, self._children.get(found, []))
            if not close:
                return None
            found = join(found, close[0])
        return found

    def in_other_folder(self, path: str) -> str | None:
        """Return the path that differs from this one only in the name of one folder, if there is just one such."""
        names = fold(path).split("/")

        def differs_once(other: str) -> bool:
            theirs = fold(other).split("/")
            return len(theirs) == len(names) and sum(one != two for one, two in zip(names, theirs, strict=True)) == 1

        found = [each for each in self._paths if fold(name_of(each)) == names[-1] and differs_once(each)]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return by_name(self._folded)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in self._paths:
            names[parent(path)].append(name_of(path))
        return dict(names)


def escaped(path: str) -> str:
    """Return a path as a pattern that matches only that path."""
    return re.sub(r"[*?{}]|^!", r"\\\g<0>", path)


def _close_names(name: str, names: list[str]) -> list[str]:
    by_lower = {each.lower(): each for each in names}
    return [by_lower[close] for close in difflib.get_close_matches(name.lower(), by_lower, n=3, cutoff=0.8)]
