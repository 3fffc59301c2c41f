"""Finds the files and folders that a spec speaks of, however it writes them.

Specs write paths from the root, from their package or from `src/`, as imports, as bare names in a drawn tree, and as
the names of classes. So a mention is matched against the ends of real paths, and may fit several.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rulecue.reports.paths import folders_of, is_within, join, name_of, parent
from rulecue.reports.scoping import languages, parts

_URL = re.compile(r"\w{2,10}://\S+")
_TOKEN = re.compile(r"[\w@~$.\[\]()<>{}*+/\\:-]{3,300}")
# Chinese puts no space between a word and a path.
_ASCII_TOKEN = re.compile(_TOKEN.pattern, re.ASCII)
_LINK_OR_CALL = re.compile(r"\]\(|(?<=\w)\(")
_START = re.compile(r"^(?:[@~$.]*/)+")
_PLACEHOLDER = re.compile(r"[*<>{}]|^\.\.\.$")
_MODULE = re.compile(r"\w+(?:(?:\.|::)\w+)+")
# Two words at least, since `Button` and `config` may be anybody's.
_IDENTIFIER = re.compile(r"[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]*)+|[a-z]+(?:_[a-z0-9]+)+")
# A name that so many paths end with says nothing about any of them.
_MOST_PLACES = 40


@dataclass(frozen=True)
class Mention:
    # The files or folders that it may mean.
    places: tuple[str, ...]
    # A class or a function of a file's name may be here only as an example, or be somebody else's.
    is_path: bool


class Finder:
    def __init__(self, files: list[str]) -> None:
        ours = [path for path in files if parts.is_ours(path)]
        source = [path for path in ours if languages.of_file(path)]
        self._folders = folders_of(source)
        # From a last name to each way of writing a path that ends with it, and the place that is meant.
        self._endings: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for folder in sorted(self._folders):
            self._add(folder, folder)
        for path in source:
            self._add(path, path)
            self._add(path.rpartition(".")[0], path)
        for path in ours:
            if languages.of_manifest(path) and parent(path):
                self._add(path, parent(path))

    def _add(self, spelling: str, place: str) -> None:
        self._endings[name_of(spelling)].append((spelling, place))

    def mentions(self, text: str, top: str) -> list[Mention]:
        """What a text names within the folder `top`, each thing once."""
        found = (self._resolve(token, top) for token in dict.fromkeys(_tokens(text)))
        return list(dict.fromkeys(mention for mention in found if mention))

    def _resolve(self, token: str, top: str) -> Mention | None:
        if "/" in token:
            places = self._of_path(token, top)
        elif languages.of_file(token) and (files := self._ending_with(token, top)):
            places = files
        elif _MODULE.fullmatch(token):
            places = self._of_module(token, top)
        elif _IDENTIFIER.fullmatch(token):
            files = tuple(place for place in self._ending_with(token, top) if place not in self._folders)
            return Mention(files, is_path=False) if files else None
        else:
            return None
        return Mention(places, is_path=True) if places else None

    def _of_path(self, token: str, top: str) -> tuple[str, ...]:
        names = []
        for name in _START.sub("", token).split("/"):
            if not name or _PLACEHOLDER.search(name):
                break
            names.append(name)
        # `/api/users` is a route.
        if not names or (token.startswith("/") and not languages.of_file(token)):
            return ()
        places = self._ending_with("/".join(names), top)
        if not places and len(names) > 2:
            # An example of a file to come, or one that has gone, still tells its folder.
            places = self._ending_with("/".join(names[:-1]), top)
        while not places and len(names) > 2:
            # An import starts with its module's address, and a drawn tree with the repository's name.
            names = names[1:]
            places = self._ending_with("/".join(names), top)
        return places

    def _of_module(self, token: str, top: str) -> tuple[str, ...]:
        names = re.split(r"\.|::", token.removeprefix("crate::"))
        for length in range(len(names), 1, -1):
            if places := self._ending_with("/".join(names[:length]), top):
                return places
        return self._ending_with(names[0], top) if _IDENTIFIER.fullmatch(names[0]) else ()

    def _ending_with(self, tail: str, top: str) -> tuple[str, ...]:
        fitting = {
            place: spelling
            for spelling, place in self._endings.get(name_of(tail), ())
            if f"/{spelling}".endswith(f"/{tail}") and is_within(place, top)
        }
        exact = tuple(place for place, spelling in fitting.items() if spelling in (tail, join(top, tail)))
        # A lone `src/` or `tests/` is as likely to be any package's as the root's.
        if exact and ("/" in tail or len(fitting) > _MOST_PLACES):
            return exact
        return tuple(fitting) if len(fitting) <= _MOST_PLACES else ()


def _tokens(text: str) -> Iterator[str]:
    text = _LINK_OR_CALL.sub(" ", _URL.sub(" ", text))
    for token in _TOKEN.findall(text):
        for each in [token] if token.isascii() else [token, *_ASCII_TOKEN.findall(token)]:
            yield re.sub(r":\d.*", "", each).replace("\\", "/").lstrip("([*<").rstrip(".:)]*>")
