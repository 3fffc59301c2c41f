"""`missing-path`: a rule says that a path exists, and it does not.

The less firmly the rule says so, the more evidence it takes that the path was once the project's.
"""

from __future__ import annotations

import itertools
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rulecue.core.problems import WARNING, Problem
from rulecue.reports import specs
from rulecue.reports.gate.claims import Claim, claim_of
from rulecue.reports.gate.ground import Ground
from rulecue.reports.gate.named_paths import Form, Named, named_paths
from rulecue.reports.gate.past import Fate, the_move
from rulecue.reports.paths import ancestors, below, is_within, name_of, parent, words_of
from rulecue.rules.model import Rule
from rulecue.rules.parse.frontmatter import Document

_FILE = re.compile(r"\w\.[a-z]\w{0,5}$")
_PLACEHOLDER = re.compile(
    r"(?i:(?:^|[/_.-])(?:foo|bar|baz|x|xx+|xyz|my|your|some|new|example|sample|name|feature|date|timestamp|slug"
    r"|thing)"
    r"(?:$|[/_.-])|yyyy|path/to/|(?:pascal|camel|kebab|snake)[_-]?case)"
    r"|\[|N{3}|X{2}|Xxx|(?:^|/)(?:Foo|Bar|My|Your|Some|New|Example)[A-Z.]|[a-z]Name\b"
    r"|(?:^|/)(?:[A-Z][A-Z_]*|v[NX])/|[/_-][NX][._-]"
)
# A fresh checkout lacks these, whether or not git ignores them.
_MADE_BY_A_PROGRAM = re.compile(
    r"(?:^|/)(?:node_modules|dist|build|out|output|target|obj|coverage|te?mp|logs?|\.?cache|\.?venv|__pycache__|\.next"
    r"|\.git|gen|_*generated_*|uploads|\.trellis/(?:tasks|workspace|\.[\w-]+)|\.env(?!\.example)[\w.]*)(?:/|$)"
    r"|\.(?:log|pid|sock|db|sqlite3?)$|[._](?:local|gen|generated|pb2?|g)\.\w+$"
)
# Without history, so many different paths must be found under one other folder to show that theirs moved.
_WITNESSES = 3
# Of one rule. The longest real ones name a few hundred.
_MAX_PATHS = 5000
_REPLACE_IT = "name what took its place, or take it out"


@dataclass(frozen=True)
class _Absent:
    """A named path that is at none of the places that it may mean."""

    rule: Rule
    named: Named
    # From the project's root, each with the folder that the author would have started from.
    places: dict[str, str]

    @property
    def tail(self) -> str:
        return re.sub(r"^(?:\.{0,2}/)+", "", self.named.path).rstrip("/")

    @cached_property
    def claim(self) -> Claim:
        """Reading the sentence is the dear part, so it is left until the path has proved suspect."""
        named = self.named
        if named.form == Form.LINK:
            claim = Claim.EXISTS
        elif named.form == Form.PART or _MADE_BY_A_PROGRAM.search(named.path):
            claim = max(claim_of(named.context), Claim.UNSURE)
        else:
            claim = claim_of(named.context)
        return max(claim, Claim.LIKELY) if _PLACEHOLDER.search(named.path) else claim

    def rewritten(self, place: str, path: str) -> str:
        """Another path, in the way that the author wrote this one."""
        base = self.places[place]
        is_relative = self.named.form == Form.LINK or self.named.path.startswith("../") or is_within(path, base)
        written = posixpath.relpath(f"/{path}", f"/{base}") if is_relative else path
        return f"{written}/" if self.named.path.endswith("/") else written


@dataclass(frozen=True)
class _Suspect:
    absent: _Absent
    fix: str
    has_moved: bool = False


def find(documents: dict[Rule, Document], ground: Ground) -> Iterator[Problem]:
    suspects = []
    unknown = []
    for absent in (each for rule, document in documents.items() for each in _absent(rule, document, ground)):
        fates = {place: fate for place in absent.places if (fate := ground.past.fate(place))}
        place = next(iter(fates), None)
        if place is None:
            unknown.append(absent)
        elif _is_stale(absent, fates[place], ground):
            fix = _fix_from_history(absent, place, fates[place])
            suspects.append(_Suspect(absent, fix, has_moved=fates[place].now is not None))
    suspects += _without_history([each for each in unknown if _is_firm(each, ground)], ground)

    ignored = ground.ignored([place for each in suspects if not each.has_moved for place in each.absent.places])
    for each in suspects:
        # A move leaves ignored files behind, and with them the old folder.
        if each.has_moved or not any(place in ignored or ground.is_unlisted(place) for place in each.absent.places):
            named = each.absent.named
            message = f"`{named.path}` does not exist"
            yield Problem(WARNING, "missing-path", each.absent.rule.path, named.line, message, each.fix)


