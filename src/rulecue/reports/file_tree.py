"""Questions about which paths a project has."""

from __future__ import annotations

import difflib
from functools import cached_property
from typing import TYPE_CHECKING

from rulecue.rules.globs import fold, glob_matches
from rulecue.rules.parse.glob_compiler import literals

if TYPE_CHECKING:
    from rulecue.rules.model import Pattern


class FileTree:
    def __init__(self, files: list[str]) -> None:
        self.files = set(files)
        self.children: dict[str, set[str]] = {"": set()}
        for path in files:
            while path:
                folder, _, name = path.rpartition("/")
                known = folder in self.children
                self.children.setdefault(folder, set()).add(name)
                path = "" if known else folder

    def has(self, path: str) -> bool:
        return path in self.files or path in self.children

    @cached_property
    def _text(self) -> str:
        return "".join(f"\0/{fold(path)}/" for path in self.files) + "\0"

    def has_anywhere(self, tail: str) -> bool:
        """Whether some file or folder ends with these names."""
        return f"/{fold(tail)}/" in self._text

    def matches_any(self, pattern: Pattern, prefix: str) -> bool:
        text, start = self._text, f"/{fold(prefix)}"
        for _, segments in pattern.globs:
            needle = max(literals(segments), key=len)
            at = text.find(needle)
            while at >= 0:
                end = text.index("\0", at)
                path = text[text.rindex("\0", 0, at) + 1 : end]
                if path.startswith(start) and glob_matches(segments, path[len(start) : -1].split("/")):
                    return True
                at = text.find(needle, end)
        return False

    def folder_named_like(self, names: list[str]) -> str | None:
        """A folder anywhere whose name is near a pattern's folder that no folder has."""
        by_name = {folder.rpartition("/")[2].lower(): folder for folder in sorted(self.children, reverse=True)}
        for name in names[:-1]:
            if not set(name) & set("*?{") and not self.has_anywhere(name):
                holding = sorted((each for each in by_name if each.endswith(name.lower())), key=len)
                for close in holding or difflib.get_close_matches(name.lower(), by_name, n=1, cutoff=0.8):
                    return by_name[close]
        return None

    def nearest(self, path: str) -> str:
        """The existing path that is most like this one, or as much of its start as exists."""
        found = ""
        for name in path.split("/"):
            names = sorted(self.children.get(found, ()))
            if name not in names:
                by_lower = {each.lower(): each for each in names}
                close = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=0.7)
                if not close:
                    break
                name = by_lower[close[0]]
            found = f"{found}/{name}".lstrip("/")
        return found
