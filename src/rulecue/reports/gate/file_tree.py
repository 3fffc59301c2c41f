"""Questions about which paths a project has."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from rulecue.reports.paths import folders_of, join, name_of, parent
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
        """Whether some file or folder ends with these names."""
        ending = f"/{fold(tail)}"
        return any(f"/{fold(path)}".endswith(ending) for path in self._by_name.get(name_of(ending), ()))

    def names_in(self, folder: str) -> list[str]:
        return self._children.get(folder, [])

    def matching(self, pattern: Pattern, prefix: str) -> Iterator[list[str]]:
        """The names along each path below `prefix` that the pattern matches, in the form in which they are compared."""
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
        """The names of folders anywhere that are near this one."""
        return _close_names(name, sorted(set(map(name_of, self.folders))))

    def nearest(self, path: str) -> str | None:
        """The existing path that this one may be a misspelling of."""
        found = ""
        for name in path.split("/"):
            close = [name] if self.has(join(found, name)) else _close_names(name, self.names_in(found))
            if not close:
                return None
            found = join(found, close[0])
        return found

    def twin(self, path: str) -> str | None:
        """The one path that differs from this only in the name of one folder."""
        names = fold(path).split("/")

        def differs_once(other: str) -> bool:
            theirs = fold(other).split("/")
            return len(theirs) == len(names) and sum(one != two for one, two in zip(names, theirs, strict=True)) == 1

        twins = list(filter(differs_once, self._by_name.get(names[-1], ())))
        return twins[0] if len(twins) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[fold(name_of(path))].append(path)
        return dict(paths)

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
