"""Works with paths that start at the project's root, which is itself the empty path."""

import difflib
import itertools
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join, splitext

from rulecue.rules.globs import best_match, fold, glob_matches
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse.glob_compiler import literals

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*[a-z]*|[^\W\x00-\x7f]+")


def suffix_of(path: str) -> str:
    """Return a file's suffix without the dot."""
    return splitext(path)[1].removeprefix(".")


def is_within(path: str, folder: str) -> bool:
    """Return whether a path is a folder itself or lies below it."""
    return not folder or path == folder or path.startswith(folder + "/")


def below(path: str, folder: str) -> str:
    """Return the rest of a path that is within a folder."""
    return path[len(folder) :].lstrip("/")


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, from the nearest to the root."""
    while path:
        path = dirname(path)
        yield path


def folders_of(files: Iterable[str]) -> set[str]:
    """Return every folder that holds one of the files, except the root."""
    return {folder for nearest in set(map(dirname, files)) for folder in (nearest, *ancestors(nearest))} - {""}


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group paths by their last name."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[basename(path)].append(path)
    return dict(namesakes)


def shown(folder: str) -> str:
    """Return a folder as reports show it, with a slash at its end."""
    return f"{folder or '.'}/"


def words_of(name: str) -> list[str]:
    """Return the lower-case words of a name in any style: `userProfile`, `user-profile` or `USER_PROFILE`."""
    return [word.lower() for word in _WORD.findall(name)]


class FileTree:
    """Answers questions about the files and folders that a project has."""

    def __init__(self, files: list[str]) -> None:
        self.files = frozenset(files)
        self.folders = frozenset({"", *folders_of(files)})
        self._paths = sorted(self.files | self.folders - {""})
        self._names_in: dict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            self._names_in[dirname(path)].append(basename(path))
        self._folded = frozenset(map(fold, ["", *self._paths]))
        self._by_name = by_name(self._folded)
        self._text = "".join(f"\0/{fold(path)}/" for path in files) + "\0"

    def has(self, path: str) -> bool:
        """Return whether a file or a folder exists."""
        return fold(path) in self._folded

    def has_anywhere(self, tail: str) -> bool:
        """Return whether some file or folder ends with these names."""
        ending = f"/{fold(tail)}"
        return any(f"/{path}".endswith(ending) for path in self._by_name.get(basename(ending), ()))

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

    def governed_by(self, rule: Rule) -> Iterator[list[str]]:
        """Yield the paths that a rule's patterns match and do not exclude again, in the form that `matching` gives."""
        for pattern in rule.patterns:
            if not pattern.excludes:
                yield from (names for names in self.matching(pattern, rule.prefix) if best_match(rule.patterns, names))

    def has_use_for(self, rule: Rule) -> bool:
        """Return whether a rule governs any file other than its own, or is one that commands bring."""
        own = fold(rule.path.removeprefix(rule.prefix)).split("/")
        has_commands = bool(rule.directives and rule.directives.commands)
        return has_commands or any(names != own for names in self.governed_by(rule))

    def folder_names_like(self, name: str) -> list[str]:
        """Return the names of folders, at any depth, that are spelt almost like this one."""
        return _close_names(name, sorted(set(map(basename, self.folders))))

    def nearest(self, path: str) -> str | None:
        """Return the existing path that this one may be a misspelling of."""
        found = ""
        for name in path.split("/"):
            close = [name] if self.has(join(found, name)) else _close_names(name, self._names_in[found])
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

        found = [other for other in self._paths if fold(basename(other)) == names[-1] and differs_once(other)]
        return found[0] if len(found) == 1 else None


def escaped(path: str) -> str:
    """Return a path as a pattern that matches only that path."""
    return re.sub(r"[*?{}]|^!", r"\\\g<0>", path)


def _close_names(name: str, names: list[str]) -> list[str]:
    by_lower = {other.lower(): other for other in names}
    return [by_lower[close] for close in difflib.get_close_matches(name.lower(), by_lower, n=3, cutoff=0.8)]


def shared_start(one: Iterable[str], other: Iterable[str]) -> int:
    """Return how many of their first names or words two sequences have in common."""
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))