def _absent(rule: Rule, document: Document, ground: Ground) -> Iterator[_Absent]:
    # Authors write paths from the root, from their sub-project, or from the rule's own folder.
    bases = ["", rule.prefix.rstrip("/"), parent(rule.path)]
    if not os.path.isabs(real := ground.real_path(rule.target or rule.file)):
        bases.append(parent(real))
    for named in itertools.islice(named_paths(document), _MAX_PATHS):
        if named.path.startswith("/") and not _FILE.search(named.path):
            continue
        places: dict[str, str] = {}
        for base in reversed(bases) if named.form == Form.LINK else bases:
            place = posixpath.normpath(posixpath.join(base, named.path.lstrip("/")))
            if place.split("/")[0] != "..":
                places.setdefault("" if place == "." else place, base)
        if places and not any(map(ground.tree.has, places)):
            yield _in_its_package(_Absent(rule, named, places), ground)


def _in_its_package(absent: _Absent, ground: Ground) -> _Absent:
    """A path may also start from a package's folder, as `src/App.tsx` for `web/src/App.tsx`. History tells which."""
    gone = ground.past.ending_with(absent.tail) if "/" in absent.tail else []
    if len(gone) != 1 or ground.tree.has_anywhere(absent.tail):
        return absent
    return replace(absent, places={gone[0]: gone[0].removesuffix(absent.tail).rstrip("/")} | absent.places)


def _is_stale(absent: _Absent, fate: Fate, ground: Ground) -> bool:
    """For a path that git once tracked."""

    def is_older_than_the_change() -> bool:
        return ground.past.was_named_before(fate.change, absent.rule.path, absent.named.path)

    if absent.claim == Claim.DENIED:
        return False
    # What is found under some package's folder may be written from there, unless the rule has not heard of the move.
    if absent.claim == Claim.UNSURE or ground.tree.has_anywhere(absent.tail):
        is_lone_and_there = "/" not in absent.tail and name_of(fate.now or "") == absent.tail
        return fate.now is not None and not is_lone_and_there and is_older_than_the_change()
    # A lone name, such as `setup.py`, may stand for any file of its kind.
    return "/" in absent.named.path or absent.named.form == Form.LINK or is_older_than_the_change()


def _fix_from_history(absent: _Absent, place: str, fate: Fate) -> str:
    if fate.now is not None:
        return f"{the_move(place, fate.now)}, so write `{absent.rewritten(place, fate.now)}`"
    when = f"in commit {fate.change.commit[:9]}" if fate.change.commit else "since the last commit"
    return f"it was deleted {when}, so {_REPLACE_IT}"


def _is_firm(absent: _Absent, ground: Ground) -> bool:
    # Trellis's own guides come with paths of other projects.
    is_guide = not absent.rule.is_active and specs.is_guide(absent.rule)
    may_be_a_path = absent.named.form == Form.LINK or (absent.named.form == Form.PATH and "/" in absent.tail)
    return may_be_a_path and not is_guide and not ground.tree.has_anywhere(absent.tail) and absent.claim == Claim.EXISTS


def _without_history(firm: list[_Absent], ground: Ground) -> Iterator[_Suspect]:
    """For paths that git knows nothing of: they are misspelt, or the clone is shallow."""
    deep = {place for each in firm if each.tail.count("/") > 1 for place in each.places}
    twins = {place: twin for place in deep if (twin := ground.tree.twin(place))}
    witnesses = Counter(the_move(place, twin) for place, twin in twins.items())
    moved = {place for place, twin in twins.items() if witnesses[the_move(place, twin)] >= _WITNESSES}
    for each in firm:
        for place in each.places:
            if place in moved or _is_the_projects(each, place, ground):
                nearest = twins[place] if place in moved else ground.tree.nearest(place) or twins.get(place)
                yield _Suspect(each, f"the nearest is `{each.rewritten(place, nearest)}`" if nearest else _REPLACE_IT)
                break


def _is_the_projects(absent: _Absent, place: str, ground: Ground) -> bool:
    """Whether it surely was meant as a path here, and not as an import, a branch, a route or another project's."""
    is_file = bool(_FILE.search(place))
    found = next(folder for folder in ancestors(place) if ground.tree.has(folder))
    missing = below(place, found).count("/") + 1
    if absent.named.form == Form.LINK:
        return is_file and missing <= 2
    # How many of the names that the author wrote lead to a real folder.
    real = absent.tail.count("/") + 1 - missing
    if missing == 1 and _is_import(place, ground):
        return False
    if is_file:
        return real >= 1 and missing <= 2
    if absent.named.path.endswith("/"):
        return real >= 1 and missing == 1
    return real >= 2 and missing == 1 and bool(re.fullmatch(r"[a-z][a-z0-9_-]*", name_of(place)))


def _is_import(place: str, ground: Ground) -> bool:
    """An import leaves a file's suffix out or, in TypeScript, has `.js` for it."""
    name = words_of(re.sub(r"\.[cm]?js$", "", name_of(place)))
    return any(words_of(each.rpartition(".")[0]) == name for each in ground.tree.names_in(parent(place)))
